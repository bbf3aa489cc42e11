/* The clique search across ranks. Each works alone for a slice of time; then they meet to spread
 * the best size, pass on results, even out the work and fetch rows for new batches. */
#include "clique/search.h"

#include <math.h>

#include "clique/balance.h"
#include "clique/batch/batch.h"
#include "clique/checkpoint.h"
#include "clique/listing.h"
#include "clique/local_search.h"
#include "clique/roots.h"
#include "comm/argmin.h"
#include "comm/collective.h"

/* Slices shrink while some rank runs dry within one, and grow while none does. The shortest is well
 * above the cost of a meeting; the longest keeps bounds fresh and the time limit sharp. */
static const double SHORTEST_SLICE = 0.0005;
static const double LONGEST_SLICE = 0.032;

typedef struct standing {
    pending_work *everyone; /* [ranks] */
    bool any_idle, finished, stopping, saving;
} standing;

/* Collective. */
static hlg_status take_stock(clique_search *search, standing *state)
{
    hlg_context *context = search->context;
    clique_answer *answer = &search->solver->answer;
    enum { WITHOUT_STOPPING, WITHOUT_SAVING };
    int64_t may_go_on[] = {!stop_is_due(context), !checkpoint_is_due(&search->point)};
    TRY(agree_on_minima(context, may_go_on, COUNT_OF(may_go_on)));
    search->best = (int32_t)-transport_min(context, -search->best);
    pending_work *own = &state->everyone[context->rank];
    *own = (pending_work){0};
    roots_add_pending(search, own);
    batch_add_pending(search, own);
    TRY(agree(context));
    all_gather(context, state->everyone, sizeof(pending_work));

    double weight = 0;
    int busy = 0;
    answer->upper_bound = search->best;
    for (int rank = 0; rank < context->ranks; rank++) {
        weight += state->everyone[rank].weight;
        busy += state->everyone[rank].any != 0;
        answer->upper_bound = GREATER(answer->upper_bound, state->everyone[rank].bound);
    }
    search->total_weight = fmax(search->total_weight, weight);
    state->any_idle = busy < context->ranks;
    state->finished = busy == 0 || has_enough(search);
    state->finished |=
        search->solver->mode == CLIQUE_MAXIMUM && answer->upper_bound == search->best;
    state->stopping =
        (!may_go_on[WITHOUT_STOPPING] && !state->finished) || listing_was_cut_short(search);
    state->saving = search->point.choices.path &&
                    (!may_go_on[WITHOUT_SAVING] || state->stopping || state->finished);
    show_progress(context, "cliques: best %d, at most %" PRId64 ", %.1f%% done", search->best,
                  answer->upper_bound,
                  weight > 0 ? 100 * (1 - weight / search->total_weight) : 100);
    return HLG_OK;
}

static hlg_status run_rounds(clique_search *search, standing *state)
{
    hlg_context *context = search->context;
    double seconds = SHORTEST_SLICE;
    TRY(take_stock(search, state));
    /* A search that had ended is not saved again, so that a new checkpoint always means progress.
     */
    bool had_ended = state->finished && search->point.resumed;
    /* The first round runs however short the time, so that there is an answer to give. */
    do {
        TRY(balance_ranks(search, state->everyone));
        TRY(batch_load(search));
        batch_search(search, fmin(clock_seconds() + seconds, context->stop.deadline));
        TRY(guess_cliques(search));
        TRY(listing_flush(search));
        TRY(batch_retire(search, batch_is_finished(search)));
        TRY(take_stock(search, state));
        seconds = state->any_idle ? fmax(seconds / 2, SHORTEST_SLICE)
                                  : fmin(seconds * 1.25, LONGEST_SLICE);
        context->measures.rounds++;
        if (state->saving && !had_ended) {
            if (batch_is_loaded(search))
                batch_unload(search);
            TRY(batch_retire(search, batch_is_loaded(search)));
            TRY(save_clique_checkpoint(search));
        }
    } while (!state->finished && !state->stopping);
    return batch_retire(search, batch_is_loaded(search));
}

/* Starts from what the edges alone show, so that the search need not look at small roots. */
static void seed_answer(clique_search *search)
{
    hlg_clique *solver = search->solver;
    const hlg_graph *graph = solver->graph;
    clique_answer *answer = &solver->answer;
    if (solver->mode == CLIQUE_MAXIMAL)
        return;
    int64_t *first = EXTEND(&answer->memory, &answer->best, int64_t, 1);
    if (first)
        *first = graph->smallest_id;
    search->best = GREATER(1, solver->at_least - 1);
    if (solver->mode != CLIQUE_PER_VERTEX || graph->implicit)
        return;
    answer->sizes = TAKE(&answer->memory, int64_t, graph->local.rows);
    for (int64_t row = 0; answer->sizes && row < graph->local.rows; row++)
        answer->sizes[row] = graph->local.offsets[row + 1] > graph->local.offsets[row] ? 2 : 1;
}

hlg_status share_best(hlg_context *context, clique_answer *answer)
{
    ranked best = {-answer->best.count, context->rank};
    TRY(argmin_over_ranks(context, &best));
    answer->size = -best.key;
    answer->best.count = best.id == context->rank ? answer->size : 0;
    EXTEND(&answer->memory, &answer->best, int64_t, answer->size - answer->best.count);
    TRY(agree(context));
    broadcast(context, answer->best.items, (size_t)answer->size * sizeof(int64_t), (int)best.id);
    sort_distinct_integers(answer->best.items, answer->size);
    return HLG_OK;
}

/* Collective. A clique of k vertices is seen from each of its k vertices, or k (k - 1) / 2 edges.
 */
static hlg_status total_maximal_cliques(hlg_clique *solver)
{
    hlg_context *context = solver->context;
    clique_answer *answer = &solver->answer;
    int fixed = fixed_vertices(solver);
    extend_with_zeros(&answer->memory, &answer->counts, answer->size + 1);
    TRY(agree(context));
    int64_t *counts = answer->counts.items;
    sums_over_ranks(context, counts, answer->size + 1);
    __int128_t total = 0;
    for (int64_t size = GREATER(fixed, 1); size <= answer->size && total <= INT64_MAX; size++)
        total += fixed == 0   ? counts[size]
                 : fixed == 1 ? (__int128_t)counts[size] * solver->graph->vertices / size
                              : (__int128_t)counts[size] * solver->graph->edges /
                                    GREATER(size * (size - 1) / 2, 1);
    answer->maximal_cliques = (int64_t)total;
    return total <= INT64_MAX ? HLG_OK
                              : fail(context, HLG_FAILED, "there are over 2^63 maximal cliques");
}

static hlg_status conclude(clique_search *search, const standing *state)
{
    hlg_clique *solver = search->solver;
    hlg_context *context = search->context;
    clique_answer *answer = &solver->answer;
    TRY(share_best(context, answer));
    /* No maximal clique of the least size was found, which says only that all are smaller. */
    if (solver->mode == CLIQUE_MAXIMAL)
        answer->upper_bound = GREATER(answer->upper_bound, (int64_t)solver->min_size - 1);
    answer->optimal = answer->size == answer->upper_bound && answer->size > 0 && !state->stopping;
    answer->busiest_rank_nodes = max_over_ranks(context, answer->nodes);
    answer->nodes = answer->earlier_nodes + sum_over_ranks(context, answer->nodes);
    answer->batches = max_over_ranks(context, answer->batches);

    for (int64_t row = 0; answer->sizes && row < solver->graph->local.rows; row++)
        answer->size_sum += answer->sizes[row];
    answer->size_sum = sum_over_ranks(context, answer->size_sum);
    if (solver->mode == CLIQUE_PER_VERTEX && solver->graph->implicit)
        answer->size_sum = answer->size * solver->graph->vertices;
    return solver->mode == CLIQUE_MAXIMAL ? total_maximal_cliques(solver) : HLG_OK;
}

static hlg_status run(clique_search *search, standing *state)
{
    hlg_clique *solver = search->solver;
    const int64_t *pending = NULL;
    state->everyone = TAKE(&search->memory, pending_work, search->context->ranks);
    listing_create(search);
    batch_create(search);
    seed_answer(search);
    TRY(agree(search->context));
    TRY(solver->saving.path ? open_clique_checkpoint(search, &pending)
                            : listing_open_files(search));
    TRY(roots_open(search, pending));
    pool_drop(&search->memory, pending);
    TRY(run_rounds(search, state));
    if (search->point.has_journal && state->finished) {
        TRY(checkpoint_check_journal(&search->point));
        TRY(listing_open_files(search));
        TRY(listing_replay_journal(search));
        state->stopping = listing_was_cut_short(search);
    }
    return conclude(search, state);
}

hlg_status search_cliques(hlg_clique *solver)
{
    hlg_context *context = solver->context;
    clique_search search = {.solver = solver, .context = context, .started = clock_seconds()};
    search.memory = search.tasks.memory = pool_open(context);
    standing state = {0};
    context->stop.deferred = true;
    run(&search, &state);
    listing_finish(&search, state.stopping);
    checkpoint_close(&search.point);
    batch_destroy(&search);
    clear_tasks(&search.tasks);
    pool_close(&search.memory);
    solver->answer.solved = !failed(context);
    solver->answer.partial = state.stopping;
    context->stop.deferred = false;
    return state.stopping ? fail_as_stopped(context) : context->status;
}
