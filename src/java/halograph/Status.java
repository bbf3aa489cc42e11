package halograph;

/** The kind of a failure. */
public enum Status {
    /** The cause is none of the others, such as a library that cannot be loaded. */
    FAILED(1),
    /** An argument, an option or a file is wrong. */
    BAD_INPUT(2),
    /** The work does not fit the memory, or its result does not fit a Java array. */
    NO_MEMORY(3),
    /** A result has failed its verification. */
    NOT_VERIFIED(4),
    /** The call was stopped at the time limit, or by {@link Context#stop}. */
    STOPPED(75);

    private final int code;

    Status(int code) {
        this.code = code;
    }

    /** Returns the hlg_status, which is also the exit code of the halograph program. */
    public int code() {
        return code;
    }

    static Status of(int code) {
        for (Status status : values()) {
            if (status.code == code) {
                return status;
            }
        }
        return FAILED;
    }
}
