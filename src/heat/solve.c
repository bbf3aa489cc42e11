/* The driver of a heat solve: filling and solving the system, probes and outputs. The steady
 * problem is solved in steady.c, and the transient one in stepping.c. */
#include "heat/private.h"

#include <float.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "core/device.h"
#include "mesh/probe.h"

const solver_footprint STEADY_HEAT_FOOTPRINT = {
    .work = {.row = 64, .arc = 12, .cell_node = 8, .cell_term = 4},
    .copies = {.cell_node = 4},
    .more_work = {.row = 24, .ghost = 400, .cell_node = 2},
    .more_host = {.row = 48},
    .mirrored = {.arc = 14},
};

static void add_row_sums(const heat_run *run, const double *values, double weight)
{
    const sparse_matrix *matrix = run->heat->system.matrix;
    matrix_run_pass(
        matrix, PASS_ADD_ROW_SUMS,
        (pass_arguments){
            .count = matrix->pattern.rows, .a = values, .alpha = weight, .out = run->full_sums});
}

/* Conduction adds exactly 0 to a row's sum, so the sums are taken of the other terms alone. */
hlg_status heat_fill_system(heat_run *run, double mass_weight, bool new_values)
{
    hlg_heat *heat = run->heat;
    if (!new_values)
        return heat_fill_terms(heat, (term_weights){.load = 1}, NULL, run->load);
    heat->context->device->fill(heat->context, run->full_sums, heat->system.matrix->pattern.rows,
                                0);
    if (heat->problem.has_transfer) {
        TRY(heat_fill_terms(heat, (term_weights){.transfer = 1}, run->full_values, run->load));
        add_row_sums(run, run->full_values, 1);
    }
    if (mass_weight != 0)
        add_row_sums(run, run->mass, mass_weight);
    return heat_fill_terms(heat, (term_weights){1, 1, mass_weight, 1}, run->full_values, run->load);
}

hlg_status heat_solve_system(heat_run *run, const double *guess, solve_choices choices,
                             solve_request request)
{
    hlg_heat *heat = run->heat;
    const hlg_solution *found = solver_solution(heat->system.solver);
    heat_keep_fixed_rows(run, request.new_values);
    heat_eliminate_fixed(heat, run->full_values, run->full_sums, request.new_values);
    enter_phase(heat->context, PHASE_SOLVE);
    heat_impose_fixed(heat, solver_unknowns(heat->system.solver), guess, 1);
    request.if_singular = HLG_NOT_CONVERGED;
    hlg_status status = solver_refine(heat->system.solver, choices, request);
    if (leaves_iterate(status)) {
        heat->solution.levels = found->levels;
        heat->solution.iterations += found->iterations;
        heat->solution.relative_residual =
            fmax(heat->solution.relative_residual, found->relative_residual);
        /* A time step's error counts threefold. BDF2 carries it forward 1.5 times as large, and a
         * consistent mass matrix is not an M-matrix, so the estimate is not a strict bound. */
        heat->solution.error += (request.start ? 3 : 1) * found->error;
    }
    return status;
}

hlg_status heat_publish_temperatures(heat_run *run, const double *unknowns, double time)
{
    hlg_heat *heat = run->heat;
    hlg_context *context = heat->context;
    hlg_solution *solution = &heat->solution;
    int64_t rows = heat->system.matrix->pattern.rows;
    if (!leaves_iterate(context->status))
        return context->status;
    hlg_status outcome = suspend_outcome(context);
    double *temperatures = context->device->is_host
                               ? solution->values
                               : solver_lend_scratch(heat->system.solver).spare[0];
    value_range range;
    heat_sample_fixed_values(heat, time); /* The step may have used their mean. */
    TRY(heat_shift_temperatures(heat, unknowns, heat->reference, true, temperatures, &range));
    solution->minimum = range.low;
    solution->maximum = range.high;
    context->device->download(context, solution->values, temperatures,
                              (size_t)rows * sizeof *unknowns);
    TRY(agree(context));
    return resume_outcome(context, outcome);
}

/* Collective. */
static hlg_status open_outputs(heat_run *run)
{
    const hlg_heat *heat = run->heat;
    const heat_problem *problem = &heat->problem;
    int64_t states = problem->steps > 0 ? 1 + divide_up(problem->steps, problem->output_every) : 0;
    for (; run->output_count < heat->output_paths.count; run->output_count++)
        TRY(field_file_open(run->output_mesh,
                            ((char **)heat->output_paths.items)[run->output_count], states,
                            heat_cell_array_shape(problem), &run->outputs[run->output_count]));
    return HLG_OK;
}

/* Collective. Writes the temperatures of heat->solution to the outputs. */
static hlg_status write_solution(heat_run *run, double time, bool last)
{
    hlg_heat *heat = run->heat;
    if (heat->mesh->in_id_order)
        TRY(store_words(heat->context, run->output_mesh->layout.starts, run->output_values,
                        heat->mesh->layout.ids, heat->mesh->layout.halo.owned,
                        heat->solution.values));
    TRY(heat_write_cell_arrays(run, time));
    for (int64_t i = 0; i < run->output_count; i++)
        TRY(field_file_add(&run->outputs[i], time, run->output_values, last));
    return HLG_OK;
}

/* With checkpoints, the outputs are written only after the last step. Until then the earlier states
 * wait in the journal. */
hlg_status heat_write_state(heat_run *run, const double *unknowns, int64_t step)
{
    hlg_heat *heat = run->heat;
    const heat_problem *problem = &heat->problem;
    bool last = step == problem->steps;
    if (!last && (step % problem->output_every != 0 ||
                  (run->output_count == 0 && !run->checkpoint.has_journal)))
        return HLG_OK;
    if (last && run->checkpoint.choices.path) {
        TRY(checkpoint_check_journal(&run->checkpoint));
        TRY(open_outputs(run));
        for (int64_t state = 0; state < run->checkpoint.journal.length / heat->mesh->vertices;
             state++) {
            TRY(heat_journal_read(run, state));
            TRY(write_solution(run, time_of_step(problem, state * problem->output_every), false));
        }
    }
    TRY(heat_publish_temperatures(run, unknowns, time_of_step(problem, step)));
    return !last && run->checkpoint.has_journal
               ? heat_journal_add(run)
               : write_solution(run, time_of_step(problem, step), last);
}

static hlg_status solve_steady(heat_run *run)
{
    hlg_heat *heat = run->heat;
    double *unknowns = solver_unknowns(heat->system.solver);
    const solve_record *record = solver_record(heat->system.solver);
    hlg_status status = heat_solve_steady(run);
    enter_phase(heat->context, PHASE_NONE);
    run->variation = record->high - record->low;
    if (status != HLG_OK)
        return heat_publish_temperatures(run, unknowns, 0);
    TRY(heat_measure_results(run, 0, NULL));
    return heat_write_state(run, unknowns, 0);
}

static hlg_status start_run(heat_run *run)
{
    hlg_heat *heat = run->heat;
    hlg_context *context = heat->context;
    const heat_problem *problem = &heat->problem;
    if (!heat->readings) {
        heat->row_sums = TAKE_DEVICE(&heat->memory, double, heat->mesh->layout.halo.owned);
        heat->solution.values = TAKE(&heat->memory, double, heat->mesh->layout.halo.owned);
        heat->probes = TAKE_ZEROED(&heat->memory, mesh_probe, problem->probes.count);
        heat->readings = TAKE_ZEROED(&heat->memory, double, problem->probes.count);
    }
    heat->solution.iterations = heat->solution.nonlinear_iterations = heat->solution.steps = 0;
    heat->solution.relative_residual = heat->solution.error = 0;
    run->output_mesh = heat->mesh->in_id_order ? heat->mesh->in_id_order : heat->mesh;
    run->output_values = heat->mesh->in_id_order
                             ? TAKE(&run->memory, double, run->output_mesh->layout.halo.owned)
                             : heat->solution.values;
    run->outputs = TAKE(&run->memory, field_file, heat->output_paths.count);
    TRY(agree(context));
    TRY(mesh_locate_probes(run->output_mesh, problem->probes.items, problem->probes.count,
                           heat->probes));
    context->stop.deferred = true; /* From here on, a stop leaves a partial result. */
    TRY(heat_need_pattern(heat));
    TRY(system_open_solver(&heat->system));
    TRY(heat_open_results(run));

    if (problem->saving.path && problem->steps == 0)
        notify(context, HLG_EVENT_NOTE, "a steady problem has no checkpoints");
    return problem->saving.path && problem->steps > 0 ? heat_checkpoint_open(run)
                                                      : open_outputs(run);
}

static hlg_status solve(heat_run *run)
{
    hlg_heat *heat = run->heat;
    int64_t probes = heat->problem.probes.count;
    TRY(start_run(run));
    TRY(heat->problem.steps > 0 ? heat_solve_transient(run) : solve_steady(run));
    double magnitude = fmax(-heat->solution.minimum, heat->solution.maximum);
    heat->solution.error += heat->reference != 0 ? DBL_EPSILON / 2 * magnitude : 0;
    warn_of_rounding(heat->context, heat->solution.error, heat->problem.solving.error_tolerance,
                     run->variation, magnitude);
    TRY(mesh_read_probes(run->output_mesh, run->output_values, heat->probes, probes,
                         heat->readings));
    real_sums_over_ranks(heat->context, heat->readings, (int)probes);
    return heat_write_history(heat);
}

hlg_status hlg_heat_solve(hlg_heat *heat, const hlg_solution **solution)
{
    CLEAR_RESULT(solution);
    BEGIN_CALL_ON(heat, heat->mesh->layout, solution != NULL);
    hlg_context *context = heat->context;
    heat_run run = {.heat = heat, .memory = pool_open(context)};
    phase outer = enter_phase(context, PHASE_PREPARE);
    solve(&run);
    bool started = context->stop.deferred;
    checkpoint_close(&run.checkpoint);
    for (int64_t i = 0; i < run.output_count; i++)
        field_file_finish(&run.outputs[i]);
    pool_close(&run.memory);
    enter_phase(context, outer);
    context->stop.deferred = false;
    *solution = started && leaves_iterate(context->status) ? &heat->solution : NULL;
    return context->status;
}

hlg_status hlg_heat_output(hlg_heat *heat, const char *path)
{
    BEGIN_CALL_ON(heat, heat->mesh->layout, path != NULL);
    TRY(check_field_file(heat->mesh, path));
    return add_path(&heat->memory, &heat->output_paths, path);
}

const double *hlg_heat_probes(const hlg_heat *heat, int64_t *count)
{
    *count = heat->readings ? heat->problem.probes.count : 0;
    return heat->readings;
}

hlg_status hlg_heat_verify(hlg_heat *heat)
{
    BEGIN_CALL_ON(heat, heat->mesh->layout, true);
    if (!heat->system.matrix)
        return fail(heat->context, HLG_BAD_INPUT, "nothing has been assembled");
    TRY(system_verify(&heat->system));
    return heat_verify_balance(heat);
}
