/* The steps from one level to the next: strength, aggregates, the prolongator P, and the Galerkin
 * product P^T A P, which is the next level's matrix.
 *
 * Each rank fetches the rows of P for its ghosts, and forms the terms of P^T A P that come from its
 * own rows of A. It sends the terms in other ranks' coarse rows to their owners. Each of those
 * steps can bring new coarse ghosts, and the columns of P are renumbered for them.
 *
 * A small level would spend its time on messages, so every rank gets the whole of it. */
#include "linsolve/amg/coarsen.h"

#include "comm/collective.h"
#include "sparse/row_exchange.h"

/* With fewer rows a rank spends more on messages than on products, so the level moves to fewer
 * ranks. */
enum { LEAST_ROWS_PER_RANK = 512 };
/* The kind of a matrix is judged from about this many rows. */
enum { SAMPLED_ROWS = 4096 };
/* A matrix is uniform if fewer than one row in this many is uneven. That lets through the edges of
 * a plain mesh, but not blocks of materials a hundred cells wide. */
enum { ROWS_PER_UNEVEN = 128 };
/* A matrix is skewed if a share of its rows is directed, and they outnumber the balancing ones by a
 * factor. The first test is for a whole body, and the second for one region. Stretched second-order
 * cells have as many rows of either sort, and take several times the iterations if they are taken
 * for skewed. Uneven isotropic ones reach a share of 0.2 and a factor of 6. */
static const struct {
    double share, per_balancing;
} SKEWED_TESTS[] = {{0.4, 3}, {0.05, 10}};
/* The finest level is rough if this share of its rows is unbalanced, and they are skewed or as long
 * as those of second-order solids. A second sweep then saves up to a third of the iterations. */
static const double ROUGH_SHARE = 0.2;
enum { ROUGH_ROW_LENGTH = 20 };

typedef struct coarsening {
    amg_level *fine, *coarse;
    pool *scratch;
    strength couplings;
    int64_t *starts; /* [ranks + 1] of the coarse rows. */
    column_map map;  /* Of the coarse rows. */
} coarsening;

/* Collective on a spread level. Also finds whether the level is rough. */
static matrix_kind classify(amg_level *level)
{
    strength job = {level->matrix, .sampling = GREATER(level->size / SAMPLED_ROWS, 1)};
    pass_range samples = over_items(level->matrix.rows / job.sampling);
    tally found = run_sample_row(level->memory.context, samples, &job);
    int64_t *rows = found.sums;
    if (level->is_spread)
        sums_over_ranks(level->memory.context, rows, TALLY_WORDS);
    double sampled = (double)level->size / (double)job.sampling;
    if ((double)(ROWS_PER_UNEVEN * rows[ROWS_UNEVEN]) < sampled)
        return UNIFORM_MATRIX;
    double directed = (double)rows[ROWS_DIRECTED];
    double balancing = (double)rows[ROWS_BALANCING];
    bool is_skewed = false;
    for (size_t i = 0; i < COUNT_OF(SKEWED_TESTS) && !level->saves_memory; i++)
        is_skewed |= directed > SKEWED_TESTS[i].share * sampled &&
                     directed > SKEWED_TESTS[i].per_balancing * balancing;
    bool has_long_rows = level_sum(level, level->matrix.nonzeros) > ROUGH_ROW_LENGTH * level->size;
    level->is_rough =
        (is_skewed || has_long_rows) && (double)rows[ROWS_UNBALANCED] > ROUGH_SHARE * sampled;
    return is_skewed ? SKEWED_MATRIX : GENERAL_MATRIX;
}

/* Collective on a spread level. The finest level sets *kind. */
static strength measure_strength(amg_level *level, matrix_kind *kind, pool *owner)
{
    if (level->is_finest)
        *kind = classify(level);
    strength found = {level->matrix, *kind,
                      .limits = TAKE_DEVICE(owner, double, level->matrix.columns)};
    if (level->may_have_slivers)
        found.diagonals = TAKE_DEVICE(owner, double, level->matrix.columns);
    if (*kind == SKEWED_MATRIX)
        found.is_skewed = TAKE_DEVICE(owner, bool, level->matrix.rows);
    run_find_strength(owner->context, over_items(level->matrix.rows), &found);
    return found;
}

/* Makes the owned rows of the prolongator, with the columns of the map, and frees the aggregates.
 */
static void smooth_aggregates(coarsening *job, global_index *aggregates)
{
    hlg_context *context = job->scratch->context;
    amg_level *fine = job->fine;
    pass_range rows = over_items(fine->matrix.rows);
    local_index *labels = TAKE_DEVICE(job->scratch, local_index, fine->matrix.columns);
    map_to_local(context, &job->map, (index_array){.wide = aggregates}, fine->matrix.columns,
                 labels);
    pool_drop(job->scratch, aggregates);
    prolongator_job made = {
        .couplings = job->couplings, .is_plain = fine->is_plain, .labels = labels};
    made.prolongator = rows_take(&fine->memory, rows.end, job->map.owned + job->map.ghost_count);
    run_count_interpolated(context, rows, &made);
    rows_take_entries(&fine->memory, &made.prolongator,
                      counts_to_offsets(context, made.prolongator.offsets, rows.end));
    run_interpolate_row(context, rows, &made);
    pool_drop(job->scratch, labels);
    pool_drop(job->scratch, job->couplings.limits);
    pool_drop(job->scratch, job->couplings.diagonals);
    job->couplings.limits = job->couplings.diagonals = NULL;
    fine->prolongator = made.prolongator;
}

/* Adds the ghosts among the columns of some rows to the map, and renumbers the prolongator and,
 * unless it is NULL, another matrix. */
static void admit_columns(coarsening *job, const global_rows *rows, valued_rows *other)
{
    hlg_context *context = job->scratch->context;
    column_map former = job->map;
    map_add_ghosts(job->scratch, &job->map, (index_array){.wide = rows->columns}, rows->nonzeros);
    valued_rows *renumbered[] = {&job->fine->prolongator, other};
    for (size_t i = 0; i < COUNT_OF(renumbered) && renumbered[i]; i++) {
        map_renumber(context, &former, &job->map, renumbered[i]->targets, renumbered[i]->nonzeros);
        renumbered[i]->columns = job->map.owned + job->map.ghost_count;
    }
}

/* Collective on a spread level. Sets *extended to a copy of the prolongator, followed by the rows
 * of the ghosts. */
static hlg_status extend_prolongator(coarsening *job, valued_rows *extended)
{
    amg_level *fine = job->fine;
    global_rows of_ghosts = {0};
    if (fine->is_spread) {
        row_choice boundary = {.count = fine->link.boundary_count, .listed = fine->link.boundary};
        TRY(rows_exchange(job->scratch, &fine->prolongator, &job->map, boundary,
                          fine->halo.boundary_starts, fine->halo.ghost_starts, &of_ghosts));
        admit_columns(job, &of_ghosts, NULL);
    } else {
        of_ghosts.offsets = TAKE_DEVICE_ZEROED(job->scratch, int64_t, 1);
    }
    *extended =
        rows_stack(job->scratch, &fine->prolongator, fine->prolongator.rows, &of_ghosts, &job->map);
    return HLG_OK;
}

/* Collective on a spread level. */
static hlg_status make_prolongator(coarsening *job, global_index *aggregates)
{
    smooth_aggregates(job, aggregates);
    if (job->couplings.kind != SKEWED_MATRIX)
        return HLG_OK;
    prolongator_job step = {.couplings = job->couplings, .prolongator = job->fine->prolongator};
    TRY(extend_prolongator(job, &step.smoothed));
    run_minimise_energy(job->scratch->context, over_items(step.prolongator.rows), &step);
    rows_drop(job->scratch, &step.smoothed);
    return HLG_OK;
}

/* Collective. Sets *terms to what this rank's rows of A add to the coarse rows, ghosts included. */
static hlg_status form_own_terms(coarsening *job, valued_rows *terms)
{
    amg_level *fine = job->fine;
    valued_rows extended;
    TRY(extend_prolongator(job, &extended));
    valued_rows restrictor = rows_transpose(job->scratch, &fine->prolongator);
    *terms = rows_multiply_three(job->scratch, &restrictor, &fine->matrix, &extended);
    rows_drop(job->scratch, &extended);
    rows_drop(job->scratch, &restrictor);
    return HLG_OK;
}

/* Collective. Sets the coarse matrix to the sum of all ranks' terms in the owned rows. */
static hlg_status sum_terms_at_owners(coarsening *job, valued_rows *terms)
{
    int64_t owned = job->map.owned;
    halo plan;
    TRY(halo_build_from_map(job->scratch, job->starts, &job->map, &plan));
    row_choice foreign = {.count = plan.ghosts, .first = owned, .period = plan.ghosts};
    global_rows received;
    TRY(rows_exchange(job->scratch, terms, &job->map, foreign, plan.ghost_starts,
                      plan.boundary_starts, &received));
    admit_columns(job, &received, terms);
    valued_rows stacked = rows_stack(job->scratch, terms, owned, &received, &job->map);
    rows_drop(job->scratch, terms);
    valued_rows adder = rows_adder(job->scratch, owned, true,
                                   halo_boundary_on_device(job->scratch, &plan), received.rows);
    job->coarse->matrix = rows_multiply(&job->coarse->memory, &adder, &stacked);
    rows_drop(job->scratch, &stacked);
    return HLG_OK;
}

/* Collective. */
static hlg_status spread_level(coarsening *job)
{
    amg_level *coarse = job->coarse;
    TRY(halo_build_from_map(&coarse->memory, job->starts, &job->map, &coarse->halo));
    coarse->is_spread = true;
    coarse->link = halo_link_open(&coarse->memory, &coarse->halo);
    coarse->ghost_adder = rows_adder(&coarse->memory, coarse->matrix.rows, false,
                                     coarse->link.boundary, coarse->link.boundary_count);
    return HLG_OK;
}

/* Collective. Gives every rank all coarse rows. The coarse columns become global indices. */
static hlg_status replicate_level(coarsening *job)
{
    hlg_context *context = job->scratch->context;
    amg_level *coarse = job->coarse;
    valued_rows *prolongator = &job->fine->prolongator;
    int64_t owned = job->map.owned;
    int64_t *copies = TAKE(job->scratch, int64_t, context->ranks + 1);
    TRY(agree(context));
    for (int rank = 0; rank <= context->ranks; rank++)
        copies[rank] = rank * owned;
    global_rows all;
    TRY(rows_exchange(job->scratch, &coarse->matrix, &job->map,
                      (row_choice){.count = copies[context->ranks], .period = owned}, copies,
                      job->starts, &all));
    column_map whole = {.total = coarse->size, .owned = coarse->size};
    rows_drop(&coarse->memory, &coarse->matrix);
    coarse->matrix = rows_stack(&coarse->memory, &(valued_rows){0}, 0, &all, &whole);
    all = rows_pack(job->scratch, prolongator, &job->map,
                    (row_choice){.count = prolongator->rows, .period = prolongator->rows});
    map_to_local(context, &whole, (index_array){.wide = all.columns}, all.nonzeros,
                 prolongator->targets);
    prolongator->columns = coarse->size;
    return HLG_OK;
}

/* Collective. Fills starts[ranks + 1]. Each rank keeps the rows of its own aggregates, unless the
 * level is too small for all ranks; then the first few ranks share it evenly. */
static void partition_coarse_rows(hlg_context *context, int64_t total, int64_t own_aggregates,
                                  int64_t *starts)
{
    int64_t holders = GREATER(total / LEAST_ROWS_PER_RANK, 1);
    gather_starts(context, own_aggregates, starts);
    for (int rank = 0; holders < context->ranks && rank <= context->ranks; rank++)
        starts[rank] = even_start(total, LESSER(rank, (int)holders), (int)holders);
}

/* Collective. */
static hlg_status coarsen_spread(coarsening *job, global_index *aggregates, int64_t own_aggregates)
{
    hlg_context *context = job->scratch->context;
    amg_level *fine = job->fine;
    job->starts = TAKE(job->scratch, int64_t, context->ranks + 1);
    TRY(agree(context));
    partition_coarse_rows(context, job->coarse->size, own_aggregates, job->starts);
    job->map = map_of_range(context, job->starts);
    map_add_ghosts(job->scratch, &job->map, (index_array){.wide = aggregates},
                   fine->matrix.columns);
    TRY(make_prolongator(job, aggregates));
    valued_rows terms;
    TRY(form_own_terms(job, &terms));
    TRY(sum_terms_at_owners(job, &terms));
    TRY(job->coarse->size <= context->tuning.replicated_rows ? replicate_level(job)
                                                             : spread_level(job));
    fine->restrictor = rows_transpose(&fine->memory, &fine->prolongator);
    context->device->wait(context);
    return agree(context);
}

static hlg_status coarsen(amg_level *fine, amg_level *coarse, matrix_kind *kind, pool *scratch)
{
    coarsening job = {fine, coarse, scratch, .couplings = measure_strength(fine, kind, scratch)};
    global_index *aggregates = NULL;
    int64_t own_aggregates = 0;
    TRY(amg_aggregate(fine, &job.couplings, scratch, &aggregates, &own_aggregates));
    coarse->may_have_slivers = fine->may_have_slivers;
    coarse->size = level_sum(fine, own_aggregates);
    if (coarse->size == 0)
        return HLG_OK;
    if (fine->is_spread)
        return coarsen_spread(&job, aggregates, own_aggregates);
    job.map = (column_map){.total = coarse->size, .owned = coarse->size};
    TRY(make_prolongator(&job, aggregates));
    fine->restrictor = rows_transpose(&fine->memory, &fine->prolongator);
    coarse->matrix =
        rows_multiply_three(&coarse->memory, &fine->restrictor, &fine->matrix, &fine->prolongator);
    return scratch->context->status;
}

hlg_status amg_coarsen(amg_level *fine, amg_level *coarse, matrix_kind *kind)
{
    pool scratch = pool_open(fine->memory.context);
    hlg_status status = coarsen(fine, coarse, kind, &scratch);
    pool_close(&scratch);
    return status;
}
