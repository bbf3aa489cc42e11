import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;

/** A directed graph as a matrix of weights, with Dijkstra's algorithm, to check the library by. */
final class Model {
    static final double NO_EDGE = Double.POSITIVE_INFINITY;

    private final double[][] weights;

    /** A list of edges, as the binding takes them. */
    record Edges(long[] from, long[] to, double[] weights) { }

    /** Draws two edges for each vertex. Weights are multiples of 1/4, so that sums are exact. */
    Model(int vertices, Random random) {
        weights = new double[vertices][vertices];
        for (int from = 0; from < vertices; from++) {
            Arrays.fill(weights[from], NO_EDGE);
            for (int edge = 0; edge < 2; edge++) {
                int to = (from + 1 + random.nextInt(vertices - 1)) % vertices;
                weights[from][to] = random.nextInt(40) / 4.0;
            }
        }
    }

    /** Returns a vertex's id. The ids have gaps, and do not fit 32 bits. */
    static long id(long vertex) {
        return (1L << 40) + 3 * vertex;
    }

    static int vertex(long id) {
        return (int) ((id - id(0)) / 3);
    }

    double weight(long from, long to) {
        return weights[vertex(from)][vertex(to)];
    }

    void setWeight(long from, long to, double weight) {
        weights[vertex(from)][vertex(to)] = weight;
    }

    /** Returns the ids of one of a number of shares of the vertices. */
    long[] ids(int share, int shares) {
        return IntStream.range(0, weights.length).filter(vertex -> vertex % shares == share)
                .mapToLong(Model::id).toArray();
    }

    /** Returns the edges that leave some vertices, in their order. */
    Edges edgesFrom(long... ids) {
        long[][] pairs = Arrays.stream(ids).boxed()
                .flatMap(from -> Arrays.stream(ids(0, 1)).mapToObj(to -> new long[] {from, to}))
                .filter(pair -> weight(pair[0], pair[1]) < NO_EDGE).toArray(long[][]::new);
        return new Edges(Arrays.stream(pairs).mapToLong(pair -> pair[0]).toArray(),
                Arrays.stream(pairs).mapToLong(pair -> pair[1]).toArray(),
                Arrays.stream(pairs).mapToDouble(pair -> weight(pair[0], pair[1])).toArray());
    }

    /** Returns each target's distance from the nearest source. */
    double[] distances(long[] sources, long... targets) {
        double[] distances = new double[weights.length];
        boolean[] settled = new boolean[weights.length];
        Arrays.fill(distances, NO_EDGE);
        for (long source : sources) {
            distances[vertex(source)] = 0;
        }
        for (int round = 0; round < weights.length; round++) {
            int nearest = -1;
            for (int at = 0; at < weights.length; at++) {
                if (!settled[at] && (nearest < 0 || distances[at] < distances[nearest])) {
                    nearest = at;
                }
            }
            settled[nearest] = true;
            for (int to = 0; to < weights.length; to++) {
                distances[to] = Math.min(distances[to], distances[nearest] + weights[nearest][to]);
            }
        }
        return Arrays.stream(targets).mapToDouble(target -> distances[vertex(target)]).toArray();
    }

    /** Asserts that the path is a shortest one from a source, or is empty if there is none. */
    void checkPath(long[] sources, long target, long[] path) {
        double length = path.length == 0 ? NO_EDGE : 0;
        for (int i = 1; i < path.length; i++) {
            length += weight(path[i - 1], path[i]);
        }
        Expect.equal(distances(sources, target)[0], length);
        if (path.length > 0) {
            Expect.that(Arrays.stream(sources).anyMatch(id -> id == path[0]), "a source is first");
            Expect.equal(target, path[path.length - 1]);
        }
    }
}
