/* Uniform random graphs, and the Kronecker graphs of the Graph500 benchmark.
 *
 * Both have 2^scale vertices, and draw each edge independently. A Kronecker edge follows R-MAT
 * (Chakrabarti, Zhan and Faloutsos, 2004): it descends `scale` levels into the adjacency matrix,
 * and at each picks a quadrant, which fixes one more bit of both ends. */
#include "graph/generate.h"

#include "comm/collective.h"
#include "core/device.h"

enum {
    LARGEST_SCALE = 42, /* Graph500's largest class. */
    LARGEST_EDGE_FACTOR = 1 << 16,
    BATCH_EDGES = 1 << 14, /* All threads draw a batch, and one emits it. It fits the L2 cache. */
    LEVELS_PER_DRAW = 4,   /* Each level uses 16 bits of a 64-bit random number. */
};

typedef struct random_graph {
    bool kronecker;
    int scale;
    int64_t edges;
    uint64_t seed;
    weight_rule weights;
    uint64_t *from, *to; /* [BATCH_EDGES] */
} random_graph;

/* Each level picks a quadrant of the adjacency matrix with probabilities 0.57, 0.19, 0.19, 0.05. */
static void draw_kronecker_edge(const random_graph *graph, int64_t edge, uint64_t *from,
                                uint64_t *to)
{
    const unsigned past_a = 65536 * 57 / 100;
    const unsigned past_b = 65536 * 76 / 100;
    const unsigned past_c = 65536 * 95 / 100;
    int draws = (int)divide_up(graph->scale, LEVELS_PER_DRAW);
    uint64_t row = 0;
    uint64_t column = 0;
    for (int d = 0; d < draws; d++) {
        uint64_t bits = draw(graph->seed, (uint64_t)edge * (uint64_t)draws + (uint64_t)d);
        for (int level = 0; level < LEVELS_PER_DRAW; level++, bits >>= 16) {
            unsigned pick = bits & 0xffff;
            row = 2 * row + (pick >= past_b);
            column = 2 * column + ((pick >= past_a) ^ (pick >= past_b) ^ (pick >= past_c));
        }
    }
    /* Scrambling hides the recursion's locality. Vertex 0 stays the largest hub. */
    int surplus = draws * LEVELS_PER_DRAW - graph->scale;
    *from = scramble(row >> surplus, graph->scale, draw(graph->seed, UINT64_MAX - 1));
    *to = scramble(column >> surplus, graph->scale, draw(graph->seed, UINT64_MAX - 1));
}

static void draw_batch(const hlg_context *context, const random_graph *graph, int64_t first,
                       int64_t count)
{
    uint64_t mask = (UINT64_C(1) << graph->scale) - 1;
#pragma omp parallel for num_threads(threads_for(context, count))
    for (int64_t i = 0; i < count; i++) {
        if (graph->kronecker) {
            draw_kronecker_edge(graph, first + i, &graph->from[i], &graph->to[i]);
        } else {
            graph->from[i] = draw(graph->seed, 2 * (uint64_t)(first + i)) & mask;
            graph->to[i] = draw(graph->seed, 2 * (uint64_t)(first + i) + 1) & mask;
        }
    }
}

static void replay(const edge_source *source, edge_sink *sink)
{
    const hlg_context *context = source->memory.context;
    const random_graph *graph = source->state;
    int64_t begin = even_start(graph->edges, context->rank, context->ranks);
    int64_t end = even_start(graph->edges, context->rank + 1, context->ranks);
    for (int64_t first = begin; first < end && !failed(context); first += BATCH_EDGES) {
        int64_t count = LESSER(end - first, BATCH_EDGES);
        report_replay(sink, first - begin, end - begin);
        draw_batch(context, graph, first, count);
        for (int64_t i = 0; i < count; i++)
            emit_edge(sink, (int64_t)graph->from[i], (int64_t)graph->to[i],
                      draw_weight(&graph->weights, first + i));
    }
}

static void open_random_graph(const generator_spec *given, edge_source *source, bool kronecker)
{
    static const char *const KEYS[] = {"scale", "edgefactor", "seed", "weights", NULL};
    spec_check(given, KEYS, false,
               kronecker ? "kron:scale=20,edgefactor=16,weights=1-255,seed=1"
                         : "uniform:scale=20,edgefactor=16,weights=1-255,seed=1");
    random_graph graph = {.kronecker = kronecker};
    graph.scale = (int)spec_integer(given, "scale", 0, LARGEST_SCALE, -1);
    source->vertices = INT64_C(1) << graph.scale;
    graph.edges = source->vertices * spec_integer(given, "edgefactor", 0, LARGEST_EDGE_FACTOR, 16);
    graph.seed = read_seed(given);
    graph.weights = read_weight_rule(given);
    graph.from = TAKE(&source->memory, uint64_t, BATCH_EDGES);
    graph.to = TAKE(&source->memory, uint64_t, BATCH_EDGES);

    source->edges = (double)graph.edges;
    source->weight_bytes = bytes_for_weight(&graph.weights);
    source->replay = replay;
    source->state = TAKE(&source->memory, random_graph, 1);
    if (source->state)
        *(random_graph *)source->state = graph;
}

void kronecker_open(const generator_spec *given, edge_source *source)
{
    open_random_graph(given, source, true);
}

void uniform_open(const generator_spec *given, edge_source *source)
{
    open_random_graph(given, source, false);
}
