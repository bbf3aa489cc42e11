/* Measuring the sides, the regions and the energy balance, on the device.
 *
 * The sum of all rows of the discrete equation is the balance
 *
 *     inflow + source - stored = the sum of the free rows' residuals
 *
 * because conduction only moves heat about. Each term is measured apart from the others, with the
 * coefficients and the quadrature that the last system was assembled with: open sides and sources
 * by integrating load - transfer u, fixed sides by their reactions (reactions.c), and the stored
 * heat from the mass matrix and the time stepping's du/dt. Only a few numbers for each patch of a
 * side or a region leave the device. */
#include "heat/results.h"

#include <float.h>

#include "comm/collective.h"
#include "heat/stencil.h"

/* After the patches' results, and after the groups' totals, come those of the whole body. */
enum { STORAGE, SENSITIVITY, BODY_RESULTS, INFLOW = BODY_RESULTS, SOURCE, BODY_TOTALS };
/* The words of a `patch_sums` that are summed over the ranks, and those that are extremes. */
enum { SUMMED_WORDS = 4, EXTREME_WORDS = 2 };

/* A generous bound on the rounding in a long sum, relative to the sum of its terms' magnitudes. */
static const double ROUNDING = 1024 * DBL_EPSILON;
/* --verify accepts this relative error whatever the solver's tolerance, since the limiter does not
 * conserve heat exactly. */
static const double HARMLESS_IMBALANCE = 1e-6;
/* However loose the tolerance, differences above this share of the spread are not taken for noise.
 */
static const double MOST_NOISE = 1e-6;

static void take_arrays(heat_run *run)
{
    const hlg_heat *heat = run->heat;
    heat_gauges *gauges = run->gauges;
    int64_t longest = heat->mesh->layout.halo.owned;
    for (int64_t i = 0; i < gauges->patches.count; i++)
        longest = GREATER(longest, ((const patch *)gauges->patches.items)[i].count);
    for (int i = 0; i < 2; i++) {
        longest = divide_up(longest, BATCH_LENGTH);
        gauges->partial[i] = TAKE_DEVICE(&run->memory, patch_sums, longest);
        gauges->ghosts[i] = TAKE_DEVICE(&run->memory, double, heat->mesh->layout.halo.ghosts);
    }
    int64_t results = gauges->patches.count + BODY_RESULTS;
    int64_t totals = heat->report->count + BODY_TOTALS;
    gauges->measured = TAKE_DEVICE_ZEROED(&run->memory, patch_sums, results);
    gauges->downloaded = TAKE(&run->memory, patch_sums, results + totals);
    gauges->sums = TAKE(&run->memory, double, totals *SUMMED_WORDS);
    gauges->minima = TAKE(&run->memory, double, totals *EXTREME_WORDS);
}

static hlg_status open_gauges(heat_run *run, pool *scratch)
{
    hlg_heat *heat = run->heat;
    if (!heat->report)
        heat_open_report(heat);
    run->gauges = TAKE_ZEROED(&run->memory, heat_gauges, 1);
    share_plan shares = {.scratch = scratch,
                         .of_sides = TAKE_ZEROED(scratch, list, heat->mesh->groups.count + 1)};
    TRY(agree(heat->context));
    TRY(heat_list_patches(run, &shares));
    if (heat->dirichlet_rule)
        TRY(heat_open_reactions(run, &shares));
    take_arrays(run);
    heat->context->device->wait(heat->context);
    TRY(agree(heat->context));
    return heat->problem.history_path ? heat_open_history(run) : HLG_OK;
}

hlg_status heat_open_results(heat_run *run)
{
    pool scratch = pool_open(run->heat->context);
    if (run->heat->report)
        run->heat->report->is_complete = false;
    hlg_status status = open_gauges(run, &scratch);
    pool_close(&scratch);
    return status;
}

static pass_range over_batches(int64_t count)
{
    return over_items(divide_up(count, BATCH_LENGTH));
}

/* A tree's sums go to and fro between two arrays, until the last goes to its result. */
static batch_list batches_of(const heat_gauges *gauges, int64_t count, int level, int64_t result)
{
    return (batch_list){.count = count,
                        .results = count <= BATCH_LENGTH ? gauges->measured + result
                                                         : gauges->partial[level % 2]};
}

static void merge_into(const heat_run *run, int64_t count, int64_t result)
{
    const heat_gauges *gauges = run->gauges;
    for (int level = 1; (count = divide_up(count, BATCH_LENGTH)) > 1; level++)
        run_merge_batches(run->heat->context, over_batches(count),
                          &(batch_merge_job){batches_of(gauges, count, level, result),
                                             gauges->partial[(level - 1) % 2]});
}

/* `given` has no unknowns before the first step, and then no heat is measured. */
static void measure_patch(const heat_run *run, int64_t index, integrands given)
{
    const hlg_heat *heat = run->heat;
    const patch *own = (const patch *)run->gauges->patches.items + index;
    pass_range range = over_batches(own->count);
    batch_list batches = batches_of(run->gauges, own->count, 0, index);
    batches.items = own->items;
    if (!given.unknowns.owned) {
        if (own->kind == PATCH_FLOWS)
            return;
        given.unknowns = given.temperatures;
    } else if (own->load) {
        given.load = weighted(own->load, 1);
        given.transfer = weighted(own->transfer, 1);
    }
    if (own->kind == PATCH_FLOWS)
        run_sum_flows(heat->context, range, &(flow_sum_job){batches, run->gauges->flows});
    else if (own->kind == PATCH_CELLS)
        run_measure_cells(heat->context, range,
                          &(cell_measure_job){batches, given, *own->work,
                                              ELEMENT_TYPES[own->work->kind].dimension,
                                              own->wants_temperatures});
    else
        run_measure_control_volumes(
            heat->context, range,
            &(stencil_measure_job){batches, given, ((const stencil_parts *)heat->parts)->work,
                                   own->side});
    merge_into(run, own->count, index);
}

static void measure_body(const heat_run *run, vertex_values unknowns, const step_rates *rates)
{
    const hlg_heat *heat = run->heat;
    const sparse_rows *pattern = &heat->system.matrix->pattern;
    int64_t rows = pattern->rows;
    int64_t first = run->gauges->patches.count;
    run_measure_sensitivity(
        heat->context, over_batches(rows),
        &(sensitivity_job){batches_of(run->gauges, rows, 0, first + SENSITIVITY), *pattern,
                           heat->row_sums, unknowns});
    merge_into(run, rows, first + SENSITIVITY);
    if (!rates)
        return;
    run_measure_storage(heat->context, over_batches(rows),
                        &(storage_job){batches_of(run->gauges, rows, 0, first + STORAGE), *pattern,
                                       run->mass, run->now, run->before, rates->earlier_change,
                                       rates->weight, rates->earlier_weight});
    merge_into(run, rows, first + STORAGE);
}

/* Collective. */
static void combine_ranks(const heat_run *run, patch_sums *totals, int64_t count)
{
    double *sums = run->gauges->sums;
    double *minima = run->gauges->minima;
    for (const patch_sums *total = totals; total < totals + count; total++) {
        *sums++ = total->size;
        *sums++ = total->integral;
        *sums++ = total->heat;
        *sums++ = total->gross;
        *minima++ = total->low;
        *minima++ = -total->high;
    }
    sums = run->gauges->sums;
    minima = run->gauges->minima;
    all_reduce(run->heat->context, sums, count * SUMMED_WORDS, AS_DOUBLE, REDUCE_SUM);
    all_reduce(run->heat->context, minima, count * EXTREME_WORDS, AS_DOUBLE, REDUCE_MIN);
    for (int64_t i = 0; i < count; i++, sums += SUMMED_WORDS, minima += EXTREME_WORDS)
        totals[i] = (patch_sums){sums[0], sums[1], sums[2], sums[3], minima[0], 0 - minima[1]};
}

/* Collective. Returns the totals of the groups and then of the body, or NULL after a failure. */
static const patch_sums *gather_totals(const heat_run *run)
{
    hlg_context *context = run->heat->context;
    const heat_gauges *gauges = run->gauges;
    int64_t groups = run->heat->report->count;
    int64_t patches = gauges->patches.count;
    const patch_sums *results = gauges->downloaded;
    patch_sums *totals = gauges->downloaded + patches + BODY_RESULTS;
    context->device->download(context, gauges->downloaded, gauges->measured,
                              (size_t)(patches + BODY_RESULTS) * sizeof(patch_sums));
    if (agree(context) != HLG_OK)
        return NULL;
    for (int64_t i = 0; i < groups + BODY_TOTALS; i++)
        totals[i] = empty_sums();
    for (int64_t i = 0; i < patches; i++) {
        const patch *own = (const patch *)gauges->patches.items + i;
        patch_sums found = results[i];
        if (own->kind == PATCH_FLOWS)
            found = (patch_sums){0, 0, found.heat, found.gross, INFINITY, -INFINITY};
        if (own->group != NO_GROUP)
            merge_sums(&totals[own->group], &found);
        if (own->role != ROLE_GROUP_ONLY)
            merge_sums(&totals[groups + (own->role == ROLE_INFLOW ? INFLOW : SOURCE)], &found);
    }
    memcpy(totals + groups, results + patches, BODY_RESULTS * sizeof(patch_sums));
    combine_ranks(run, totals, groups + BODY_TOTALS);
    return totals;
}

static void set_figures(const hlg_heat *heat, reported_group *group, const patch_sums *total,
                        bool has_flows)
{
    bool has_area = !group->group || group->group->dimension >= heat->mesh->dimension - 1;
    double mean = total->integral / total->size;
    group->figures[HLG_HEAT_SIZE] = has_area ? total->size : 0;
    group->figures[HLG_HEAT_FLOW] = has_flows ? total->heat : NAN;
    group->figures[HLG_HEAT_MINIMUM] = total->low;
    group->figures[HLG_HEAT_MEAN] = total->low == total->high ? total->low : mean;
    group->figures[HLG_HEAT_MAXIMUM] = total->high;
}

/* The imbalance is relative to the heat that passes through the body, which is half the sum of all
 * terms' magnitudes. As a transient settles that tends to 0, and the solver's error does not; so it
 * counts as at least the power that would change the body by its variation over the whole run. A
 * body is at rest if neither its flows nor the differences between its neighbouring vertices exceed
 * the noise of the solve. */
static void close_balance(const heat_run *run, const patch_sums *body)
{
    const hlg_heat *heat = run->heat;
    const solve_record *solved = solver_record(heat->system.solver);
    double *balance = heat->report->balance;
    balance[HLG_BALANCE_INFLOW] = body[INFLOW].heat;
    balance[HLG_BALANCE_SOURCE] = body[SOURCE].heat;
    balance[HLG_BALANCE_STORED] = body[STORAGE].heat;
    double imbalance = fabs(body[INFLOW].heat + body[SOURCE].heat - body[STORAGE].heat);
    double throughput = (body[INFLOW].gross + body[SOURCE].gross + body[STORAGE].gross) / 2;
    if (heat->problem.steps > 0)
        throughput = fmax(throughput, body[STORAGE].size * run->variation / heat->problem.end_time);

    double rounding = ROUNDING * fmax(-solved->low, solved->high);
    double error = fmax(solved->allowed_error, solver_solution(heat->system.solver)->error);
    double sensitivity = body[SENSITIVITY].size;
    heat->report->allowed_imbalance =
        2 * sensitivity * (error + rounding) + HARMLESS_IMBALANCE * throughput;

    double noise = fmin(error, MOST_NOISE * (solved->high - solved->low)) + rounding;
    bool is_at_rest = throughput <= sensitivity * noise && body[SENSITIVITY].high <= 2 * noise;
    balance[HLG_BALANCE_RELATIVE_ERROR] = is_at_rest || imbalance == 0 ? 0 : imbalance / throughput;
}

/* Collective. */
static vertex_values with_ghosts(const heat_run *run, const double *owned, double *ghosts)
{
    sparse_matrix *matrix = run->heat->system.matrix;
    if (matrix->context->ranks > 1) {
        halo_begin(&matrix->link, owned, ghosts);
        halo_end(&matrix->link);
    }
    return (vertex_values){owned, ghosts, matrix->pattern.rows};
}

/* Temperatures are those that the outputs get, after the limiter. Flows are those of the system's
 * solution, before it. */
static hlg_status measure(heat_run *run, int64_t step, const step_rates *rates)
{
    hlg_heat *heat = run->heat;
    heat_gauges *gauges = run->gauges;
    heat_report *report = heat->report;
    const double *solved = solver_unknowns(heat->system.solver);
    bool is_steady = heat->problem.steps == 0;
    bool has_flows = is_steady || step > 0;
    integrands given = {0};
    if (has_flows)
        given.unknowns = with_ghosts(run, solved, gauges->ghosts[1]);
    if (has_flows && heat->dirichlet_rule)
        heat_share_reactions(run, given.unknowns, rates ? rates->weight : 0);
    heat->context->device->wait(heat->context);

    double time = time_of_step(&heat->problem, step);
    double *temperatures = solver_lend_scratch(heat->system.solver).spare[0];
    heat_sample_fixed_values(heat, time);
    TRY(heat_shift_temperatures(heat, is_steady ? solved : run->now, heat->reference, true,
                                temperatures, &(value_range){0}));
    given.temperatures = with_ghosts(run, temperatures, gauges->ghosts[0]);
    for (int64_t i = 0; i < gauges->patches.count; i++)
        measure_patch(run, i, given);
    if (has_flows)
        measure_body(run, given.unknowns, rates);
    const patch_sums *totals = gather_totals(run);
    if (!totals)
        return heat->context->status;

    for (int64_t i = 0; i < report->count; i++)
        set_figures(heat, &report->groups[i], &totals[i], has_flows);
    for (int term = 0; term < BALANCE_TERMS; term++)
        report->balance[term] = NAN;
    if (has_flows)
        close_balance(run, totals + report->count);
    report->is_complete = step == heat->problem.steps;
    return heat->problem.history_path ? heat_add_to_history(run, time, temperatures) : HLG_OK;
}

hlg_status heat_measure_results(heat_run *run, int64_t step, const step_rates *rates)
{
    hlg_heat *heat = run->heat;
    if (step < heat->problem.steps && !heat->problem.history_path)
        return HLG_OK;
    phase outer = enter_phase(heat->context, PHASE_SOLVE);
    hlg_status status = measure(run, step, rates);
    enter_phase(heat->context, outer);
    return status;
}

hlg_status heat_verify_balance(const hlg_heat *heat)
{
    const heat_report *report = heat->report;
    if (!report || !report->is_complete)
        return HLG_OK;
    const double *balance = report->balance;
    double imbalance =
        balance[HLG_BALANCE_INFLOW] + balance[HLG_BALANCE_SOURCE] - balance[HLG_BALANCE_STORED];
    if (fabs(imbalance) <= report->allowed_imbalance)
        return HLG_OK;
    return fail(heat->context, HLG_NOT_VERIFIED,
                "the energy balance is off by %g, where the solver's tolerance explains %g: the "
                "inflow is %g, the source %g, and %g is stored",
                imbalance, report->allowed_imbalance, balance[HLG_BALANCE_INFLOW],
                balance[HLG_BALANCE_SOURCE], balance[HLG_BALANCE_STORED]);
}
