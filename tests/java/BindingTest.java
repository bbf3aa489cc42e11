import halograph.Context;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Runs all tests of the binding in one JVM, since a JVM and MPI are slow to start. */
public final class BindingTest {
    private BindingTest() { }

    /** Takes the number of ranks to expect. MPI is started and used off the main thread. */
    public static void main(String[] arguments) throws ExecutionException, InterruptedException {
        FutureTask<Void> tests = new FutureTask<>(() -> {
            long[] handlers = JvmTest.signalHandlers();
            try (Context context = Context.open()) {
                Expect.equal(handlers, JvmTest.signalHandlers());
                Expect.equal(Integer.valueOf(arguments[0]), context.ranks());
                PathsTest.run(context);
                SimulationTest.run(context);
                BadInputTest.run(context);
                HandlesTest.run();
                JvmTest.run(context);
            }
            return null;
        });
        new Thread(tests).start();
        tests.get();
        JvmTest.checkAtExit();
    }
}
