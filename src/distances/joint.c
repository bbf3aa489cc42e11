/* Answering a batch with the ordinary search of the partitioned graph, from one source at a time.
 * That serves graphs which no single rank can hold, queries with few sources, and the verifier. */
#include "distances/private.h"

static hlg_status answer_search(const query_run *run, search_batch *batch,
                                const source_search *search)
{
    hlg_sssp *sssp = run->solver->sssp;
    const int64_t *targets = batch->targets + search->first_target;
    TRY(hlg_sssp_solve_within(sssp, &search->source, 1, run->solver->cutoff, targets,
                              search->targets));
    TRY(hlg_sssp_distances_of(sssp, targets, search->targets,
                              batch->distances + search->first_answer));
    for (int64_t i = 0; batch->spans && i < search->targets; i++) {
        const int64_t *path;
        path_span *span = &batch->spans[search->first_answer + i];
        span->start = batch->path_ids.count;
        TRY(hlg_sssp_path(sssp, targets[i], &path, &span->length));
        batch->is_too_large = span->length > batch->most_path_ids - span->start;
        if (batch->is_too_large)
            return HLG_OK;
        list_append(&batch->memory, &batch->path_ids, path, span->length, sizeof *path);
        TRY(agree(run->solver->context));
    }
    return run->method == SEARCH_CERTIFIED ? hlg_sssp_verify(sssp) : HLG_OK;
}

hlg_status answer_jointly(query_run *run, search_batch *batch)
{
    hlg_distances *solver = run->solver;
    batch->distances = TAKE(&batch->memory, double, batch->answers);
    batch->spans = solver->with_paths ? TAKE(&batch->memory, path_span, batch->answers) : NULL;
    TRY(agree(solver->context));
    if (!solver->sssp) {
        dealt_close(&solver->dealt);
        TRY(hlg_sssp_create(solver->graph, NULL, &solver->sssp));
    }
    for (int64_t i = 0; i < batch->count && !batch->is_too_large; i++) {
        show_progress(solver->context, "distances: search %" PRId64 " of %" PRId64,
                      LESSER(run->searched + 1, run->searches), run->searches);
        run->searched++;
        TRY(answer_search(run, batch, &batch->searches[i]));
    }
    return HLG_OK;
}
