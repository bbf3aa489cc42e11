/* Replaying an edge source. The edges come a batch at a time, computed on the device or uploaded to
 * it. A pass turns them into arcs, and the shuffle takes each arc to the owner of its row. */
#include "graph/builder.h"

#include "comm/collective.h"
#include "comm/shuffle.h"

struct edge_sink {
    builder *build;
    bool counting; /* True during the first replay. */
    shuffle to_owners;
    edge_job batch;
    arrival_job arrived;
    int64_t capacity; /* Of the batch, in edges. */
    edge *emitted;    /* Host: [capacity] the next batch of a source that replays on the host. */
    int64_t emitted_count;
};

void share_drawn_items(edge_source *source, int64_t items, int64_t edges_per_item)
{
    const hlg_context *context = source->memory.context;
    source->drawn.begin = even_start(items, context->rank, context->ranks);
    source->drawn.end = even_start(items, context->rank + 1, context->ranks);
    source->drawn.edges_per_item = edges_per_item;
}

void report_replay(const edge_sink *sink, int64_t done, int64_t total)
{
    show_progress(sink->build->graph->context, "%s edges: %.0f%%",
                  sink->counting ? "counting" : "placing", 100.0 * (double)done / (double)total);
}

static void take_arcs(void *user, void *records, int64_t count)
{
    edge_sink *sink = user;
    sink->arrived.records = records;
    sink->arrived.count = count;
    (sink->counting ? run_count_arc : run_place_arc)(sink->build->graph->context, over_items(count),
                                                     &sink->arrived);
}

static void send_batch(edge_sink *sink, int64_t count)
{
    builder *build = sink->build;
    hlg_context *context = build->graph->context;
    if (sink->counting) {
        tally seen = run_list_arc_rows(context, over_items(count), &sink->batch);
        add_to_profile(&build->profile, &seen);
        build->loops += seen.sums[LOOPS_COUNTED];
        build->signed_hashes += (uint64_t)seen.sums[SIGNED_HASHES];
    } else {
        run_list_arcs(context, over_items(count), &sink->batch);
    }
    if (!failed(context))
        shuffle_send(&sink->to_owners, count << build->mirror);
}

static void send_emitted(edge_sink *sink)
{
    hlg_context *context = sink->build->graph->context;
    context->device->upload(context, (edge *)sink->batch.edges, sink->emitted,
                            (size_t)sink->emitted_count * sizeof(edge));
    context->device->wait(context);
    send_batch(sink, sink->emitted_count);
    sink->emitted_count = 0;
}

void emit_edge(edge_sink *sink, int64_t from, int64_t to, double weight)
{
    sink->emitted[sink->emitted_count++] = (edge){from, to, weight};
    if (sink->emitted_count == sink->capacity)
        send_emitted(sink);
}

static void draw_edges(edge_sink *sink)
{
    const edge_source *source = sink->build->source;
    const drawn_edges *drawn = &source->drawn;
    int64_t batch_items = sink->capacity / GREATER(drawn->edges_per_item, 1);
    for (int64_t begin = drawn->begin;
         begin < drawn->end && !sink->to_owners.stopped && !failed(source->memory.context);
         begin += batch_items) {
        pass_range items = {.begin = begin, .end = LESSER(begin + batch_items, drawn->end)};
        report_replay(sink, begin - drawn->begin, drawn->end - drawn->begin);
        drawn->draw(source, items, (edge *)sink->batch.edges);
        send_batch(sink, (items.end - items.begin) * drawn->edges_per_item);
    }
}

static int64_t batch_capacity(const builder *build, int record_words)
{
    const edge_source *source = build->source;
    const hlg_context *context = build->graph->context;
    double edges = source->edges / context->ranks;
    double graph_bytes = edges * (1 + build->mirror) * (double)(4 + source->weight_bytes);
    size_t edge_bytes =
        sizeof(edge) + (shuffle_bytes_per_record(context, record_words) << build->mirror);
    double most = (double)piece_items(context, graph_bytes, edge_bytes);
    /* The count of edges may be an estimate, so a small graph's one batch has room to spare. */
    return (int64_t)LESSER(most, 1.25 * edges + 64) + source->drawn.edges_per_item;
}

static hlg_status replay(builder *build, const int64_t *starts, int64_t *cursors, bool counting)
{
    hlg_context *context = build->graph->context;
    const edge_source *source = build->source;
    int record_words = counting ? 1 : sizeof(arc_record) / sizeof(int64_t);
    edge_sink sink = {
        .build = build,
        .counting = counting,
        .capacity = batch_capacity(build, record_words),
        .batch = {.vertices = source->vertices,
                  .mirror = build->mirror,
                  .reverse = build->choices.reverse,
                  .unweighted = build->choices.unweighted,
                  .hashed = build->choices.partition == PARTITION_HASH},
        .arrived = {.first = starts[context->rank],
                    .arcs = build->draft.rows.arcs,
                    .columns = build->draft.columns,
                    .weights = build->draft.rows.weights},
    };
    sink.arrived.cursors = cursors;
    TRY(shuffle_open(context, &sink.to_owners, starts, record_words,
                     sink.capacity << build->mirror));
    sink.to_owners.on_arrival = take_arcs;
    sink.to_owners.user = &sink;
    sink.batch.records = sink.to_owners.batch;

    pool *buffers = &sink.to_owners.memory;
    edge *batch = TAKE_DEVICE(buffers, edge, sink.capacity);
    sink.batch.edges = sink.emitted = batch;
    if (source->replay && !context->device->is_host)
        sink.emitted = pool_take_pinned(buffers, sink.capacity, sizeof(edge));
    if (sink.emitted && source->replay) {
        source->replay(source, &sink);
        send_emitted(&sink);
    } else if (sink.emitted) {
        draw_edges(&sink);
    }
    return shuffle_close(&sink.to_owners);
}

hlg_status count_edges(builder *build, const int64_t *starts, int64_t *degrees)
{
    return replay(build, starts, degrees, true);
}

hlg_status place_edges(builder *build, const int64_t *starts, int64_t *cursors)
{
    return replay(build, starts, cursors, false);
}
