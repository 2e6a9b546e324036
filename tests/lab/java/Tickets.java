import java.util.function.IntUnaryOperator;
import sun.misc.Unsafe;

/** Gives C2 two methods with loops, one after the other. An argument names something else to do. */
public class Tickets {
    static int first(int[] a) { int s = 0; for (int i = 0; i < a.length; i++) s += a[i] * i; return s; }
    static int second(int[] a) { int s = 0; for (int i = 0; i < a.length; i++) s -= a[i] * i; return s; }
    static int caller(int[] a) { return first(a) + 1; }
    static int lambda(int n) { IntUnaryOperator add = x -> x + n; return add.applyAsInt(3); }

    public static void main(String[] args) throws Exception {
        String mode = args.length == 0 ? "" : args[0];
        if (mode.equals("wild")) {
            java.lang.reflect.Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            ((Unsafe) field.get(null)).putInt(0x5ead_beef_0000_0000L, 1);
        }
        int[] a = new int[20];
        for (int i = 0; i < 30_000; i++) {
            if (mode.equals("lambda")) lambda(i); else caller(a);
        }
        for (int i = 0; i < 30_000; i++) second(a);
        System.out.println("finished");
        if (mode.equals("stay")) Thread.sleep(600_000);
    }
}
