import java.lang.ref.WeakReference;
import java.util.function.IntUnaryOperator;

/** One method with a node of each family. A test finds its lines by the comments. */
public class Lines {
    interface Shape { int sides(); }
    static class Triangle implements Shape { public int sides() { return 3; } }
    static class Square implements Shape { public int sides() { return 4; } }
    static class Pentagon implements Shape { public int sides() { return 5; } }
    static class Account { long balance; Object owner; }
    static class Savings extends Account { volatile int größe; }

    static final int[] TABLE = {1, 2, 3, 4};
    static final String SECRET = "hunter2";
    static Object sink;

    static void opaque(Object o) { sink = o; }

    static void inner(Object o) {
        opaque(o); // inner
    }

    static double test(Savings account, Shape shape, int[] numbers, WeakReference<Object> weak, int i) {
        synchronized (account) { // lock
            account.balance += i;
        }
        account.größe = TABLE[i & 3];
        account.owner = new Account(); // allocation
        System.arraycopy(numbers, 1, numbers, 0, i & 15);
        IntUnaryOperator twice = n -> 2 * n + i;
        Integer boxed = twice.applyAsInt(shape.sides());
        // More lines than fit into one byte of the line number table.
        //
        //
        //
        //
        //
        //
        //
        //
        inner(i % 2 == 0 ? SECRET : boxed); // outer
        sink = weak.get();
        for (int k = 0; k < numbers.length; k++) numbers[k] += i;
        return account.balance * 0.25 + i * 1.5f;
    }

    public static void main(String[] args) {
        Shape[] shapes = {new Triangle(), new Square(), new Pentagon()};
        Savings account = new Savings();
        WeakReference<Object> weak = new WeakReference<>(account);
        for (int i = 0; i < 30_000; i++) test(account, shapes[i % 3], new int[64], weak, i);
    }
}
