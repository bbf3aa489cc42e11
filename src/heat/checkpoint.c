/* Saving and resuming a transient solve. A checkpoint holds the temperatures of the last two steps,
 * in id order, and the rows of any history. Its journal holds the earlier states of a time series.
 */
#include "comm/collective.h"
#include "core/device.h"
#include "core/random.h"
#include "heat/results.h"

static const char *const TEMPERATURES[] = {"/checkpoint/temperature",
                                           "/checkpoint/previous_temperature"};
static const char PROGRESS[] = "/checkpoint/progress";
static const char HISTORY[] = "/checkpoint/history";
static const char HISTORY_COLUMNS[] = "/checkpoint/history_fingerprint";

static uint64_t hash_with_point(uint64_t hash, vector3 point)
{
    return hash_with(hash_with(hash_with(hash, bits_of(point.x)), bits_of(point.y)),
                     bits_of(point.z));
}

/* Collective. A hash of the vertices and cells that does not depend on the partition. */
static uint64_t fingerprint_mesh(const hlg_mesh *mesh, const int64_t *ids)
{
    uint64_t sum = 0;
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++)
        sum += hash_with_point((uint64_t)ids[vertex], mesh_point(mesh, vertex));
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const mesh_block *block = &mesh->blocks[kind];
        for (int64_t cell = 0; cell < block->listed; cell++) {
            uint64_t hash = block->tags ? (uint64_t)block->tags[cell] : NO_TAG;
            for (int node = 0; node < block->cells.width; node++)
                hash = hash_with_point(
                    hash, mesh->points[block->cells.nodes[cell * block->cells.width + node]]);
            sum += hash;
        }
    }
    return hash_over_ranks(mesh->context, sum);
}

hlg_status heat_checkpoint_open(heat_run *run)
{
    const hlg_heat *heat = run->heat;
    const heat_problem *problem = &heat->problem;
    checkpoint *point = &run->checkpoint;
    int64_t *ids = TAKE(&run->memory, int64_t, heat->mesh->layout.halo.owned);
    TRY(agree(heat->context));
    hlg_mesh_local_ids(heat->mesh, ids);
    *point = (checkpoint){.choices = problem->saving,
                          .solver = CHECKPOINT_HEAT,
                          .settings = problem->settings_fingerprint,
                          .input = fingerprint_mesh(heat->mesh, ids)};
    for (int64_t i = 0; i < heat->output_paths.count; i++)
        point->has_journal |= has_extension(((char **)heat->output_paths.items)[i], ".vtkhdf");
    point->options = hash_with(problem->fingerprint + problem->data_fingerprint,
                               point->has_journal ? problem->output_every : 0);
    TRY(checkpoint_open(heat->context, point));
    return order_by_id(&run->memory, ids, heat->mesh->layout.halo.owned, &run->by_id);
}

/* The temperatures are still good if the history is missing, or has other columns. */
static void resume_history(heat_run *run)
{
    hlg_heat *heat = run->heat;
    const checkpoint *point = &run->checkpoint;
    const int64_t *columns =
        hdf5_has(&point->file, HISTORY_COLUMNS)
            ? checkpoint_read(point, HISTORY_COLUMNS, H5T_NATIVE_INT64, 0, 1, &run->memory)
            : NULL;
    if (columns && (uint64_t)*columns == history_fingerprint(heat)) {
        int64_t count = checkpoint_length(point, HISTORY);
        const int64_t *rows =
            checkpoint_read(point, HISTORY, H5T_NATIVE_DOUBLE, 0, count, &run->memory);
        if (rows)
            list_append(&heat->memory, &heat->report->history, rows, count, sizeof(double));
        pool_drop(&run->memory, rows);
    } else if (!failed(heat->context)) {
        notify(
            heat->context, HLG_EVENT_WARNING,
            "%s was saved without --history, or with other probes, so %s begins at step %" PRId64,
            point->choices.path, heat->problem.history_path, heat->solution.steps + 1);
    }
}

hlg_status heat_checkpoint_resume(heat_run *run)
{
    hlg_context *context = run->heat->context;
    hlg_solution *solution = &run->heat->solution;
    const id_order *order = &run->by_id;
    double *temperatures[] = {run->now, run->before};
    for (size_t i = COUNT_OF(temperatures); i-- > 0;) {
        const int64_t *slab = checkpoint_read(&run->checkpoint, TEMPERATURES[i], H5T_NATIVE_DOUBLE,
                                              order->first, order->count, &run->memory);
        TRY(words_from_slab(order, slab, solution->values));
        for (int64_t row = 0; row < order->owned; row++)
            solution->values[row] -= run->heat->reference;
        context->device->upload(context, temperatures[i], solution->values,
                                (size_t)order->owned * sizeof(double));
        context->device->wait(context);
        pool_drop(&run->memory, slab);
    }
    /* Checkpoints of the first format store only three of the five numbers. */
    bool has_all = checkpoint_length(&run->checkpoint, PROGRESS) > 3;
    const int64_t *progress = checkpoint_read(&run->checkpoint, PROGRESS, H5T_NATIVE_DOUBLE, 0,
                                              has_all ? 5 : 3, &run->memory);
    if (progress) {
        solution->steps = (int64_t)double_of(progress[0]);
        solution->iterations = (int64_t)double_of(progress[1]);
        solution->relative_residual = double_of(progress[2]);
        solution->error = has_all ? double_of(progress[3]) : 0;
        solution->nonlinear_iterations = has_all ? (int64_t)double_of(progress[4]) : 0;
    }
    if (run->heat->problem.history_path)
        resume_history(run);
    return checkpoint_resumed(&run->checkpoint);
}

hlg_status heat_checkpoint_save(heat_run *run)
{
    const hlg_solution *solution = &run->heat->solution;
    const id_order *order = &run->by_id;
    pool scratch = pool_open(run->heat->context);
    const double progress[] = {(double)solution->steps, (double)solution->iterations,
                               solution->relative_residual, solution->error,
                               (double)solution->nonlinear_iterations};
    const list *history = &run->heat->report->history;
    uint64_t columns = history_fingerprint(run->heat);
    bool is_first = scratch.context->rank == 0;
    saved_slab slabs[] = {
        [2] = {PROGRESS, H5T_NATIVE_DOUBLE, progress, is_first ? COUNT_OF(progress) : 0},
        {HISTORY, H5T_NATIVE_DOUBLE, history->items, is_first ? history->count : 0},
        {HISTORY_COLUMNS, H5T_NATIVE_INT64, &columns, is_first},
    };
    for (int i = 0; i < 2; i++) {
        const double *values =
            pool_to_host(&scratch, i == 0 ? run->now : run->before, order->owned, sizeof *values);
        int64_t *slab = words_to_slab(order, values, &scratch);
        for (int64_t at = 0; slab && at < order->count; at++)
            slab[at] = bits_of(double_of(slab[at]) + run->heat->reference);
        slabs[i] = (saved_slab){TEMPERATURES[i], H5T_NATIVE_DOUBLE, slab, order->count};
    }
    hlg_status status =
        checkpoint_save(&run->checkpoint, slabs, COUNT_OF(slabs) - (history->count > 0 ? 0 : 2));
    pool_close(&scratch);
    return status;
}

hlg_status heat_journal_add(heat_run *run)
{
    const int64_t *slab = words_to_slab(&run->by_id, run->heat->solution.values, &run->memory);
    hlg_status status = word_file_append(&run->checkpoint.journal, slab, run->by_id.count);
    pool_drop(&run->memory, slab);
    return status;
}

hlg_status heat_journal_read(heat_run *run, int64_t state)
{
    const id_order *order = &run->by_id;
    int64_t *slab = TAKE(&run->memory, int64_t, order->count);
    word_file_read(&run->checkpoint.journal, state * run->heat->mesh->vertices + order->first,
                   order->count, slab);
    hlg_status status = words_from_slab(order, slab, run->heat->solution.values);
    pool_drop(&run->memory, slab);
    return status;
}
