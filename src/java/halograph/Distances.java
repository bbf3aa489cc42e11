package halograph;

import com.sun.jna.ptr.PointerByReference;
import java.util.Arrays;

/**
 * Finds the distances between many pairs of vertices. Every rank gets all answers, and the distance
 * of a pair without a path is infinite.
 */
public final class Distances extends Handle {
    /**
     * Collective. Prepares the graph for queries. The options are cutoff, past which a pair counts
     * as having no path, and the switch paths, which {@link #paths} needs.
     */
    public Distances(Graph graph, Options options) {
        super(graph, options, CApi::hlg_distances_create, CApi::hlg_distances_destroy);
    }

    /** Collective. Returns a row for each source, which has its distance to each target. */
    public double[][] table(long[] sources, long[] targets) {
        int columns = targets.length;
        double[] flat = new double[Results.length((long) sources.length * columns)];
        call(solver ->
                CApi.hlg_distances_table(solver, sources, sources.length, targets, columns, flat));
        double[][] rows = new double[sources.length][];
        Arrays.setAll(rows, row -> Arrays.copyOfRange(flat, row * columns, (row + 1) * columns));
        return rows;
    }

    /** Collective. Returns the distance from sources[i] to targets[i] for each i. */
    public double[] pairs(long[] sources, long[] targets) {
        Arguments.requireLength("targets", targets.length, sources.length);
        double[] distances = new double[sources.length];
        call(solver ->
                CApi.hlg_distances_pairs(solver, sources, targets, sources.length, distances));
        return distances;
    }

    /**
     * Collective. Returns the ids along the path of each pair of the last query, row by row for a
     * table. A pair without a path has no ids.
     */
    public long[][] paths() {
        return get(solver -> {
            long[] pairs = new long[1];
            check(CApi.hlg_distances_summarize(
                    solver, pairs, new long[1], new double[1], new double[1]));
            PointerByReference lentStarts = new PointerByReference();
            PointerByReference ids = new PointerByReference();
            check(CApi.hlg_distances_paths(solver, lentStarts, ids));
            long[] starts = Results.longs(lentStarts, pairs[0] + 1);
            long[][] paths = new long[starts.length - 1][];
            Arrays.setAll(paths, i -> Results.longs(ids, starts[i], starts[i + 1] - starts[i]));
            return paths;
        });
    }
}
