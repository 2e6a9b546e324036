import java.util.*;
import sun.misc.Unsafe;

/** Crashes the JVM in the way that its argument names. Without one, it gives C2 methods with awkward names. */
public class Crashes {
    static class Inner {
        int sum;
        Inner(int[] a) { for (int i = 0; i < a.length; i++) sum += a[i] * i; }
        int again(int[] a) { for (int i = 0; i < a.length; i++) sum ^= a[i] * i; return sum; }
    }

    static int größe(int[] a) { int s = 0; for (int i = 0; i < a.length; i++) s += a[i] * i; return s; }
    static int 合計𝛑(int[] a) { int s = 0; for (int i = 0; i < a.length; i++) s -= a[i] * i; return s; }
    static int peek(Unsafe unsafe, long address) { return unsafe.getInt(address); }

    public static void main(String[] args) throws Exception {
        var field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        int[] a = new int[50];
        long good = unsafe.allocateMemory(8);
        switch (args.length == 0 ? "" : args[0]) {
            case "runtime": unsafe.putInt(1L << 46 | 8, 1); break;
            case "compiled":
                for (int i = 0; i < 50_000; i++) peek(unsafe, good);
                peek(unsafe, 1L << 46 | 8);
                break;
            case "heap": for (List<long[]> all = new ArrayList<>(); ; ) all.add(new long[1 << 20]);
            case "kill":
                new ProcessBuilder("sh", "-c", "kill -SEGV $PPID").start();
                Thread.sleep(600_000);
                break;
            default: for (int i = 0; i < 20_000; i++) { new Inner(a).again(a); größe(a); 合計𝛑(a); }
        }
        System.out.println("finished");
    }
}
