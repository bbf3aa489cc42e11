package halograph;

import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/**
 * Agents that head for the nearest of their goals, one step in a tick, over terrain or a graph that
 * changes. Every rank sees all agents, and their moves do not depend on the number of ranks.
 *
 * <p>The first step, change or removal begins the simulation at tick 0. Changing the goals ends it,
 * and so does any failure of a step but bad input; {@link #reset} then prepares another.
 */
public final class Simulation extends Handle {
    // These are values of hlg_route_fact.
    private static final int AGENTS = 0;
    private static final int CLOCK = 3;
    private static final int UNDER_WAY = 4;
    private static final int AT_REST = 5;

    private static final AgentState[] STATES = AgentState.values();

    /** Whether the distance fields are those of the present goals. */
    private boolean goalsAreSolved;
    /** The states as C gives them, kept so that a frame allocates no array. */
    private long[] stateCodes = new long[0];

    /** The vertices that an agent has visited, and the tick at which it reached each. */
    public record Trajectory(long[] ids, long[] ticks) { }

    /**
     * Collective. Makes a simulation without goals or agents. With the switch no-history it keeps
     * no trajectories and reuses the numbers of removed agents, so it runs for ever in bounded
     * memory. With avoid-crowds, agents weigh the queue on each way. With turned, they travel
     * against the edges.
     */
    public Simulation(Graph graph, Options options) {
        super(graph, options, CApi::hlg_route_create, CApi::hlg_route_destroy);
    }

    /** Collective. Adds goals that belong to no group. */
    public void addGoals(long... ids) {
        changeGoals(route -> CApi.hlg_route_add_goals(route, ids, ids.length, null));
    }

    /** Collective. Adds goals for a group, in whose name letter case does not matter. */
    public void addGoals(String group, long... ids) {
        String name = Arguments.text(group);
        changeGoals(route -> CApi.hlg_route_add_goals(route, ids, ids.length, name));
    }

    /** Collective. Drops all goals. */
    public void clearGoals() {
        changeGoals(CApi::hlg_route_clear_goals);
    }

    /** Collective. Adds agents that head for any of the goals, and returns their numbers. */
    public long[] addAgents(long... starts) {
        return addAgentsOf(null, starts);
    }

    /** Collective. Adds agents that head for the goals of a group, and returns their numbers. */
    public long[] addAgents(String group, long... starts) {
        return addAgentsOf(Arguments.text(group), starts);
    }

    /** Collective. Takes agents out by their numbers, whether they have arrived or not. */
    public void removeAgents(long... agents) {
        simulate(route -> CApi.hlg_route_remove_agents(route, agents, agents.length));
    }

    /** Collective. Advances the clock by one tick. */
    public void step() {
        step(1);
    }

    /** Collective. Advances the clock by a number of ticks, which may be 0. */
    public void step(long ticks) {
        simulate(route -> CApi.hlg_route_step(route, ticks));
    }

    /** Collective. Gives cells of terrain one cost from the next tick on. Infinity blocks them. */
    public void changeCells(long[] cells, double cost) {
        double[] costs = new double[cells.length];
        Arrays.fill(costs, cost);
        changeCells(cells, costs);
    }

    /** Collective. Gives each of some cells of terrain its own cost from the next tick on. */
    public void changeCells(long[] cells, double[] costs) {
        Arguments.requireLength("costs", costs.length, cells.length);
        simulate(route -> CApi.hlg_route_change(route, cells, null, costs, cells.length));
    }

    /**
     * Collective. Gives the edges from[i] to to[i] new weights from the next tick on, in a graph
     * that is not terrain. A missing edge is inserted, and an infinite weight deletes an edge.
     */
    public void changeEdges(long[] from, long[] to, double[] weights) {
        Arguments.requireLength("to", to.length, from.length);
        Arguments.requireLength("weights", weights.length, from.length);
        simulate(route -> CApi.hlg_route_change(route, from, to, weights, from.length));
    }

    /**
     * Collective. Goes back to before tick 0: to the graph as it was given, and to the agents that
     * were added before the simulation began. The goals stay.
     */
    public void reset() {
        call(CApi::hlg_route_reset);
    }

    /** Returns the length that arrays by agent need, which counts removed agents too. */
    public int agents() {
        return get(Simulation::agentsOf);
    }

    /** Returns the tick that has been reached, or -1 before the simulation begins. */
    public long clock() {
        return fact(CLOCK);
    }

    /** Returns how many agents have neither arrived nor been removed, or -1 before it begins. */
    public long underWay() {
        return fact(UNDER_WAY);
    }

    /** Returns whether the simulation has begun, and no agent will move before the next change. */
    public boolean isAtRest() {
        return fact(AT_REST) == 1;
    }

    /**
     * Fills the caller's arrays by agent, and returns {@link #agents}. An array may be longer than
     * that, in which case the rest stays as it is, or null.
     *
     * @param ids where each agent stands, starts, has arrived or was removed
     * @param states what has become of each agent
     */
    public int positions(long[] ids, AgentState[] states) {
        return get(route -> {
            int agents = agentsOf(route);
            requireRoom("ids", ids, agents);
            if (states == null) {
                CApi.hlg_route_positions(route, ids, null);
                return agents;
            }
            Arguments.requireRoom("states", states.length, agents);
            if (stateCodes.length < agents) {
                stateCodes = new long[states.length];
            }
            CApi.hlg_route_positions(route, ids, stateCodes);
            for (int agent = 0; agent < agents; agent++) {
                states[agent] = STATES[(int) stateCodes[agent]];
            }
            return agents;
        });
    }

    /**
     * Works as {@link #positions} does, for the agents' times.
     *
     * @param arrivals the tick at which each agent arrived, or -1
     * @param waits the number of ticks in which each agent took no step
     */
    public int times(long[] arrivals, long[] waits) {
        return get(route -> {
            int agents = agentsOf(route);
            requireRoom("arrivals", arrivals, agents);
            requireRoom("waits", waits, agents);
            CApi.hlg_route_times(route, arrivals, waits);
            return agents;
        });
    }

    /** Works as {@link #positions} does, for the number of each agent's group, or 0 for none. */
    public int groups(long[] groups) {
        return get(route -> {
            int agents = agentsOf(route);
            requireRoom("groups", groups, agents);
            CApi.hlg_route_groups(route, groups);
            return agents;
        });
    }

    /** Returns the name of the group with that number, or null if there is none. */
    public String groupName(long group) {
        return get(route -> CApi.hlg_route_group_name(route, group));
    }

    /** Collective. Returns the way that an agent has come. It is not kept with no-history. */
    public Trajectory trajectory(long agent) {
        return get(route -> {
            PointerByReference ids = new PointerByReference();
            PointerByReference ticks = new PointerByReference();
            long[] length = new long[1];
            check(CApi.hlg_route_path(route, agent, ids, ticks, length));
            return new Trajectory(Results.longs(ids, length[0]), Results.longs(ticks, length[0]));
        });
    }

    /**
     * Collective. Checks the distance fields and all moves so far, or fails with
     * {@link Status#NOT_VERIFIED}. It cannot be used with no-history.
     */
    public void verify() {
        call(CApi::hlg_route_verify);
    }

    private void changeGoals(ToIntFunction<Pointer> change) {
        use(route -> {
            check(change.applyAsInt(route));
            goalsAreSolved = false;
        });
    }

    /** Makes a call that needs the distance fields. Solving them late lets goals come in parts. */
    private void simulate(ToIntFunction<Pointer> work) {
        call(route -> {
            if (!goalsAreSolved) {
                check(CApi.hlg_route_solve_goals(route));
                goalsAreSolved = true;
            }
            return work.applyAsInt(route);
        });
    }

    private long[] addAgentsOf(String group, long[] starts) {
        long[] numbers = new long[starts.length];
        call(route -> CApi.hlg_route_add_agents(route, starts, starts.length, group, numbers));
        return numbers;
    }

    private long fact(int fact) {
        return get(route -> CApi.hlg_route_get(route, fact));
    }

    private static int agentsOf(Pointer route) {
        return Results.length(CApi.hlg_route_get(route, AGENTS));
    }

    private static void requireRoom(String name, long[] array, int agents) {
        if (array != null) {
            Arguments.requireRoom(name, array.length, agents);
        }
    }
}
