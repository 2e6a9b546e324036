import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/** Boxes, masks, shuffles, casts and reductions of the Vector API. */
public class VectorApi {
    static final VectorSpecies<Integer> INTS = IntVector.SPECIES_128;
    static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_128;
    static final VectorShuffle<Integer> REVERSE = VectorShuffle.fromValues(INTS, 3, 2, 1, 0);
    static Object sink;

    static int testLanes(int[] a) {
        IntVector v = IntVector.fromArray(INTS, a, 0);
        v.mul(3).lanewise(VectorOperators.LSHL, 2).max(v).withLane(1, 5).intoArray(a, 4);
        return v.reduceLanes(VectorOperators.ADD) + v.lane(2);
    }

    static int testMasks(int[] a, boolean[] bits) {
        IntVector v = IntVector.fromArray(INTS, a, 0);
        VectorMask<Integer> m = v.lt(7).and(VectorMask.fromArray(INTS, bits, 0));
        v.blend(v.neg(), m).intoArray(a, 4, m);
        return m.anyTrue() ? m.trueCount() : -1;
    }

    static void testShuffle(int[] a) { IntVector.fromArray(INTS, a, 0).rearrange(REVERSE).intoArray(a, 4); }

    static void testCast(int[] a, float[] f) {
        FloatVector v = (FloatVector) IntVector.fromArray(INTS, a, 0).convert(VectorOperators.I2F, 0);
        v.fma(v, FloatVector.broadcast(FLOATS, 0.5f)).sqrt().intoArray(f, 0);
    }

    static void testBox(byte[] b) {
        LongVector v = ByteVector.fromArray(ByteVector.SPECIES_128, b, 0).reinterpretAsLongs();
        sink = v.add(1);
    }

    public static void main(String[] args) {
        int[] a = new int[8];
        boolean[] bits = {true, false, true, true};
        long s = 0;
        for (int i = 0; i < 1500; i++) {
            java.util.Arrays.fill(a, i & 15);
            s += testLanes(a) + testMasks(a, bits);
            testShuffle(a); testCast(a, new float[4]); testBox(new byte[16]);
        }
        System.out.println(s);
    }
}
