/**
 * Works until its standard input ends, and then says whether every round gave the first one's result.
 * The work leans on signals: null checks and safepoint polls are faults that the JVM handles.
 */
public class Steady {
    static volatile boolean finish;

    static int length(int[] a) {
        try { return a.length; } catch (NullPointerException e) { return -1; }
    }

    static long round() {
        long sum = 0;
        for (int i = 0; i < 20_000; i++) sum = sum * 31 + length(i % 1000 == 0 ? null : new int[i & 63]);
        return sum;
    }

    public static void main(String[] args) throws Exception {
        long expected = round();
        long[] wrong = {0};
        Thread worker = new Thread(() -> {
            while (!finish) {
                if (round() != expected) wrong[0]++;
                java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
            }
        });
        worker.start();
        System.out.println("started");
        while (System.in.read() >= 0) System.out.println("alive");
        finish = true;
        worker.join();
        System.out.println("result " + expected + ", wrong rounds " + wrong[0]);
    }
}
