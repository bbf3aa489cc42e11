/* The direct load of a stored graph. A file in canonical form already holds the rows that the
 * builder would make, so each rank reads its slab straight into place, and one pass checks it. At
 * the least irregularity the rows are dropped, and the builder takes the general way, which merges
 * what is only untidy and names what is wrong. */
#include "graph/builder.h"

#include <math.h>

#include "comm/collective.h"

typedef struct slab_reader {
    builder *build;
    stored_job job;
    weight_profile profile;
    bool checks_pieces; /* The CPU checks each piece as it comes, and not all at the end. */
    int64_t irregular_arcs;
    int64_t piece_arcs;
    void *host_columns, *host_weights; /* [piece_arcs] */
} slab_reader;

static bool suits(const builder *build)
{
    const edge_source *source = build->source;
    partition_method method = build->choices.partition;
    return source->stored.read && !build->mirror && !build->choices.reverse &&
           (method == PARTITION_STORED || (method == PARTITION_BLOCK && source->parts.count == 0));
}

/* Gives the weights a type that holds those of the profile. `done` arcs have been stored. */
static void widen_weights(slab_reader *reader, const weight_profile *profile, int64_t done)
{
    hlg_graph *graph = reader->build->graph;
    weight_array narrow = reader->job.weights;
    if (kind_of_weights(profile) <= narrow.kind)
        return;
    reader->job.weights = take_device_weights(&graph->memory, kind_of_weights(profile),
                                              reader->build->draft.rows.arcs);
    run_store_weight(graph->context, over_items(done),
                     &(stored_job){.weights = reader->job.weights, .read_weights = narrow});
    pool_drop(&graph->memory, narrow.values);
}

static void note_checked_arcs(slab_reader *reader, const tally *seen)
{
    reader->build->signed_hashes += (uint64_t)seen->sums[SIGNED_HASHES];
    reader->irregular_arcs += seen->sums[IRREGULAR_ARCS];
}

/* Stores the weights that have been read. Returns whether they are finite and not negative. */
static bool store_weights(slab_reader *reader, int64_t count)
{
    hlg_context *context = reader->build->graph->context;
    stored_job *job = &reader->job;
    size_t bytes = weight_bytes(job->read_weights.kind);
    context->device->upload(context, job->read_weights.values, reader->host_weights,
                            (size_t)count * bytes);
    tally seen = reader->checks_pieces ? cpu_check_stored_piece(context, job, count)
                                       : run_profile_read_weight(context, over_items(count), job);
    note_checked_arcs(reader, &seen);
    add_to_profile(&reader->profile, &seen);
    if (failed(context) || bits_of(reader->profile.least) < 0 || !(reader->profile.most < INFINITY))
        return false;
    widen_weights(reader, &reader->profile, job->begin);
    if (job->weights.kind != job->read_weights.kind || job->weights.kind == WEIGHT_F64)
        run_store_weight(context, over_items(count), job);
    else if (job->weights.values)
        context->device->copy(context, (char *)job->weights.values + (size_t)job->begin * bytes,
                              job->read_weights.values, (size_t)count * bytes);
    return true;
}

/* Reads `count` arcs from job.begin on. Returns whether their weights are valid. */
static bool read_piece(slab_reader *reader, int64_t count)
{
    const edge_source *source = reader->build->source;
    hlg_context *context = source->memory.context;
    const stored_job *job = &reader->job;
    bool in_place = !source->stored.wide_columns && job->columns.narrow;
    void *columns = in_place                   ? job->columns.narrow + job->begin
                    : job->read_columns.narrow ? (void *)job->read_columns.narrow
                                               : (void *)job->read_columns.wide;
    void *host_columns = context->device->is_host ? columns : reader->host_columns;
    source->stored.read(source, job->first_arc + job->begin, count, host_columns,
                        reader->host_weights);
    context->device->upload(context, columns, host_columns,
                            (size_t)count * (source->stored.wide_columns ? 8 : 4));
    if (!in_place)
        run_store_column(context, over_items(count), job);
    bool valid =
        !(job->read_weights.values || reader->checks_pieces) || store_weights(reader, count);
    context->device->wait(context);
    return valid;
}

static void take_buffers(slab_reader *reader, pool *scratch)
{
    const stored_rows *stored = &reader->build->source->stored;
    hlg_context *context = scratch->context;
    stored_job *job = &reader->job;
    int64_t arcs = reader->build->draft.rows.arcs;
    size_t column_bytes = stored->wide_columns ? 8 : 4;
    size_t arc_bytes = column_bytes + weight_bytes(stored->weights);
    /* Pinning memory is slow, so the pieces stay small however large the graph is. */
    int64_t count = reader->piece_arcs = LESSER(piece_items(context, 0, arc_bytes), arcs);
    if (stored->wide_columns)
        job->read_columns.wide = TAKE_DEVICE(scratch, global_index, count);
    else if (job->columns.wide)
        job->read_columns.narrow = TAKE_DEVICE(scratch, local_index, count);
    job->read_weights = take_device_weights(scratch, stored->weights, count);
    reader->host_weights = job->read_weights.values;
    if (context->device->is_host)
        return;
    reader->host_columns = pool_take_pinned(scratch, count, column_bytes);
    reader->host_weights = pool_take_pinned(scratch, count, weight_bytes(stored->weights));
}

/* Reads and checks this rank's slab. Returns whether it is canonical. */
static bool read_slab(slab_reader *reader, pool *scratch)
{
    builder *build = reader->build;
    hlg_context *context = scratch->context;
    stored_job *job = &reader->job;
    csr *rows = &build->draft.rows;
    job->offsets = rows->offsets = TAKE_DEVICE(&build->graph->memory, int64_t, rows->rows + 1);
    take_draft_arcs(build->graph, &build->draft, WEIGHT_UNIT);
    job->columns = build->draft.columns;
    job->rows = rows->rows;
    take_buffers(reader, scratch);
    reader->checks_pieces =
        context->device->is_host && job->columns.narrow && job->read_weights.kind != WEIGHT_F64;
    context->device->upload(context, rows->offsets, build->source->stored.offsets,
                            ((size_t)rows->rows + 1) * sizeof *rows->offsets);
    run_rebase_offset(context, over_items(job->first_arc > 0 ? rows->rows + 1 : 0), job);
    for (; job->begin < rows->arcs && !failed(context); job->begin += reader->piece_arcs) {
        show_progress(context, "reading rows: %.0f%%",
                      100.0 * (double)job->begin / (double)rows->arcs);
        stop_if_due(context);
        if (!read_piece(reader, LESSER(rows->arcs - job->begin, reader->piece_arcs)))
            return false;
    }
    if (!job->read_weights.values && rows->arcs > 0)
        reader->profile = (weight_profile){
            1, 1, (double)bits_of(1) * (double)rows->arcs, rows->arcs, rows->arcs, false};
    if (!reader->checks_pieces) {
        tally seen = run_check_stored_arc(context, over_arcs(rows), job);
        note_checked_arcs(reader, &seen);
    }
    return reader->irregular_arcs == 0;
}

hlg_status adopt_stored_rows(builder *build, bool *adopted)
{
    hlg_graph *graph = build->graph;
    hlg_context *context = graph->context;
    const edge_source *source = build->source;
    *adopted = false;
    if (!suits(build))
        return HLG_OK;
    csr *rows = &build->draft.rows;
    global_index first = source->row_starts[context->rank];
    rows->rows = source->row_starts[context->rank + 1] - first;
    rows->arcs = source->stored.offsets[rows->rows] - source->stored.offsets[0];
    slab_reader reader = {.build = build,
                          .job = {.first = first,
                                  .vertices = graph->vertices,
                                  .first_arc = source->stored.offsets[0]}};
    pool scratch = pool_open(context);
    int64_t canonical = read_slab(&reader, &scratch);
    pool_close(&scratch);
    if (agree_on_minima(context, &canonical, 1) == HLG_BAD_INPUT) {
        clear_failure(context); /* A value does not fit its type, as a negative one does not. */
        canonical = false;
    }
    TRY(context->status);

    if (canonical) {
        build->profile = reader.profile;
        weight_profile all = merge_profiles(context, reader.profile);
        widen_weights(&reader, &all, rows->arcs);
        memcpy(graph->layout.starts, source->row_starts, ((size_t)context->ranks + 1) * 8);
        graph->layout.first = first;
    }
    rows->weights = reader.job.weights;
    if (!canonical) {
        csr_drop(&graph->memory, rows);
        pool_drop(&graph->memory, reader.job.columns.narrow);
        pool_drop(&graph->memory, reader.job.columns.wide);
        build->draft = (draft_rows){0};
        build->signed_hashes = 0;
    }
    *adopted = canonical;
    context->device->wait(context);
    return agree(context);
}
