/* Builds a partitioned graph from an edge source, which gives its edges twice:
 *
 * 1. The first replay counts each vertex's degree, and profiles the weights.
 * 2. The vertices are cut into ranges with equal shares of arcs plus vertices, unless the source
 *    brings parts that suit the ranks.
 * 3. The second replay sends each arc straight to its place in its owner's CSR row.
 * 4. The rows are sorted, parallel arcs are merged, and the columns become local indices.
 *
 * Arcs travel through a record exchange, whose buffers have a fixed size, and the builder holds no
 * list of edges. So for a generator or an HDF5 file the peak memory is the graph itself. */
#include "graph/source.h"

#include "comm/collective.h"
#include "graph/rows.h"
#include "layout/directory.h"

const input_footprint GRAPH_FOOTPRINT = {
    .kept = {.row = 8, .ghost = 8, .arc = 4, .weight = 1},
    .loading = {.row = 8, .ghost = 12, .line = 8},
    .numbering = {.row = 88, .ghost = 40},
};

/* A row's cursor is prefetched this many arcs ahead, and the slot that it points to
 * half as many. */
enum { PREFETCH_DISTANCE = 32 };

typedef struct arc_record {
    global_index column;
    double weight;
    int64_t row; /* Local to the receiver. */
} arc_record;

struct edge_sink {
    hlg_graph *graph;
    edge_source *source;
    build_choices choices;
    bool mirror;   /* Each edge makes two arcs. */
    bool counting; /* True during the first replay. */
    record_exchange exchange;
    const int64_t *starts; /* [ranks + 1] the rows that each rank receives in this replay. */
    int64_t *degrees;      /* The degrees of this rank's rows during the first replay. */
    global_columns columns;
    weight_profile profile;
    int64_t loops;
};

hlg_status check_vertex_count(hlg_context *context, const char *input, int64_t vertices)
{
    if (vertices == 0)
        return fail(context, HLG_BAD_INPUT, "%s: the graph has no vertices", input);
    if (vertices / context->ranks < NO_LOCAL_INDEX - 1)
        return HLG_OK;
    return fail(context, HLG_NO_MEMORY,
                "%s: %" PRId64 " vertices do not fit in the memory of %d rank(s); they take at "
                "least %" PRId64 " ranks",
                input, vertices, context->ranks, vertices / (NO_LOCAL_INDEX - 1) + 1);
}

void graph_report_size(const edge_source *source, const build_choices *choices)
{
    const grid_shape *grid = &source->lattice;
    bool mirror =
        source->sense == EDGES_DIRECTED ? choices->undirected : source->sense != EDGES_MIRRORED;
    bool in_order = grid->dimension > 0 && choices->partition != PARTITION_HASH;
    plan_expect(source->memory.context,
                (problem_size){
                    .kind = grid->vertices > 0 && grid->element == GRID_STENCIL ? INPUT_STENCIL
                                                                                : INPUT_GRAPH,
                    .vertices = (double)source->vertices,
                    .arcs = mirror ? 2 * source->edges : source->edges,
                    .weight_bytes = choices->unweighted ? 0 : (double)source->weight_bytes,
                    .cut_ghosts = in_order ? (double)grid_stride(grid, grid->dimension - 1) : 0,
                    .lines = source->spooled ? source->edges : 0,
                    .stores_ids = source->ids || choices->partition == PARTITION_HASH,
                });
}

static global_index position_of(const edge_sink *sink, int64_t vertex)
{
    return sink->choices.partition == PARTITION_HASH
               ? hashed_position(vertex, sink->source->vertices)
               : vertex;
}

ALWAYS_INLINE void post_arc(edge_sink *sink, bool counting, global_index row, global_index column,
                            double weight)
{
    int owner = range_holding(sink->starts, sink->graph->context->ranks, row);
    void *record = record_exchange_post(&sink->exchange, owner);
    if (counting)
        *(local_index *)record = (local_index)(row - sink->starts[owner]);
    else
        *(arc_record *)record = (arc_record){column, weight, row - sink->starts[owner]};
}

ALWAYS_INLINE void post_edge(edge_sink *sink, bool counting, int64_t from, int64_t to,
                             double weight)
{
    if (from == to) {
        sink->loops += counting;
        return;
    }
    weight = sink->choices.unweighted ? 1 : weight + 0.0; /* The sum turns -0 into 0. */
    if (counting)
        profile_weight(&sink->profile, weight);
    global_index tail = position_of(sink, sink->choices.reverse ? to : from);
    global_index head = position_of(sink, sink->choices.reverse ? from : to);
    post_arc(sink, counting, tail, head, weight);
    if (sink->mirror)
        post_arc(sink, counting, head, tail, weight);
}

void emit_edge(edge_sink *sink, int64_t from, int64_t to, double weight)
{
    if (sink->counting)
        post_edge(sink, true, from, to, weight);
    else
        post_edge(sink, false, from, to, weight);
}

void report_replay(const edge_sink *sink, int64_t done, int64_t total)
{
    show_progress(sink->graph->context, "%s edges: %.0f%%", sink->counting ? "counting" : "placing",
                  100.0 * (double)done / (double)total);
}

static void count_arcs(void *user, void *records, int64_t count)
{
    int64_t *degrees = ((edge_sink *)user)->degrees;
    const local_index *rows = records;
    for (int64_t i = 0; i < count; i++)
        degrees[rows[i]]++;
}

static void place_arcs(void *user, void *records, int64_t count)
{
    const edge_sink *sink = user;
    csr local = sink->graph->local;
    int64_t *cursors = local.offsets + 1;
    size_t weight_stride = weight_bytes(local.weights.kind);
    const arc_record *arcs = records;
    for (int64_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count && sink->columns.narrow) {
            __builtin_prefetch(&cursors[arcs[i + PREFETCH_DISTANCE].row]);
            int64_t soon = cursors[arcs[i + PREFETCH_DISTANCE / 2].row];
            __builtin_prefetch(&sink->columns.narrow[soon], 1);
            if (weight_stride > 0)
                __builtin_prefetch((char *)local.weights.values + (size_t)soon * weight_stride, 1);
        }
        int64_t at = cursors[arcs[i].row]++;
        if (at >= local.arcs) {
            fail(sink->graph->context, HLG_FAILED, "the input changed while it was being read");
            return;
        }
        set_column(sink->columns, at, arcs[i].column);
        set_weight(local.weights, at, arcs[i].weight);
    }
}

static hlg_status replay(edge_sink *sink, const int64_t *starts, bool counting)
{
    sink->starts = starts;
    sink->counting = counting;
    TRY(record_exchange_open(sink->graph->context, &sink->exchange,
                             counting ? sizeof(local_index) : sizeof(arc_record),
                             counting ? count_arcs : place_arcs, sink));
    sink->source->replay(sink->source, sink);
    return record_exchange_close(&sink->exchange);
}

/* Collective. Chooses the ranks' ranges from the degrees, which were counted in the ranges
 * counted[ranks + 1], and sets the row cursors. */
static hlg_status cut_rows(edge_sink *sink, const int64_t *counted)
{
    hlg_graph *graph = sink->graph;
    hlg_context *context = graph->context;
    int64_t counted_rows = counted[context->rank + 1] - counted[context->rank];
    /* Prefix sums, in place. The word before the degrees is 0. */
    int64_t *running = sink->degrees - 1;
    for (int64_t row = 0; row < counted_rows; row++)
        running[row + 1] += running[row];
    if (!starts_from_parts(graph->layout.parts, context->ranks, graph->layout.starts))
        balanced_starts(context, counted_rows, running, context->ranks, graph->layout.starts);
    for (int64_t row = counted_rows; row > 0; row--)
        running[row] -= running[row - 1];

    csr *local = &graph->local;
    graph->layout.first = graph->layout.starts[context->rank];
    local->rows = graph->layout.starts[context->rank + 1] - graph->layout.first;
    local->offsets = TAKE_ZEROED(&graph->memory, int64_t, local->rows + 1);
    TRY(agree(context));
    TRY(shift_words(context, counted, sink->degrees, graph->layout.starts, local->offsets + 1));
    start_cursors(local);
    return HLG_OK;
}

static hlg_status count_rows(edge_sink *sink, pool *scratch)
{
    hlg_graph *graph = sink->graph;
    hlg_context *context = graph->context;
    graph->layout.starts = TAKE(&graph->memory, int64_t, context->ranks + 1);
    int64_t *even = TAKE(scratch, int64_t, context->ranks + 1);
    TRY(agree(context));
    even_starts(graph->vertices, context->ranks, even);
    const int64_t *counted = sink->source->row_starts ? sink->source->row_starts : even;

    int64_t *degrees =
        TAKE_ZEROED(scratch, int64_t, counted[context->rank + 1] - counted[context->rank] + 1);
    TRY(agree(context));
    sink->degrees = degrees + 1;
    TRY(replay(sink, counted, true));
    graph->weight_profile = merge_profiles(context, sink->profile);
    graph->self_loops = sum_over_ranks(context, sink->loops);

    phase outer = enter_phase(context, PHASE_PARTITION);
    hlg_status status = cut_rows(sink, counted);
    enter_phase(context, outer);
    return status;
}

static hlg_status fill_rows(edge_sink *sink)
{
    hlg_graph *graph = sink->graph;
    csr *local = &graph->local;
    hlg_context *context = graph->context;
    if (sink->choices.planned) {
        context->plan->size.arcs = (double)sum_over_ranks(context, local->arcs);
        context->plan->size.weight_bytes =
            (double)weight_bytes(kind_of_weights(&graph->weight_profile));
        plan_require_room_to_load(context, 1);
    }
    sink->columns = take_global_columns(graph);
    local->weights = take_weights(&graph->memory, &graph->weight_profile, local->arcs);
    return replay(sink, graph->layout.starts, false);
}

/* Sends each id to the owner of its vertex, unless the ids just count up. */
static hlg_status place_ids(const edge_sink *sink, pool *scratch)
{
    hlg_graph *graph = sink->graph;
    hlg_context *context = graph->context;
    const edge_source *source = sink->source;
    if (!source->ids && graph->layout.partition != PARTITION_HASH) {
        graph->smallest_id = source->first_id;
        return HLG_OK;
    }
    const int64_t *held = source->ids ? source->id_starts : graph->layout.starts;
    int64_t first = held[context->rank];
    int64_t count = held[context->rank + 1] - first;
    graph->layout.ids = TAKE(&graph->memory, int64_t, graph->local.rows);
    int64_t *ids = TAKE(scratch, int64_t, count);
    global_index *positions = TAKE(scratch, global_index, count);
    TRY(agree(context));
    for (int64_t i = 0; i < count; i++) {
        ids[i] = source->ids ? source->ids[i] : source->first_id + first + i;
        positions[i] = position_of(sink, first + i);
    }
    return store_words(context, graph->layout.starts, graph->layout.ids, positions, count, ids);
}

/* Collective. Finds the range and order of the ids, and drops them if they just count up. */
static void summarize_ids(hlg_graph *graph)
{
    hlg_context *context = graph->context;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (local_index vertex = 0; vertex < graph->local.rows; vertex++) {
        least = LESSER(least, graph_id(graph, vertex));
        most = GREATER(most, graph_id(graph, vertex));
    }
    graph->smallest_id = min_over_ranks(context, least);
    graph->largest_id = max_over_ranks(context, most);
    graph->in_id_order =
        !graph->layout.ids || ids_rise(context, graph->layout.ids, graph->local.rows);
    uint64_t span = (uint64_t)graph->largest_id - (uint64_t)graph->smallest_id;
    if (graph->in_id_order && span == (uint64_t)graph->vertices - 1) {
        pool_drop(&graph->memory, graph->layout.ids);
        graph->layout.ids = NULL;
    }
}

static void summarize_rows(hlg_graph *graph, int64_t merged_arcs)
{
    hlg_context *context = graph->context;
    const csr *local = &graph->local;
    int arcs_per_edge = graph->directed ? 1 : 2;
    int64_t max_degree = 0;
    for (int64_t row = 0; row < local->rows; row++)
        max_degree = GREATER(max_degree, local->offsets[row + 1] - local->offsets[row]);
    graph->max_degree = max_over_ranks(context, max_degree);
    graph->edges = sum_over_ranks(context, local->arcs) / arcs_per_edge;
    graph->parallel_edges = sum_over_ranks(context, merged_arcs) / arcs_per_edge;
}

static hlg_status build(edge_sink *sink, pool *scratch)
{
    hlg_graph *graph = sink->graph;
    hlg_context *context = graph->context;
    TRY(count_rows(sink, scratch));
    pool_close(scratch);
    TRY(place_ids(sink, scratch));
    pool_close(scratch);
    summarize_ids(graph);
    TRY(fill_rows(sink));
    pool_close(&sink->source->memory);

    show_progress(context, "sorting rows");
    summarize_rows(graph, merge_parallel_arcs(graph, sink->columns));
    if (sink->source->sense == EDGES_LISTED_TWICE)
        graph->parallel_edges = GREATER(graph->parallel_edges - graph->edges, 0);

    phase outer = enter_phase(context, PHASE_PARTITION);
    hlg_status status = localize_columns(graph, sink->columns);
    enter_phase(context, outer);
    return status;
}

hlg_status graph_build(edge_source *source, const build_choices *choices, hlg_graph **result)
{
    hlg_context *context = source->memory.context;
    hlg_graph *graph = take_handle(context, sizeof *graph);
    if (graph) {
        *graph = (hlg_graph){
            .context = context,
            .memory = pool_open(context),
            .vertices = source->vertices,
            .directed = source->sense == EDGES_DIRECTED && !choices->undirected,
            .layout = layout_open(context),
            .lattice = source->lattice,
        };
        graph->layout.partition = choices->partition;
        if (choices->partition == PARTITION_STORED)
            graph->layout.parts = copy_parts(&graph->memory, source->parts);
        if (choices->partition == PARTITION_STORED && source->parts.count == 0)
            graph->layout.partition = PARTITION_BLOCK;
        edge_sink sink = {.graph = graph, .source = source, .choices = *choices};
        sink.mirror = !graph->directed && source->sense != EDGES_MIRRORED;
        graph->reversed = sink.choices.reverse &= graph->directed;
        graph->unweighted = choices->unweighted;
        pool scratch = pool_open(context);
        build(&sink, &scratch);
        pool_close(&scratch);
        graph_assert_valid(graph);
    }
    if (failed(context))
        hlg_graph_destroy(graph);
    *result = failed(context) ? NULL : graph;
    return context->status;
}
