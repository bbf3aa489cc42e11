package halograph;

import com.sun.jna.ptr.PointerByReference;

/** Copies the arrays that the library lends into Java arrays. */
final class Results {
    /** JVMs refuse arrays that are within a few items of Integer.MAX_VALUE. */
    private static final int LONGEST_ARRAY = Integer.MAX_VALUE - 8;

    private Results() { }

    /** Returns the count as the length of an array, or throws if no array is that long. */
    static int length(long count) {
        if (count > LONGEST_ARRAY) {
            throw new HalographException(Status.NO_MEMORY,
                    "a result of " + count + " items does not fit a Java array; ask for fewer");
        }
        return (int) count;
    }

    static long[] longs(PointerByReference lent, long count) {
        return longs(lent, 0, count);
    }

    static long[] longs(PointerByReference lent, long first, long count) {
        return count == 0 ? new long[0]
                : lent.getValue().getLongArray(first * Long.BYTES, length(count));
    }

    static double[] doubles(PointerByReference lent, long count) {
        return count == 0 ? new double[0] : lent.getValue().getDoubleArray(0, length(count));
    }
}
