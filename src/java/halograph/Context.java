package halograph;

import com.sun.jna.ptr.PointerByReference;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;

/**
 * A group of ranks, each with its GPU or its CPU threads. Without {@code mpirun} it is this process
 * alone. The first context starts MPI, which ends when the JVM exits.
 *
 * <p>The library's messages go to the {@link System.Logger} "halograph": on rank 0, progress at
 * TRACE, choices at DEBUG and warnings at WARNING; on any rank, the cause of an abort at ERROR.
 */
public final class Context extends Handle {
    private static final int ALL_RANKS = -1;
    private static final int THIS_RANK = -2;

    private static final Logger LOGGER = System.getLogger("halograph");
    /** The level of each hlg_event. */
    private static final Level[] LEVELS = {Level.TRACE, Level.DEBUG, Level.WARNING, Level.ERROR};
    /** The library keeps the listener's address, so it must never be collected. */
    private static final CApi.Listener LISTENER =
            (user, event, text) -> LOGGER.log(LEVELS[event], text.getString(0, "UTF-8"));

    private Context(int communicator, Options options) {
        super(CApi::hlg_context_destroy);
        Loader.load();
        Calls.exclusively(this, () -> {
            Calls.requireNotExiting();
            PointerByReference result = new PointerByReference();
            int status = options.lend(settings ->
                    CApi.hlg_context_create(communicator, settings, LISTENER, null, result));
            adopt(result.getValue());
            try {
                check(status);
            } catch (HalographException failure) {
                destroy(); // A context that has failed exists only to carry the message.
                throw failure;
            }
            return null;
        });
    }

    /** Collective. Opens a context of all ranks, with the default options. */
    public static Context open() {
        return open(Options.NONE);
    }

    /**
     * Collective. Opens a context of all ranks. The options are backend, transport, threads,
     * memory-limit, host-memory-limit, time-limit and knob.
     */
    public static Context open(Options options) {
        return new Context(ALL_RANKS, options);
    }

    /** Opens a context in which this rank works alone, with the options of {@link #open}. */
    public static Context openOnThisRank(Options options) {
        return new Context(THIS_RANK, options);
    }

    /** Returns this rank's number, from 0. */
    public int rank() {
        return get(CApi::hlg_context_rank);
    }

    /** Returns the number of ranks. */
    public int ranks() {
        return get(CApi::hlg_context_ranks);
    }

    /** Returns the back end that was chosen, "cpu" or "cuda". */
    public String backend() {
        return get(CApi::hlg_context_backend);
    }

    /**
     * Makes the running call, or else the next one, fail with {@link Status#STOPPED} on all ranks.
     * One rank's request is enough. It does not wait for the call, and does nothing once the
     * context is closed, so another thread may use it at any time.
     */
    public void stop() {
        useConcurrently(CApi::hlg_context_stop);
    }

    /** Collective. Returns the lowest rank whose own condition is true, or -1 if there is none. */
    long firstRankWhere(boolean condition) {
        double[] least = new double[1];
        long[] rank = new long[1];
        call(context ->
                CApi.hlg_argmin(context, 1, new double[] {condition ? 0 : 1}, null, least, rank));
        return least[0] == 0 ? rank[0] : -1;
    }
}
