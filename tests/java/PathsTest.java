import halograph.Context;
import halograph.Distances;
import halograph.Graph;
import halograph.Options;
import halograph.ShortestPaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Graphs from every kind of input have the shortest paths that Dijkstra's algorithm finds. */
final class PathsTest {
    private static final int VERTICES = 60;

    private final Context context;
    private final Random random;
    private final Model model;
    private final long[] all;
    private final long[] sources;

    private PathsTest(Context context, long seed) {
        this.context = context;
        random = new Random(seed);
        model = new Model(VERTICES, random);
        all = model.ids(0, 1);
        sources = randomIds(2);
    }

    static void run(Context context) throws IOException {
        for (int seed = 0; seed < 3; seed++) {
            PathsTest test = new PathsTest(context, seed);
            try (Graph graph = seed == 0 ? test.fromEdges()
                    : seed == 1 ? test.fromLists() : test.fromFile();
                    ShortestPaths paths = new ShortestPaths(graph)) {
                test.checkFacts(graph);
                test.checkFullSolve(graph, paths);
                test.checkLocalSolves(graph, paths);
                test.checkTables(graph);
                test.checkUpdates(paths);
            }
        }
        checkRaster(context);
        checkDefaults(context);
    }

    private long[] randomIds(int count) {
        return random.longs(count, 0, VERTICES).map(Model::id).toArray();
    }

    private Graph fromEdges() {
        Model.Edges own = model.edgesFrom(model.ids(context.rank(), context.ranks()));
        return Graph.fromEdges(context, own.from(), own.to(), own.weights(), Options.NONE);
    }

    private Graph fromLists() {
        long[] ids = model.ids(context.rank(), context.ranks());
        long[] offsets = new long[ids.length + 1];
        for (int i = 0; i < ids.length; i++) {
            offsets[i + 1] = offsets[i] + model.edgesFrom(ids[i]).to().length;
        }
        Model.Edges own = model.edgesFrom(ids);
        return Graph.fromLists(context, ids, offsets, own.to(), own.weights(), Options.NONE);
    }

    private Graph fromFile() throws IOException {
        Model.Edges edges = model.edgesFrom(all);
        Path file = Path.of("edges-" + context.ranks() + ".txt");
        if (context.rank() == 0) {
            Files.write(file, IntStream.range(0, edges.from().length)
                    .mapToObj(i -> edges.from()[i] + " " + edges.to()[i] + " " + edges.weights()[i])
                    .toList());
        }
        Context.open().close(); // The other ranks wait here until the file is written.
        return Graph.load(context, file.toString(), Options.NONE);
    }

    private void checkFacts(Graph graph) {
        Expect.equal(new long[] {VERTICES, model.edgesFrom(all).to().length, 0},
                new long[] {graph.vertices(), graph.edges(), graph.width()});
        Expect.that(graph.isDirected(), "the graph is directed");
    }

    private void checkFullSolve(Graph graph, ShortestPaths paths) {
        paths.solve(sources);
        paths.verify();
        long[] own = graph.localIds();
        Expect.equal(model.distances(sources, all), paths.distancesOf(all));
        Expect.equal(model.distances(sources, own), paths.distances());

        DoubleSummaryStatistics finite = Arrays.stream(model.distances(sources, all))
                .filter(Double::isFinite).summaryStatistics();
        Expect.that(finite.getCount() > 10 && finite.getCount() < VERTICES, "some are unreached");
        Expect.equal(new ShortestPaths.Summary(finite.getCount(), finite.getSum(), finite.getMax()),
                paths.summary());

        long[] parents = paths.parents();
        long[] origins = paths.origins();
        for (long target : all) {
            long[] path = paths.path(target);
            model.checkPath(sources, target, path);
            int at = Arrays.stream(own).boxed().toList().indexOf(target);
            if (at >= 0) {
                Expect.equal(path.length == 0 ? -1 : path[0], origins[at]);
                Expect.equal(path.length == 0 ? -1 : path[Math.max(path.length - 2, 0)],
                        parents[at]);
            }
        }
    }

    private void checkLocalSolves(Graph graph, ShortestPaths paths) {
        double cutoff = 9.5;
        paths.solveWithin(sources, cutoff);
        checkReachedWithin(graph, paths, cutoff);

        long target = Arrays.stream(all).filter(id -> distance(id) > 0 && distance(id) < 15)
                .findFirst().orElseThrow();
        paths.solveWithin(sources, Double.POSITIVE_INFINITY, target);
        checkReachedWithin(graph, paths, distance(target));
        model.checkPath(sources, target, paths.path(target));
    }

    private double distance(long id) {
        return model.distances(sources, id)[0];
    }

    private void checkReachedWithin(Graph graph, ShortestPaths paths, double radius) {
        long[] near = Arrays.stream(graph.localIds()).filter(id -> distance(id) <= radius)
                .sorted().toArray();
        ShortestPaths.Reached reached = paths.reached();
        Expect.equal(near, reached.ids());
        Expect.equal(model.distances(sources, near), reached.distances());
    }

    private void checkTables(Graph graph) {
        long[] from = randomIds(4);
        long[] to = randomIds(7);
        try (Distances distances = new Distances(graph, Options.of("paths"))) {
            double[][] table = distances.table(from, to);
            long[][] paths = distances.paths();
            Expect.equal(from.length * to.length, paths.length);
            for (int row = 0; row < from.length; row++) {
                long[] source = {from[row]};
                Expect.equal(model.distances(source, to), table[row]);
                for (int column = 0; column < to.length; column++) {
                    model.checkPath(source, to[column], paths[row * to.length + column]);
                }
            }
            Expect.equal(IntStream.range(0, from.length).mapToDouble(i -> table[i][i]).toArray(),
                    distances.pairs(from, Arrays.copyOf(to, from.length)));
        }
    }

    /** Each batch deletes, reweighs and inserts an edge. */
    private void checkUpdates(ShortestPaths paths) {
        paths.solve(sources);
        for (int batch = 0; batch < 5; batch++) {
            long[] from = random.longs(0, VERTICES).map(Model::id).distinct()
                    .filter(id -> model.edgesFrom(id).to().length > 0).limit(3).toArray();
            long[] to = {model.edgesFrom(from[0]).to()[0], model.edgesFrom(from[1]).to()[0],
                Model.id((Model.vertex(from[2]) + 1) % VERTICES)};
            double[] weights = {Model.NO_EDGE, random.nextInt(20), 0.25};
            for (int i = 0; i < from.length; i++) {
                model.setWeight(from[i], to[i], weights[i]);
            }
            paths.update(from, to, weights);
            Expect.equal(model.distances(sources, all), paths.distancesOf(all));
        }
    }

    private static void checkRaster(Context context) {
        double wall = Double.POSITIVE_INFINITY;
        double[] costs = {1, wall, 1, 1, 3, 1};
        try (Graph graph = Graph.fromRaster(context, 3, 2, costs, Options.NONE);
                ShortestPaths paths = new ShortestPaths(graph)) {
            Expect.equal(new long[] {3, 2}, new long[] {graph.width(), graph.height()});
            paths.solve(0);
            Expect.equal(new double[] {0, wall, 6, 1, 3, 5},
                    paths.distancesOf(LongStream.range(0, 6).toArray()));
        }
    }

    /** Lists need neither ids nor weights, and a rank may give none. */
    private static void checkDefaults(Context context) {
        long[] offsets = context.rank() == 0 ? new long[] {0, 1, 2, 2} : new long[] {0};
        long[] neighbours = context.rank() == 0 ? new long[] {1, 2} : new long[0];
        try (Graph graph = Graph.fromLists(context, null, offsets, neighbours, null,
                Options.of("undirected").and("partition", "block"));
                ShortestPaths paths = new ShortestPaths(graph)) {
            paths.solve(2);
            Expect.equal(new double[] {2, 1, 0}, paths.distancesOf(0, 1, 2));
            Expect.equal(new double[0], paths.distancesOf());
        }
    }
}
