package halograph;

/** A call has failed. The message gives the cause, and the handles remain usable. */
public final class HalographException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** The kind of the failure. */
    private final Status status;

    HalographException(Status status, String message) {
        this(status, message, null);
    }

    HalographException(Status status, String message, Throwable cause) {
        super(message, cause);
        this.status = status;
    }

    /** Returns the kind of the failure, which is the same on every rank. */
    public Status status() {
        return status;
    }
}
