package halograph;

/**
 * A graph, of which each rank owns some vertices and the edges that leave them. Vertices have ids,
 * which need not be consecutive.
 *
 * <p>A graph from arrays takes the options undirected, unweighted, reverse, partition, parts,
 * solver and searches.
 */
public final class Graph extends Handle {
    // These are values of hlg_graph_fact.
    private static final int VERTICES = 0;
    private static final int EDGES = 1;
    private static final int DIRECTED = 2;
    private static final int LOCAL_VERTICES = 9;
    private static final int WIDTH = 10;
    private static final int HEIGHT = 11;

    private Graph(Context context, Options options, Constructor constructor) {
        super(context, options, constructor, CApi::hlg_graph_destroy);
    }

    /**
     * Collective. Loads a file, or runs a generator such as "kron:scale=20". The options are those
     * of hlg_graph_load(), such as format, undirected and terrain.
     */
    public static Graph load(Context context, String input, Options options) {
        String name = Arguments.text(input);
        return new Graph(context, options,
                (owner, settings, result) -> CApi.hlg_graph_load(owner, name, settings, result));
    }

    /**
     * Collective. Makes a graph of the edges from[i] to to[i], of which each rank gives any share.
     * The vertices are the ids that occur. If weights is null, every edge weighs 1.
     */
    public static Graph fromEdges(Context context, long[] from, long[] to, double[] weights,
            Options options) {
        checkShare(context, () -> {
            Arguments.requireLength("to", to.length, from.length);
            checkWeights(weights, from.length);
        });
        return new Graph(context, options, (owner, settings, result) ->
                CApi.hlg_graph_from_edges(owner, from.length, from, to, weights, settings, result));
    }

    /**
     * Collective. Makes a graph of adjacency lists, of which each rank gives any share. The edges
     * of ids[i] go to the ids from neighbours[offsets[i]] to before neighbours[offsets[i + 1]].
     *
     * @param ids the vertex of each list, or null to number the lists from 0 in rank order
     * @param offsets one item more than there are lists
     * @param weights one weight for each neighbour, or null if every edge weighs 1
     */
    public static Graph fromLists(Context context, long[] ids, long[] offsets, long[] neighbours,
            double[] weights, Options options) {
        checkShare(context, () -> {
            checkOffsets(offsets, neighbours.length);
            if (ids != null) {
                Arguments.requireLength("ids", ids.length, offsets.length - 1);
            }
            checkWeights(weights, neighbours.length);
        });
        return new Graph(context, options, (owner, settings, result) -> CApi.hlg_graph_from_lists(
                owner, offsets.length - 1, ids, offsets, neighbours, weights, settings, result));
    }

    /**
     * Collective. Makes terrain, in which the cell (x, y) has the id x + width * y and is joined to
     * its 8 neighbours. All ranks give the same costs, one for each cell in order of id. A cost is
     * not negative, and infinity blocks its cell.
     */
    public static Graph fromRaster(Context context, int width, int height, double[] costs,
            Options options) {
        if (width < 1 || height < 1) {
            throw Arguments.refusal("a raster of " + width + " by " + height + " has no cells");
        }
        Arguments.requireLength("costs", costs.length, (long) width * height);
        return new Graph(context, options, (owner, settings, result) ->
                CApi.hlg_graph_from_raster(owner, width, height, costs, settings, result));
    }

    /** Returns the number of vertices on all ranks. */
    public long vertices() {
        return fact(VERTICES);
    }

    /** Returns the number of edges on all ranks. An undirected edge counts once. */
    public long edges() {
        return fact(EDGES);
    }

    /** Returns whether the edges have a direction. */
    public boolean isDirected() {
        return fact(DIRECTED) != 0;
    }

    /** Returns the number of columns of terrain, or 0 for another graph. */
    public long width() {
        return fact(WIDTH);
    }

    /** Returns the number of rows of terrain, or 0 for another graph. */
    public long height() {
        return fact(HEIGHT);
    }

    /** Returns the ids of the vertices that this rank owns, in the order of per-vertex results. */
    public long[] localIds() {
        return get(graph -> {
            long[] ids = new long[Results.length(CApi.hlg_graph_get(graph, LOCAL_VERTICES))];
            CApi.hlg_graph_local_ids(graph, ids);
            return ids;
        });
    }

    long localVertices() {
        return fact(LOCAL_VERTICES);
    }

    private long fact(int fact) {
        return get(graph -> CApi.hlg_graph_get(graph, fact));
    }

    /**
     * Collective. Runs the checks of this rank's own arrays, and throws on all ranks if they fail
     * on any. A rank that threw alone would leave the others waiting for it.
     */
    private static void checkShare(Context context, Runnable checks) {
        RuntimeException fault = null;
        try {
            checks.run();
        } catch (HalographException | NullPointerException thrown) {
            fault = thrown;
        }
        long faultyRank = context.firstRankWhere(fault != null);
        if (fault != null) {
            throw fault;
        }
        if (faultyRank >= 0) {
            throw Arguments.refusal("the arrays of rank " + faultyRank + " do not fit together");
        }
    }

    private static void checkWeights(double[] weights, int edges) {
        if (weights != null) {
            Arguments.requireLength("weights", weights.length, edges);
        }
    }

    private static void checkOffsets(long[] offsets, int neighbours) {
        Arguments.requireRoom("offsets", offsets.length, 1);
        for (int i = 0; i < offsets.length; i++) {
            long least = i == 0 ? 0 : offsets[i - 1];
            if (offsets[i] < least || offsets[i] > neighbours) {
                throw Arguments.refusal("offsets[" + i + "] is " + offsets[i]
                        + ", but must be from " + least + " to " + neighbours);
            }
        }
    }
}
