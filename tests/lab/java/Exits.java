public class Exits {
    static int[] data = new int[200];
    static volatile int busy;

    /** The Region of its three returns grows twice, and loop optimisation then replaces some of its inputs. */
    static int pick(int[] a, int key) {
        for (int i = 0; i < a.length; i++) {
            if (a[i] == key) return i;
            if (a[i] > key + 7) return -i;
        }
        return key;
    }

    /** With the argument "crowd", two long compilations are under way beside that of pick. */
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            start(() -> { busy |= 1; first(data); });
            while (busy != 1) Thread.sleep(1);
            start(() -> { busy |= 2; second(data); });
            while (busy != 3) Thread.sleep(1);
            Thread.sleep(200);
        }
        System.out.println(pick(data, 5));
    }

    static void start(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    static void first(int[] a) { fifty(a); fifty(a); fifty(a); fifty(a); }
    static void second(int[] a) { fifty(a); fifty(a); fifty(a); fifty(a); }
    static void fifty(int[] a) { ten(a); ten(a); ten(a); ten(a); ten(a); }
    static void ten(int[] a) { one(a); one(a); one(a); one(a); one(a); one(a); one(a); one(a); one(a); one(a); }
    static void one(int[] a) { for (int i = 1; i < a.length; i++) a[i] += a[i - 1] * 3; }
}
