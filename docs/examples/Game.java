import halograph.AgentState;
import halograph.Context;
import halograph.Graph;
import halograph.Options;
import halograph.Simulation;
import java.util.Arrays;
import java.util.stream.LongStream;

/** A game loop: agents keep crossing a room, in which three barriers slide up and down. */
public final class Game {
    private static final int WIDTH = 40;
    private static final int HEIGHT = 20;
    private static final int AGENTS = 200;
    private static final int BARRIER_LENGTH = 8;

    private Game() { }

    /** Plays until every agent has left by one of the two doors. */
    public static void main(String[] arguments) {
        double[] costs = new double[WIDTH * HEIGHT];
        Arrays.fill(costs, 1);
        try (Context context = Context.open();
                Graph room = Graph.fromRaster(context, WIDTH, HEIGHT, costs, Options.NONE);
                Simulation crowd = new Simulation(room, Options.of("no-history"))) {
            crowd.addGoals(cell(WIDTH - 1, 5), cell(WIDTH - 1, 15));
            play(crowd);
            if (context.rank() == 0) {
                System.out.println(AGENTS + " agents got out in " + crowd.clock() + " ticks");
            }
        }
    }

    private static void play(Simulation crowd) {
        long[] positions = new long[AGENTS];
        AgentState[] states = new AgentState[AGENTS];
        for (int tick = 0, out = 0; out < AGENTS; tick++) {
            if (tick < AGENTS) {
                crowd.addAgents(cell(0, tick % HEIGHT));
            }
            crowd.changeCells(barriers(tick), 1);
            crowd.changeCells(barriers(tick + 1), Double.POSITIVE_INFINITY);
            crowd.step();

            int agents = crowd.positions(positions, states); // A game would draw these.
            for (int agent = 0; agent < agents; agent++) {
                if (states[agent] == AgentState.ARRIVED) {
                    crowd.removeAgents(agent); // That frees its number.
                    out++;
                }
            }
        }
    }

    /** Returns the cells under the barriers, each of which slides at its own pace. */
    private static long[] barriers(int tick) {
        int travel = HEIGHT - BARRIER_LENGTH;
        return LongStream.of(1, 2, 3).flatMap(barrier -> {
            long top = Math.abs(tick / (barrier + 1) % (2 * travel) - travel);
            return LongStream.range(top, top + BARRIER_LENGTH).map(y -> cell(10 * barrier, y));
        }).toArray();
    }

    private static long cell(long x, long y) {
        return x + WIDTH * y;
    }
}
