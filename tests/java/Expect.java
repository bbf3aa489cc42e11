import halograph.HalographException;
import halograph.Status;
import java.util.Arrays;
import java.util.Objects;

/** The assertions of the binding's tests. */
final class Expect {
    private Expect() { }

    static void that(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError("it is not so that " + claim);
        }
    }

    /** Compares values, or arrays of any depth. */
    static void equal(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError("expected " + Arrays.deepToString(new Object[] {expected})
                    + ", but got " + Arrays.deepToString(new Object[] {actual}));
        }
    }

    /** Returns what the work throws, which must have the type, and the words in its message. */
    static <T extends RuntimeException> T thrown(Class<T> type, String words, Runnable work) {
        try {
            work.run();
        } catch (RuntimeException thrown) {
            if (!type.isInstance(thrown) || !String.valueOf(thrown.getMessage()).contains(words)) {
                throw new AssertionError("expected " + type + " with '" + words + "'", thrown);
            }
            return type.cast(thrown);
        }
        throw new AssertionError("expected " + type + " with '" + words + "', but none came");
    }

    static void failure(Status status, String words, Runnable work) {
        equal(status, thrown(HalographException.class, words, work).status());
    }

    static void refused(String words, Runnable work) {
        failure(Status.BAD_INPUT, words, work);
    }

    static void closed(Runnable work) {
        thrown(IllegalStateException.class, "is closed", work);
    }
}
