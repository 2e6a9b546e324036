import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** Loops with two entries. Java has no goto, so this assembles the class Tangled and runs it. */
public class Irreducible extends ClassLoader {
    // A method is `static int (int n, int way)`. "add" grows a sum; "step" counts n down;
    // "way:L", "more:L", "odd:L" and "goto:L" jump if way != 0, if n > 0, if n is odd, and always.
    static final String[] METHODS = {
        "way:B A add step B add step more:A",
        "way:B A add step odd:C B step C add step more:A",
        "O way:B A add step B step odd:E more:A E add step more:O",
        "way:B A add I step add odd:I B step more:A Z add step more:Z",
        "way:B odd:C A add step B add step C step add more:A",
    };

    static byte[] assemble(String program) {
        Map<String, Integer> labels = new HashMap<>();
        ByteArrayOutputStream code = new ByteArrayOutputStream();
        for (int pass = 0; pass < 2; pass++) {
            code.reset();
            emit(code, 0x03, 0x3d); // sum = 0
            for (String word : program.split(" ")) {
                String[] parts = word.split(":");
                switch (parts[0]) {
                    case "add": emit(code, 0x1c, 0x06, 0x68, 0x1a, 0x60, 0x3d); break; // sum = sum * 3 + n
                    case "step": emit(code, 0x84, 0, -1); break;
                    case "way": emit(code, 0x1b, 0x9a); break;
                    case "more": emit(code, 0x1a, 0x9d); break;
                    case "odd": emit(code, 0x1a, 0x04, 0x7e, 0x9a); break;
                    case "goto": emit(code, 0xa7); break;
                    default: labels.put(word, code.size());
                }
                if (parts.length > 1) {
                    int distance = labels.getOrDefault(parts[1], 0) - (code.size() - 1);
                    emit(code, distance >> 8, distance);
                }
            }
            emit(code, 0x1c, 0xac); // return sum
        }
        return code.toByteArray();
    }

    static void emit(ByteArrayOutputStream code, int... bytes) { for (int b : bytes) code.write(b); }

    static void shorts(DataOutputStream out, int... values) throws IOException { for (int v : values) out.writeShort(v); }

    static void utf8(DataOutputStream out, String text) throws IOException { out.write(1); out.writeUTF(text); }

    static byte[] classFile() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        shorts(out, 0xcafe, 0xbabe, 0, 49, 7 + METHODS.length); // version 49 needs no stack maps
        for (String text : new String[] {"Tangled", "java/lang/Object", "(II)I", "Code"}) utf8(out, text);
        for (int name = 1; name <= 2; name++) { out.write(7); out.writeShort(name); }
        for (int i = 0; i < METHODS.length; i++) utf8(out, "test" + i);
        shorts(out, 0x21, 5, 6, 0, 0, METHODS.length);
        for (int i = 0; i < METHODS.length; i++) {
            byte[] code = assemble(METHODS[i]);
            shorts(out, 0x09, 7 + i, 3, 1, 4, 0, code.length + 12, 2, 3, 0, code.length);
            out.write(code);
            shorts(out, 0, 0);
        }
        shorts(out, 0);
        return bytes.toByteArray();
    }

    public static void main(String[] args) throws Exception {
        byte[] file = classFile();
        Class<?> tangled = new Irreducible().defineClass("Tangled", file, 0, file.length);
        long s = 0;
        for (int m = 0; m < METHODS.length; m++) {
            Method method = tangled.getMethod("test" + m, int.class, int.class);
            for (int i = 0; i < 2000; i++) s += (Integer) method.invoke(null, 20 + i % 13, i & 1);
        }
        System.out.println(s);
    }
}
