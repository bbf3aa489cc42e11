import halograph.AgentState;
import halograph.Context;
import halograph.Distances;
import halograph.Graph;
import halograph.Options;
import halograph.ShortestPaths;
import halograph.Simulation;
import halograph.Status;

/** Bad input is an exception on every rank, after which the handles still work. */
final class BadInputTest {
    private static final Options NONE = Options.NONE;
    private static final long[] ONE = {0};
    private static final long[] TWO = {1, 2};

    private BadInputTest() { }

    static void run(Context context) {
        Expect.refused("colour", () -> Context.open(Options.of("colour", "red")));
        Expect.refused("NUL", () -> Options.of("threads", "1\0"));
        checkGraphs(context);
        checkOneFaultyRank(context);
        try (Graph graph = SimulationTest.floor(context, 3, 3)) {
            checkPaths(new ShortestPaths(graph));
            checkTables(new Distances(graph, NONE));
            checkSimulation(new Simulation(graph, NONE));
            Expect.refused("colour", () -> new Simulation(graph, Options.of("colour")));
        }
    }

    private static void checkGraphs(Context context) {
        Expect.refused("no-such-file", () -> Graph.load(context, "no-such-file.gr", NONE));
        Expect.refused("NUL", () -> Graph.load(context, "grid:2x2\0", NONE));
        Expect.refused("to has 2", () -> Graph.fromEdges(context, ONE, TWO, null, NONE));
        Expect.refused("weights has 1",
                () -> Graph.fromEdges(context, TWO, TWO, new double[1], NONE));
        Expect.refused("weighs -1",
                () -> Graph.fromEdges(context, ONE, ONE, new double[] {-1}, NONE));
        for (long[] offsets : new long[][] {{}, {0, 3}, {-1, 1}, {2, 1}, {0, 1L << 40, 2}}) {
            Expect.refused("offsets",
                    () -> Graph.fromLists(context, null, offsets, TWO, null, NONE));
        }
        Expect.refused("ids has 2", () -> Graph.fromLists(context, TWO, TWO, TWO, null, NONE));
        Expect.refused("weights has 1",
                () -> Graph.fromLists(context, ONE, TWO, TWO, new double[1], NONE));
        Expect.refused("no cells", () -> Graph.fromRaster(context, -1, -1, new double[1], NONE));
        Expect.refused("needs 4294967296",
                () -> Graph.fromRaster(context, 1 << 16, 1 << 16, new double[0], NONE));
        Expect.refused("nan",
                () -> Graph.fromRaster(context, 1, 1, new double[] {Double.NaN}, NONE));
        Expect.thrown(NullPointerException.class, "",
                () -> Graph.fromEdges(context, null, ONE, null, NONE));
    }

    private static void checkOneFaultyRank(Context context) {
        int last = context.ranks() - 1;
        boolean faulty = context.rank() == last;
        Expect.refused(faulty ? "to has 2" : "rank " + last,
                () -> Graph.fromEdges(context, ONE, faulty ? TWO : ONE, null, NONE));
    }

    private static void checkPaths(ShortestPaths paths) {
        Expect.refused("solved", paths::distances);
        Expect.refused("solved", paths::reached);
        Expect.refused("solved", () -> paths.path(0));
        Expect.refused("99", () -> paths.solve(99));
        Expect.refused("source", () -> paths.solve());
        Expect.refused("cutoff", () -> paths.solveWithin(ONE, Double.NaN));
        paths.solve(0);
        Expect.refused("-1", () -> paths.path(-1));
        Expect.refused("to has 1", () -> paths.update(TWO, ONE, new double[2]));
        Expect.refused("weights has 1", () -> paths.update(TWO, TWO, new double[1]));
        Expect.equal(new double[] {1, 2}, paths.distancesOf(TWO));
    }

    private static void checkTables(Distances distances) {
        Expect.refused("targets has 1", () -> distances.pairs(TWO, ONE));
        Expect.failure(Status.NO_MEMORY, "Java array",
                () -> distances.table(new long[1 << 16], new long[1 << 16]));
        Expect.equal(new double[][] {{1, 2}}, distances.table(ONE, TWO));
        Expect.refused("'paths'", distances::paths);
    }

    private static void checkSimulation(Simulation crowd) {
        Expect.refused("at least one goal", crowd::step);
        Expect.refused("99", () -> crowd.addGoals(99));
        Expect.refused("NUL", () -> crowd.addGoals("a\0b", 0));
        crowd.addGoals(0);
        crowd.addAgents(TWO);
        Expect.refused("ticks", () -> crowd.step(-1));
        Expect.refused("no agent 2", () -> crowd.removeAgents(2));
        Expect.refused("'süd' has no goal", () -> crowd.addAgents("süd", 4));
        Expect.refused("costs has 1", () -> crowd.changeCells(TWO, new double[1]));
        Expect.refused("cannot cost", () -> crowd.changeCells(ONE, -1));
        Expect.refused("to has 1", () -> crowd.changeEdges(TWO, ONE, new double[2]));
        Expect.refused("weights has 1", () -> crowd.changeEdges(TWO, TWO, new double[1]));
        Expect.refused("terrain", () -> crowd.changeEdges(ONE, ONE, new double[1]));
        Expect.refused("ids has room for 1", () -> crowd.positions(new long[1], null));
        Expect.refused("states has room for 1", () -> crowd.positions(null, new AgentState[1]));
        Expect.refused("arrivals has room for 1", () -> crowd.times(new long[1], null));
        Expect.refused("waits has room for 1", () -> crowd.times(null, new long[1]));
        Expect.refused("groups has room for 1", () -> crowd.groups(new long[1]));
        crowd.step(5);
        Expect.equal(0L, crowd.underWay());
    }
}
