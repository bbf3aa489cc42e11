package halograph;

/** The checks that C cannot make, since it sees neither an array's length nor a string's. */
final class Arguments {
    private Arguments() { }

    static HalographException refusal(String message) {
        return new HalographException(Status.BAD_INPUT, message);
    }

    static void requireLength(String name, int length, long expected) {
        if (length != expected) {
            throw refusal(name + " has " + length + " items, but needs " + expected);
        }
    }

    static void requireRoom(String name, int length, long needed) {
        if (length < needed) {
            throw refusal(name + " has room for " + length + " items, but needs " + needed);
        }
    }

    /** Returns the text, unless C would cut it short. */
    static String text(String text) {
        if (text.indexOf('\0') >= 0) {
            throw refusal("'" + text.replace("\0", "\\0") + "' contains a NUL character");
        }
        return text;
    }
}
