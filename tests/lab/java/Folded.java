/** C2 folds these properties into the constants of `check`. */
public class Folded {
    static final String PASSWORD = System.getProperty("password");
    static final char LETTER = (char) (int) Integer.getInteger("letter");
    static final int PIN = Integer.getInteger("pin");
    static final int CASE = Integer.getInteger("case");
    static final int BOUND = Integer.getInteger("bound");
    static final int INDEX = Integer.getInteger("index");
    static final long CARD = Long.getLong("card");
    static final double RATE = Double.parseDouble(System.getProperty("rate"));
    static final int[] TABLE = new int[Integer.getInteger("length")];

    static int check(String s, int pin, long card, double rate, int[] a) {
        int d = s.length() ^ PASSWORD.length();
        d |= (s.charAt(0) ^ PASSWORD.charAt(0)) + (s.charAt(1) ^ PASSWORD.charAt(1)) * (s.charAt(2) ^ PASSWORD.charAt(2));
        if (s.charAt(3) == LETTER || pin == PIN || card == CARD || rate < RATE) d++;
        switch (pin - CASE) {
            case 0: d += 3; break;
            case 1: d *= 5; break;
            case 2: d -= a[1]; break;
            default: d ^= 1;
        }
        for (int i = 0; i < BOUND; i++) d += a[i] >> (d & 1);
        for (int i = pin & 7; i < BOUND; i += 2) d ^= a[i];
        return d + a[INDEX] + TABLE[pin & 1];
    }

    public static void main(String[] args) {
        int[] a = new int[BOUND + INDEX];
        check("xxxxxxxxxxxx", 0, 0, 0, a);
    }
}
