public class Osr {
    public static void main(String[] args) {
        int[] cells = new int[300];
        long sum = 0;
        for (int round = 0; round < 400; round++) {
            for (int i = 1; i < cells.length; i++) {
                for (int k = 0; k < (i & 7); k++) cells[i] += cells[i - 1] ^ k;
                sum += cells[i];
            }
        }
        System.out.println(sum);
    }
}
