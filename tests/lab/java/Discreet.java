import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.IntUnaryOperator;

/** Holds secrets, and runs a class that it first renames to what no format would like to hold. */
public class Discreet extends ClassLoader {
    static final String CLASS = "Payroll</script><img src=x onerror=alert(1)>]]>&amp\"'\\\n\u001bc";
    static final String MEMBER = "Salary&lt\"'\\N\n*** \u001bc";
    static String onHeap;

    /** The same length in bytes, so the class file stays valid. */
    static String rename(String bytes, String placeholder, String name) {
        return bytes.replace(placeholder, name + "_".repeat(placeholder.length() - name.length()));
    }

    public static void main(String[] args) throws Exception {
        onHeap = String.join("-", "secret", "on", "the", "heap");
        String placeholder = "ClassName_______________________________________________________";
        try (InputStream file = Discreet.class.getResourceAsStream(placeholder + ".class")) {
            String text = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
            text = rename(rename(text, placeholder, CLASS), "MemberName______________", MEMBER);
            byte[] bytes = text.getBytes(StandardCharsets.ISO_8859_1);
            var constructor = new Discreet().defineClass(null, bytes, 0, bytes.length).getDeclaredConstructor();
            constructor.setAccessible(true);
            IntUnaryOperator payroll = (IntUnaryOperator) constructor.newInstance();
            for (int i = 0; i < 20000; i++) payroll.applyAsInt(i);
        }
    }
}

class ClassName_______________________________________________________ implements IntUnaryOperator {
    static final String ON_HEAP = String.join("-", "secret", "in", "a", "final", "field");
    int[] wagesMemberName______________ = new int[100];
    Object lastMemo;

    public int applyAsInt(int bonus) {
        return sumMemberName______________(bonus);
    }

    int sumMemberName______________(int bonus) {
        int sum = 0;
        for (int wage : wagesMemberName______________) sum += deductMemberName______________(wage + bonus);
        lastMemo = (bonus & 1) == 0 ? "secret-in-a-constant" : ON_HEAP;
        auditMemberName______________(this);
        return sum;
    }

    int deductMemberName______________(int wage) {
        return wage - wage / 7;
    }

    static void auditMemberName______________(Object payroll) {}
}
