import java.net.URL;
import java.net.URLClassLoader;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Repeats one computation until its standard input ends, and then prints the distinct results.
 * Each round loads the code anew, which keeps C2 busy, and leans on signals: a null check is a fault.
 */
public class Steady {
    static volatile boolean finish;

    public static class Work implements LongSupplier {
        static int length(int[] a) {
            try { return a.length; } catch (NullPointerException e) { return -1; }
        }

        static long sum(int[] a) {
            long sum = length(a);
            for (int i = 0; i < length(a); i++) for (int k = 0; k < 3; k++) sum += a[i] + i * k;
            return sum;
        }

        public long getAsLong() {
            long total = 0;
            for (int i = 1; i <= 20_000; i++) total += sum(i == 19_000 ? null : new int[i & 15]);
            return total;
        }
    }

    public static void main(String[] args) throws Exception {
        new Thread(() -> {
            try { System.in.readAllBytes(); } catch (java.io.IOException e) { throw new AssertionError(e); }
            finish = true;
        }).start();
        URL[] classes = {Steady.class.getProtectionDomain().getCodeSource().getLocation()};
        Set<Long> results = new TreeSet<>();
        for (int round = 0; !finish; round++) {
            try (URLClassLoader loader = new URLClassLoader(classes, null)) {
                results.add(((LongSupplier) loader.loadClass("Steady$Work").getConstructor().newInstance()).getAsLong());
            }
            if (round == 0) System.out.println("started");
            LockSupport.parkNanos(5_000_000);
        }
        System.out.println(results);
    }
}
