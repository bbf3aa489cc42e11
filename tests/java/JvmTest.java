import com.sun.jna.Function;
import com.sun.jna.Platform;
import halograph.Context;
import halograph.Graph;
import halograph.HalographException;
import halograph.Options;
import halograph.ShortestPaths;
import halograph.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;

/** The library gets along with the JVM's signals, logging, threads and exit. */
final class JvmTest {
    private JvmTest() { }

    /** Returns the address of the handler of each signal from SIGHUP to SIGTERM. */
    static long[] signalHandlers() {
        Function sigaction = Function.getFunction(Platform.C_LIBRARY_NAME, "sigaction");
        return IntStream.rangeClosed(1, 15).mapToLong(signal -> {
            long[] action = new long[32]; // A struct sigaction, which begins with the handler.
            Expect.equal(0, sigaction.invokeInt(new Object[] {signal, null, action}));
            return action[0];
        }).toArray();
    }

    static void run(Context context) throws InterruptedException {
        checkWarnings(context);
        checkStop(context);
        checkThreads();
        checkCloseDuringUse();
    }

    /** A warning reaches the logger on rank 0, whose handlers cannot close what is in use. */
    private static void checkWarnings(Context context) {
        List<String> warnings = new ArrayList<>();
        Logger logger = Logger.getLogger("halograph");
        logger.setFilter(entry -> {
            Expect.equal(Level.WARNING, entry.getLevel());
            Expect.thrown(IllegalStateException.class, "log handler", context::close);
            warnings.add(entry.getMessage());
            return false;
        });
        System.gc(); // The listener must survive this.
        Graph.load(context, "paley:5,power=3", Options.NONE).close();
        logger.setFilter(null);
        Expect.equal(context.rank() == 0 ? 1 : 0, warnings.size());
        warnings.forEach(text -> Expect.that(text.contains("graph is complete"), text));
    }

    private static void checkStop(Context context) {
        try (Graph graph = SimulationTest.floor(context, 50, 50)) {
            ShortestPaths paths = new ShortestPaths(graph);
            if (context.rank() == 0) {
                CompletableFuture.runAsync(context::stop).join();
            }
            Expect.failure(Status.STOPPED, "on request", () -> paths.solve(0));
            paths.solve(0);
            Expect.equal(new double[] {49}, paths.distancesOf(49));
        }
    }

    /** Threads share a context, each with its own solver. */
    private static void checkThreads() {
        try (Context context = Context.openOnThisRank(Options.of("threads", 2))) {
            Expect.equal(1, context.ranks());
            Graph graph = SimulationTest.floor(context, 40, 1);
            IntStream.range(0, 4).mapToObj(thread -> CompletableFuture.runAsync(() -> {
                ShortestPaths paths = new ShortestPaths(graph);
                for (int source = thread; source < 40; source++) {
                    paths.solve(source);
                    Expect.equal(new double[] {source}, paths.distancesOf(0));
                }
            }, work -> new Thread(work).start())).toList().forEach(CompletableFuture::join);
        }
    }

    private static void checkCloseDuringUse() throws InterruptedException {
        Context context = Context.openOnThisRank(Options.NONE);
        CompletableFuture<RuntimeException> end = keepSolving(context);
        context.close();
        Expect.equal(IllegalStateException.class, end.join().getClass());
    }

    /**
     * Leaves handles open and a thread solving. The exit status shows whether that thread is turned
     * away before MPI is finalised, and whether a shutdown hook may still close a handle.
     */
    static void checkAtExit() throws InterruptedException {
        Context context = Context.openOnThisRank(Options.NONE);
        CompletableFuture<RuntimeException> end = keepSolving(context);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            try {
                end.orTimeout(20, TimeUnit.SECONDS).join();
                Expect.thrown(IllegalStateException.class, "exiting", context::rank);
                context.close();
            } catch (AssertionError | RuntimeException failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }));
    }

    /** Starts a daemon thread that solves until a call throws, and returns once it is at work. */
    private static CompletableFuture<RuntimeException> keepSolving(Context context)
            throws InterruptedException {
        ShortestPaths paths = new ShortestPaths(SimulationTest.floor(context, 100, 100));
        CountDownLatch started = new CountDownLatch(1);
        CompletableFuture<RuntimeException> end = new CompletableFuture<>();
        Thread solver = new Thread(() -> {
            try {
                while (true) {
                    started.countDown();
                    paths.solve(0);
                }
            } catch (HalographException | IllegalStateException thrown) {
                end.complete(thrown);
            }
        });
        solver.setDaemon(true);
        solver.start();
        started.await();
        return end;
    }
}
