import halograph.AgentState;
import halograph.Context;
import halograph.Graph;
import halograph.Options;
import halograph.Simulation;
import java.util.Arrays;
import java.util.Random;

/** The live simulation moves, reports and forgets its agents as documented. */
final class SimulationTest {
    private static final double BLOCKED = Double.POSITIVE_INFINITY;

    private SimulationTest() { }

    static void run(Context context) {
        try (Graph corridor = floor(context, 9, 1); Graph room = floor(context, 12, 8)) {
            checkGroupsAndChanges(new Simulation(corridor, Options.NONE));
            checkNumbersAreReused(new Simulation(corridor, Options.of("no-history")));
            checkMovingObstacle(new Simulation(room, Options.NONE));
        }
        checkEdges(context);
    }

    static Graph floor(Context context, int width, int height) {
        double[] costs = new double[width * height];
        Arrays.fill(costs, 1);
        return Graph.fromRaster(context, width, height, costs, Options.NONE);
    }

    /** Asserts where the agents are, and that the rest of a longer array stays as it was. */
    private static void expectAgents(Simulation crowd, long[] positions, AgentState... states) {
        long[] ids = new long[positions.length + 1];
        AgentState[] found = new AgentState[ids.length];
        Expect.equal(positions.length, crowd.positions(ids, found));
        Expect.equal(Arrays.copyOf(positions, ids.length), ids);
        Expect.equal(Arrays.copyOf(states, ids.length), found);
    }

    private static void checkGroupsAndChanges(Simulation crowd) {
        String east = "東 🚪";
        crowd.addGoals("west", 0);
        crowd.addGoals(east, 8);
        Expect.equal(new long[] {0}, crowd.addAgents(east, 3));
        Expect.equal(new long[] {1}, crowd.addAgents(2));
        Expect.equal(-1L, crowd.clock());
        long[] groups = new long[2];
        crowd.groups(groups);
        Expect.equal(east, crowd.groupName(groups[0]));
        Expect.equal(null, crowd.groupName(groups[1]));

        crowd.step();
        expectAgents(crowd, new long[] {4, 1}, AgentState.ON_MAP, AgentState.ON_MAP);
        Expect.that(!crowd.isAtRest(), "the agents are moving");
        crowd.changeCells(new long[] {6}, BLOCKED);
        crowd.step(3);
        expectAgents(crowd, new long[] {4, 0}, AgentState.CUT_OFF, AgentState.ARRIVED);
        Expect.that(crowd.isAtRest() && crowd.underWay() == 1, "one agent is stuck");
        crowd.changeCells(new long[] {6}, new double[] {2});
        crowd.step(4);
        long[] arrivals = new long[2];
        long[] waits = new long[2];
        crowd.times(arrivals, waits);
        Expect.equal(new long[][] {{8, 2}, {3, 0}}, new long[][] {arrivals, waits});
        Expect.equal(new long[] {3, 4, 5, 6, 7, 8}, crowd.trajectory(0).ids());
        Expect.equal(new long[] {0, 1, 5, 6, 7, 8}, crowd.trajectory(0).ticks());
        crowd.removeAgents(1);
        expectAgents(crowd, new long[] {8, 0}, AgentState.ARRIVED, AgentState.REMOVED);

        crowd.changeCells(new long[] {6}, BLOCKED);
        crowd.step();
        crowd.reset();
        expectAgents(crowd, new long[] {3, 2}, AgentState.OFF_MAP, AgentState.OFF_MAP);
        crowd.clearGoals();
        crowd.addGoals(east, 8);
        crowd.step(10);
        expectAgents(crowd, new long[] {8, 8}, AgentState.ARRIVED, AgentState.ARRIVED);
    }

    private static void checkNumbersAreReused(Simulation crowd) {
        crowd.addGoals(0);
        Expect.equal(new long[] {0, 1}, crowd.addAgents(4, 5));
        crowd.removeAgents(0);
        Expect.equal(new long[] {0, 2}, crowd.addAgents(7, 8));
        Expect.equal(3, crowd.agents());
        Expect.refused("history", () -> crowd.trajectory(0));
    }

    /** No agent steps onto the obstacle, all arrive, and the library verifies the moves. */
    private static void checkMovingObstacle(Simulation crowd) {
        crowd.addGoals(11 + 12 * 4);
        long[] before = {0, 12, 24, 36, 48, 60, 72, 84};
        crowd.addAgents(before);
        long[] now = new long[before.length];
        AgentState[] states = new AgentState[before.length];
        long[] obstacle = {};
        for (int tick = 0; tick < 30; tick++) {
            crowd.changeCells(obstacle, 1);
            obstacle = new long[] {6 + 12 * (tick % 8), 6 + 12 * ((tick + 1) % 8)};
            crowd.changeCells(obstacle, BLOCKED);
            crowd.step();
            crowd.positions(now, states);
            for (int agent = 0; agent < now.length; agent++) {
                Expect.that(now[agent] == before[agent]
                        || now[agent] != obstacle[0] && now[agent] != obstacle[1], "it is avoided");
            }
            before = now.clone();
        }
        Expect.that(Arrays.stream(states).allMatch(AgentState.ARRIVED::equals), "all have arrived");
        crowd.verify();
    }

    /** A lone agent takes a shortest path, also after an edge of that path is deleted. */
    private static void checkEdges(Context context) {
        Model model = new Model(40, new Random(5));
        Model.Edges own = model.edgesFrom(model.ids(context.rank(), context.ranks()));
        long[] start = {Model.id(0)};
        long goal = Model.id(7);
        try (Graph graph = Graph.fromEdges(
                context, own.from(), own.to(), own.weights(), Options.NONE)) {
            Simulation crowd = new Simulation(graph, Options.NONE);
            crowd.addGoals(goal);
            crowd.addAgents(start);
            crowd.step(40);
            long[] first = crowd.trajectory(0).ids();
            model.checkPath(start, goal, first);

            crowd.reset();
            crowd.changeEdges(start, new long[] {first[1]}, new double[] {Model.NO_EDGE});
            model.setWeight(start[0], first[1], Model.NO_EDGE);
            crowd.step(40);
            model.checkPath(start, goal, crowd.trajectory(0).ids());
        }
    }
}
