package halograph;

import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.function.ToIntBiFunction;

/**
 * Finds the shortest paths from a set of sources, and repairs them when edges change. The methods
 * that return results describe the last solve, with the updates since. The distance of a vertex
 * that was not reached is infinite.
 */
public final class ShortestPaths extends Handle {
    private final long localVertices;

    /** The ids of a rank's reached vertices in increasing order, and their distances. */
    public record Reached(long[] ids, double[] distances) { }

    /** The number, the sum and the maximum of the finite distances of the whole graph. */
    public record Summary(long reached, double sum, double maximum) { }

    /** Collective. Does the work that no query changes, such as copying the graph to the GPU. */
    public ShortestPaths(Graph graph) {
        super(graph, Options.NONE, CApi::hlg_sssp_create, CApi::hlg_sssp_destroy);
        localVertices = graph.localVertices();
    }

    /** Collective. Finds each vertex's distance from the nearest of the sources. */
    public void solve(long... sources) {
        call(sssp -> CApi.hlg_sssp_solve(sssp, sources, sources.length));
    }

    /**
     * Collective. Works as {@link #solve} does, but leaves the vertices farther than the cutoff
     * unreached. If there are targets, the vertices farther than all of them are unreached too. The
     * cutoff may be infinite. The time is in proportion to the part of the graph that is reached.
     */
    public void solveWithin(long[] sources, double cutoff, long... targets) {
        call(sssp -> CApi.hlg_sssp_solve_within(
                sssp, sources, sources.length, cutoff, targets, targets.length));
    }

    /**
     * Collective. Gives the edges from[i] to to[i] new weights, and repairs the distances. A
     * missing edge is inserted, and an infinite weight deletes an edge. Only this solver sees the
     * change.
     */
    public void update(long[] from, long[] to, double[] weights) {
        Arguments.requireLength("to", to.length, from.length);
        Arguments.requireLength("weights", weights.length, from.length);
        call(sssp -> CApi.hlg_sssp_update(sssp, from, to, weights, from.length));
    }

    /** Collective. Returns the distances of any vertices, on every rank. */
    public double[] distancesOf(long... ids) {
        double[] distances = new double[ids.length];
        call(sssp -> CApi.hlg_sssp_distances_of(sssp, ids, ids.length, distances));
        return distances;
    }

    /** Collective. Returns the ids from a source to the target, or none if there is no path. */
    public long[] path(long target) {
        return get(sssp -> {
            PointerByReference ids = new PointerByReference();
            long[] length = new long[1];
            check(CApi.hlg_sssp_path(sssp, target, ids, length));
            return Results.longs(ids, length[0]);
        });
    }

    /** Collective. Returns the distance of each vertex of {@link Graph#localIds}. */
    public double[] distances() {
        return get(sssp -> {
            PointerByReference distances = new PointerByReference();
            check(CApi.hlg_sssp_distances(sssp, distances));
            return Results.doubles(distances, localVertices);
        });
    }

    /**
     * Collective. Returns the parent of each vertex of {@link Graph#localIds}. A source is its own
     * parent, and a vertex that was not reached has -1.
     */
    public long[] parents() {
        return idsByVertex(CApi::hlg_sssp_parents);
    }

    /**
     * Collective. Returns the source to which the parents lead from each vertex of
     * {@link Graph#localIds}. A vertex that was not reached has -1.
     */
    public long[] origins() {
        return idsByVertex(CApi::hlg_sssp_origins);
    }

    /** Collective. Returns this rank's reached vertices, in time proportional to their number. */
    public Reached reached() {
        return get(sssp -> {
            PointerByReference ids = new PointerByReference();
            PointerByReference distances = new PointerByReference();
            long[] count = new long[1];
            check(CApi.hlg_sssp_reached(sssp, ids, distances, count));
            return new Reached(Results.longs(ids, count[0]), Results.doubles(distances, count[0]));
        });
    }

    /** Collective. Summarizes the distances of all ranks. */
    public Summary summary() {
        long[] reached = new long[1];
        double[] sum = new double[1];
        double[] maximum = new double[1];
        call(sssp -> CApi.hlg_sssp_summarize(sssp, reached, sum, maximum));
        return new Summary(reached[0], sum[0], maximum[0]);
    }

    /** Collective. Checks that the result is optimal, or fails with {@link Status#NOT_VERIFIED}. */
    public void verify() {
        call(CApi::hlg_sssp_verify);
    }

    private long[] idsByVertex(ToIntBiFunction<Pointer, PointerByReference> lender) {
        return get(sssp -> {
            PointerByReference ids = new PointerByReference();
            check(lender.applyAsInt(sssp, ids));
            return Results.longs(ids, localVertices);
        });
    }
}
