/* Builds a partitioned graph on the device, from an edge source that gives its edges twice:
 *
 * 1. The first replay counts each vertex's degree, and profiles the weights (replay.c).
 * 2. The vertices are cut into ranges with equal shares of arcs plus vertices, unless the source
 *    brings parts that suit the ranks.
 * 3. The second replay sends each arc straight to its place in its owner's CSR row.
 * 4. The rows are sorted, parallel arcs are merged, and the columns become local indices (rows.c).
 *
 * A file that already holds such rows skips all but the last half of step 4 (stored_rows.c).
 *
 * Arcs travel in batches of bounded size, and the builder holds no list of edges. So for a
 * generator or an HDF5 file the peak memory is little more than the graph itself. If a GPU has no
 * room for that, the same steps run on the host, since a solver may need only part of the graph. */
#include "graph/builder.h"

#include "comm/collective.h"
#include "comm/host_work.h"
#include "graph/row_math.h"
#include "layout/directory.h"

const input_footprint GRAPH_FOOTPRINT = {
    .kept = {.row = 8, .ghost = 8, .arc = 4, .weight = 1},
    .loading = {.row = 8, .ghost = 12, .line = 8},
    .numbering = {.row = 88, .ghost = 40},
    .may_stay_on_device = true,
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
    double arcs = mirror ? 2 * source->edges : source->edges;
    plan_expect(
        source->memory.context,
        (problem_size){
            .kind =
                grid->vertices > 0 && grid->element == GRID_STENCIL ? INPUT_STENCIL : INPUT_GRAPH,
            .vertices = (double)source->vertices,
            .arcs = arcs,
            .weight_bytes = choices->unweighted ? 0 : (double)source->weight_bytes,
            .cut_ghosts = in_order ? (double)grid_stride(grid, grid->dimension - 1) : 0,
            .lines = source->spooled ? source->edges : 0,
            .name_bytes = source->names ? (double)source->names->text_bytes : source->name_bytes,
            .stores_ids = source->ids || choices->partition == PARTITION_HASH,
            .suits_cold_arcs = suits_cold_arcs(grid, arcs / (double)source->vertices),
        });
}

/* Collective. Chooses the ranks' ranges from the degrees, which were counted in the ranges
 * counted[ranks + 1]. */
static hlg_status cut_rows(hlg_graph *graph, const int64_t *counted, const int64_t *degrees)
{
    hlg_context *context = graph->context;
    int64_t rows = counted[context->rank + 1] - counted[context->rank];
    if (starts_from_parts(graph->layout.parts, context->ranks, graph->layout.starts))
        return HLG_OK;
    pool scratch = pool_open(context);
    int64_t *offsets = TAKE_DEVICE(&scratch, int64_t, rows + 1);
    context->device->copy(context, offsets, degrees, (size_t)rows * sizeof *degrees);
    counts_to_offsets(context, offsets, rows);
    if (agree(context) == HLG_OK)
        balanced_starts(context, rows, offsets, context->device, context->ranks,
                        graph->layout.starts);
    pool_close(&scratch);
    return agree(context);
}

/* Collective. Sets the graph's ranges, and puts each row's degree into offsets[row + 1] of the
 * draft. Those have one more word than usual, for the sum of the degrees. */
static hlg_status count_rows(builder *build, pool *scratch)
{
    hlg_graph *graph = build->graph;
    hlg_context *context = graph->context;
    int64_t *starts = graph->layout.starts;
    csr *rows = &build->draft.rows;
    even_starts(graph->vertices, context->ranks, starts);
    if (context->ranks == 1) {
        rows->rows = graph->vertices;
        rows->offsets = TAKE_DEVICE_ZEROED(&graph->memory, int64_t, rows->rows + 2);
        return rows->offsets ? count_edges(build, starts, rows->offsets + 1) : context->status;
    }
    int64_t *counted = TAKE(scratch, int64_t, context->ranks + 1);
    TRY(agree(context));
    memcpy(counted, build->source->row_starts ? build->source->row_starts : starts,
           ((size_t)context->ranks + 1) * sizeof *starts);
    int64_t *degrees =
        TAKE_DEVICE_ZEROED(scratch, int64_t, counted[context->rank + 1] - counted[context->rank]);
    TRY(count_edges(build, counted, degrees));

    phase outer = enter_phase(context, PHASE_PARTITION);
    cut_rows(graph, counted, degrees);
    enter_phase(context, outer);
    TRY(context->status);
    graph->layout.first = starts[context->rank];
    rows->rows = starts[context->rank + 1] - graph->layout.first;
    rows->offsets = TAKE_DEVICE_ZEROED(&graph->memory, int64_t, rows->rows + 2);
    TRY(agree(context));
    return shift_words(context, counted, degrees, starts, rows->offsets + 1);
}

/* Collective. Combines what the ranks have seen of the edges. */
static hlg_status summarize_edges(const builder *build)
{
    hlg_graph *graph = build->graph;
    hlg_context *context = graph->context;
    const edge_source *source = build->source;
    graph->weight_profile = merge_profiles(context, build->profile);
    graph->self_loops = sum_over_ranks(context, build->loops);
    if (source->sense == EDGES_MIRRORED && source->refuse_unmirrored &&
        hash_over_ranks(context, build->signed_hashes) != 0)
        source->refuse_unmirrored(source);
    if (build->choices.planned)
        context->plan->size.weight_bytes =
            (double)weight_bytes(kind_of_weights(&graph->weight_profile));
    return context->status;
}

/* Collective. While the rows fill, offsets[row + 1] is the row's cursor. It ends as the next row's
 * start. */
static hlg_status fill_rows(builder *build)
{
    hlg_graph *graph = build->graph;
    hlg_context *context = graph->context;
    csr *rows = &build->draft.rows;
    rows->arcs = counts_to_offsets(context, rows->offsets + 1, rows->rows);
    if (build->choices.planned) {
        context->plan->size.arcs = (double)sum_over_ranks(context, rows->arcs);
        plan_require_room_to_load(context, 1);
    }
    take_draft_arcs(graph, &build->draft, kind_of_weights(&graph->weight_profile));
    TRY(place_edges(build, graph->layout.starts, rows->offsets + 1));
    if (download_word(context, rows->offsets + rows->rows) != rows->arcs)
        fail(context, HLG_FAILED, "the input changed while it was being read");
    return agree(context);
}

/* Sends each id to the owner of its vertex, unless the ids just count up. */
static hlg_status place_ids(const builder *build, pool *scratch)
{
    hlg_graph *graph = build->graph;
    hlg_context *context = graph->context;
    const edge_source *source = build->source;
    graph->local.rows = build->draft.rows.rows;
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
        positions[i] = graph->layout.partition == PARTITION_HASH
                           ? hashed_position(first + i, graph->vertices)
                           : first + i;
    }
    return store_words(context, graph->layout.starts, graph->layout.ids, positions, count, ids);
}

/* Collective. Finds the range and order of the ids, and drops them if they just count up. */
static void summarize_ids(hlg_graph *graph)
{
    hlg_context *context = graph->context;
    if (!graph->layout.ids) {
        graph->largest_id = graph->smallest_id + (graph->vertices - 1);
        graph->in_id_order = true;
        return;
    }
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (local_index vertex = 0; vertex < graph->local.rows; vertex++) {
        least = LESSER(least, graph_id(graph, vertex));
        most = GREATER(most, graph_id(graph, vertex));
    }
    graph->smallest_id = min_over_ranks(context, least);
    graph->largest_id = max_over_ranks(context, most);
    graph->in_id_order = ids_rise(context, graph->layout.ids, graph->local.rows);
    uint64_t span = (uint64_t)graph->largest_id - (uint64_t)graph->smallest_id;
    if (graph->in_id_order && span == (uint64_t)graph->vertices - 1) {
        pool_drop(&graph->memory, graph->layout.ids);
        graph->layout.ids = NULL;
    }
}

static void summarize_rows(hlg_graph *graph, const csr *rows, int64_t merged_arcs)
{
    hlg_context *context = graph->context;
    int arcs_per_edge = graph->directed ? 1 : 2;
    tally degrees = run_tally_degree(context, over_items(rows->rows), &(row_job){.graph = *rows});
    double squares = (double)degrees.sums[0];
    real_sums_over_ranks(context, &squares, 1);
    int64_t arcs = sum_over_ranks(context, rows->arcs);
    graph->typical_degree = arcs > 0 ? squares / (double)arcs : 1;
    graph->max_degree = max_over_ranks(context, GREATER(-degrees.minima[0], 0));
    graph->edges = arcs / arcs_per_edge;
    graph->parallel_edges = sum_over_ranks(context, merged_arcs) / arcs_per_edge;
}

static hlg_status take_steps(builder *build, pool *scratch)
{
    hlg_graph *graph = build->graph;
    hlg_context *context = graph->context;
    edge_source *source = build->source;
    bool adopted;
    graph->layout.starts = TAKE(&graph->memory, int64_t, context->ranks + 1);
    if (source->drawn.prepare)
        source->drawn.prepare(source);
    TRY(agree(context));
    TRY(adopt_stored_rows(build, &adopted));
    if (!adopted)
        TRY(count_rows(build, scratch));
    pool_close(scratch);
    TRY(summarize_edges(build));
    TRY(place_ids(build, scratch));
    pool_close(scratch);
    summarize_ids(graph);
    if (!adopted)
        TRY(fill_rows(build));
    pool_close(&source->memory);

    show_progress(context, "sorting rows");
    summarize_rows(graph, &build->draft.rows,
                   adopted ? 0 : merge_parallel_arcs(graph, &build->draft));
    if (source->sense == EDGES_LISTED_TWICE)
        graph->parallel_edges = GREATER(graph->parallel_edges - graph->edges, 0);

    phase outer = enter_phase(context, PHASE_PARTITION);
    finish_rows(graph, &build->draft);
    enter_phase(context, outer);
    graph_assert_valid(graph);
    return context->status;
}

/* Collective. Whether every GPU has room for its share, with a margin for an uneven one and for
 * the pieces of the work. */
static bool fits_the_gpus(const builder *build)
{
    const edge_source *source = build->source;
    hlg_context *context = build->graph->context;
    double vertices = (double)source->vertices;
    double arcs = source->edges * (1 + build->mirror) / context->ranks;
    double arc_bytes = (source->vertices <= context->tuning.narrow_vertices ? 4 : 12) +
                       (build->choices.unweighted ? 0 : (double)source->weight_bytes);
    double ghosts =
        source->lattice.dimension > 0 ? 0 : LESSER(arcs, vertices - vertices / context->ranks);
    double bytes = 16 * vertices / context->ranks + arc_bytes * arcs + 24 * ghosts;
    double buffers = 4 * (double)context->tuning.piece_bytes;
    return min_over_ranks(context, 1.25 * bytes + buffers <= (double)device_memory_left(context));
}

static hlg_status build_where_it_fits(builder *build)
{
    hlg_context *context = build->graph->context;
    const hlg_graph *model = build->source->model;
    bool on_host = context->device->is_host || !fits_the_gpus(build);
    if (model)
        TRY(on_host ? graph_need_host_rows(model) : graph_need_device_rows(model));
    pool scratch = pool_open(context);
    work_place before = begin_host_work(context, on_host);
    hlg_status status = take_steps(build, &scratch);
    end_host_work(context, before);
    pool_close(&scratch);
    return status;
}

hlg_status graph_build(edge_source *source, const build_choices *choices, hlg_graph **result)
{
    hlg_context *context = source->memory.context;
    hlg_graph *graph = take_handle(context, sizeof *graph);
    if (graph) {
        *graph = (hlg_graph){
            .names = dictionary_share(source->names),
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
        builder build = {.graph = graph, .source = source, .choices = *choices};
        build.mirror = !graph->directed && source->sense != EDGES_MIRRORED;
        graph->reversed = build.choices.reverse &= graph->directed;
        graph->unweighted = choices->unweighted;
        build_where_it_fits(&build);
    }
    if (failed(context))
        hlg_graph_destroy(graph);
    *result = failed(context) ? NULL : graph;
    return context->status;
}
