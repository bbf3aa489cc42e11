package halograph;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * Admits one thread at a time to the library. The lock is the whole process's, because the library
 * starts MPI with MPI_THREAD_SERIALIZED.
 */
final class Calls {
    /** As long as the library lets a failing rank wait for the others. */
    private static final long EXIT_WAIT_SECONDS = 10;

    private static final ReentrantLock LOCK = new ReentrantLock();
    private static volatile Context running;
    private static volatile boolean exiting;

    private Calls() { }

    /** Runs work that calls the library on behalf of a context. */
    static <T> T exclusively(Context context, Supplier<T> work) {
        if (LOCK.isHeldByCurrentThread()) {
            throw new IllegalStateException("a log handler cannot call halograph, which is busy");
        }
        LOCK.lock();
        try {
            running = context;
            return work.get();
        } finally {
            running = null;
            LOCK.unlock();
        }
    }

    /** Returns whether the JVM has begun to exit, after which no call may start. */
    static boolean isExiting() {
        return exiting;
    }

    static void requireNotExiting() {
        if (exiting) {
            throw new IllegalStateException("the JVM is exiting, and MPI ends with it");
        }
    }

    /**
     * The library finalises MPI when the process exits, and the JVM does not halt threads that are
     * in native code before that. So a shutdown hook stops the running call and waits for it.
     */
    static void stopAtExit() {
        Runtime.getRuntime().addShutdownHook(new Thread(Calls::drain, "halograph-exit"));
    }

    private static void drain() {
        exiting = true;
        Context context = running;
        if (context != null) {
            context.stop();
        }
        try {
            if (LOCK.tryLock(EXIT_WAIT_SECONDS, TimeUnit.SECONDS)) {
                LOCK.unlock();
            }
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }
}
