import halograph.Context;
import halograph.Distances;
import halograph.Graph;
import halograph.Handle;
import halograph.Options;
import halograph.ShortestPaths;
import halograph.Simulation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Handles may be closed in any order. Those that are closed throw, and the others still work. */
final class HandlesTest {
    private static final int CONTEXT = 0;
    private static final int GRAPH = 1;
    private static final int HANDLES = 5;

    private HandlesTest() { }

    static void run() {
        checkOrdersFrom(List.of());
    }

    /** Tries every order as far as the context or the graph, with which all solvers close too. */
    private static void checkOrdersFrom(List<Integer> start) {
        if (start.contains(CONTEXT) || start.contains(GRAPH)) {
            checkOrder(start);
            return;
        }
        for (int next = 0; next < HANDLES; next++) {
            if (!start.contains(next)) {
                List<Integer> longer = new ArrayList<>(start);
                longer.add(next);
                checkOrdersFrom(longer);
            }
        }
    }

    private static void checkOrder(List<Integer> order) {
        Context context = Context.open();
        Graph graph = SimulationTest.floor(context, 3, 1);
        ShortestPaths paths = new ShortestPaths(graph);
        Distances distances = new Distances(graph, Options.NONE);
        Simulation crowd = new Simulation(graph, Options.NONE);
        List<Handle> handles = List.of(context, graph, paths, distances, crowd);
        paths.solve(0);
        long[] path = paths.path(2);
        List<Runnable> uses = List.of(
                () -> Expect.that(context.ranks() > 0, "there are ranks"),
                () -> Expect.equal(3L, graph.vertices()),
                () -> Expect.equal(path, paths.path(2)),
                () -> Expect.equal(new double[3], distances.pairs(path, path)),
                () -> Expect.equal(0, crowd.agents()));

        Set<Integer> closed = new HashSet<>();
        for (int closing : order) {
            handles.get(closing).close();
            closed.add(closing);
            for (int i = 0; i < HANDLES; i++) {
                if (closed.contains(i) || closing <= GRAPH && i > closing) {
                    Expect.closed(uses.get(i));
                } else {
                    uses.get(i).run();
                }
            }
        }
        Expect.closed(() -> new ShortestPaths(graph));
        handles.forEach(Handle::close);
        Expect.closed(() -> SimulationTest.floor(context, 3, 1));
        context.stop();
        Expect.equal(new long[] {0, 1, 2}, path);
    }
}
