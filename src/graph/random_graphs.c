/* Uniform random graphs, and the Kronecker graphs of the Graph500 benchmark.
 *
 * Both have 2^scale vertices, and draw each edge independently. A Kronecker edge follows R-MAT
 * (Chakrabarti, Zhan and Faloutsos, 2004): it descends `scale` levels into the adjacency matrix,
 * and at each picks a quadrant, which fixes one more bit of both ends. */
#include "graph/generate.h"

enum {
    LARGEST_SCALE = 42, /* Graph500's largest class. */
    LARGEST_EDGE_FACTOR = 1 << 16,
};

static random_graph job_for(const edge_source *source, pass_range items, edge *batch)
{
    random_graph graph = *(const random_graph *)source->state;
    graph.batch = batch;
    graph.begin = items.begin;
    return graph;
}

static void draw_kronecker(const edge_source *source, pass_range items, edge *batch)
{
    random_graph graph = job_for(source, items, batch);
    run_draw_kronecker_edge(source->memory.context, items, &graph);
}

static void draw_uniform(const edge_source *source, pass_range items, edge *batch)
{
    random_graph graph = job_for(source, items, batch);
    run_draw_uniform_edge(source->memory.context, items, &graph);
}

static void open_random_graph(const generator_spec *given, edge_source *source, bool kronecker)
{
    static const char *const KEYS[] = {"scale", "edgefactor", "seed", "weights", NULL};
    spec_check(given, KEYS, false,
               kronecker ? "kron:scale=20,edgefactor=16,weights=1-255,seed=1"
                         : "uniform:scale=20,edgefactor=16,weights=1-255,seed=1");
    random_graph graph = {0};
    graph.scale = (int)spec_integer(given, "scale", 0, LARGEST_SCALE, -1);
    source->vertices = INT64_C(1) << graph.scale;
    int64_t edges =
        source->vertices * spec_integer(given, "edgefactor", 0, LARGEST_EDGE_FACTOR, 16);
    graph.seed = read_seed(given);
    graph.weights = read_weight_rule(given);

    source->edges = (double)edges;
    source->weight_bytes = bytes_for_weight(&graph.weights);
    source->drawn.draw = kronecker ? draw_kronecker : draw_uniform;
    share_drawn_items(source, edges, 1);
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
