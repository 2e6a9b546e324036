/** Waits for its standard input to end. */
public class Idle {
    public static void main(String[] args) throws Exception {
        System.out.println("started");
        System.in.readAllBytes();
    }
}
