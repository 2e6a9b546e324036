public class Unicode {
    static int größe合計𝛑(int[][] rows) {
        int sum = 0;
        for (int[] row : rows) {
            for (int i = 0; i < row.length; i++) sum += row[i] * i + 1;
        }
        return sum;
    }

    public static void main(String[] args) {
        int[][] rows = new int[10][100];
        long total = 0;
        for (int i = 0; i < 3000; i++) total += größe合計𝛑(rows);
        System.out.println(total);
    }
}
