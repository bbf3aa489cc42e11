/* Setting up a heat problem, and assembling its matrix. */
#include "heat/private.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "core/device.h"
#include "sparse/entries.h"

const solver_footprint ASSEMBLY_FOOTPRINT = {
    .work = {.row = 16, .arc = 12, .cell_node = 8, .cell_term = 4},
    .copies = {.cell_node = 4},
    .more_work = {.row = 8, .ghost = 400, .cell_node = 2},
    .more_host = {.row = 24},
    .mirrored = {.arc = 14},
};

/* Collective. A vertex on several sides takes the last rule, whichever rank holds that side. */
static hlg_status open_fixed_values(hlg_heat *heat)
{
    hlg_context *context = heat->context;
    sampled_coefficient *fixed = &heat->fixed;
    TRY(attribute_combine_ghosts(&heat->mesh->layout, max_into_words, heat->dirichlet_rule));
    *fixed = (sampled_coefficient){.items = mesh_columns(heat->mesh),
                                   .sites = heat->vertex_sites,
                                   .rules = rules_of(&heat->problem, RULE_DIRICHLET),
                                   .rule_count = heat->problem.rules[RULE_DIRICHLET].count};
    heat_list_by_rule(heat, fixed, heat->dirichlet_rule, 1);
    heat_add_coefficient(heat, fixed);
    context->device->fill(context, (double *)fixed->on_device.values, fixed->items, bits_of(NAN));
    context->device->wait(context);
    return agree(context);
}

static hlg_status prepare(hlg_heat *heat, const hlg_options *options)
{
    hlg_context *context = heat->context;
    heat_read_problem(&heat->memory, heat->mesh, options, &heat->problem);
    if (heat->problem.rules[RULE_DIRICHLET].count > 0)
        heat->dirichlet_rule = TAKE_ZEROED(&heat->memory, int64_t, mesh_columns(heat->mesh));
    heat_map_vertices(heat);
    TRY(agree(context));
    TRY(heat->method->open(heat));
    TRY(heat_open_initial(heat));
    if (heat->problem.is_nonlinear)
        TRY(heat_open_nonlinear(heat));
    if (heat->dirichlet_rule)
        TRY(open_fixed_values(heat));
    return heat_check_conditions(heat);
}

hlg_status hlg_heat_create(const hlg_mesh *mesh, const hlg_options *options, hlg_heat **result)
{
    CLEAR_RESULT(result);
    BEGIN_CALL_ON(mesh, mesh->layout, result != NULL);
    hlg_context *context = mesh->context;
    hlg_heat *heat = *result = take_handle(context, sizeof *heat);
    if (!heat)
        return context->status;
    *heat = (hlg_heat){
        .context = context,
        .mesh = mesh,
        .kernels = context->backend->fem,
        .method = mesh->is_stencil ? &STENCIL_DISCRETIZATION : &ELEMENT_DISCRETIZATION,
        .memory = pool_open(context),
    };
    phase outer = enter_phase(context, PHASE_PREPARE);
    if (prepare(heat, options) != HLG_OK) {
        hlg_heat_destroy(heat);
        *result = NULL;
    }
    enter_phase(context, outer);
    return context->status;
}

void hlg_heat_destroy(hlg_heat *heat)
{
    if (!heat)
        return;
    system_close(&heat->free_part);
    system_close(&heat->system);
    pool_close(&heat->memory);
    free(heat);
}

hlg_status heat_need_pattern(hlg_heat *heat)
{
    if (heat->system.matrix)
        return HLG_OK;
    phase outer = enter_phase(heat->context, PHASE_PATTERN);
    heat->system.matrix = matrix_open(heat->context);
    if (heat->system.matrix) {
        matrix_set_rows(heat->system.matrix, &heat->mesh->layout);
        if (heat->method->build_pattern(heat) != HLG_OK)
            system_close(&heat->system);
    }
    enter_phase(heat->context, outer);
    return heat->context->status;
}

hlg_status heat_fill_terms(hlg_heat *heat, term_weights weights, double *values, double *rhs)
{
    heat->method->fill(heat, weights, values, rhs);
    if (values)
        matrix_sum_boundary(heat->system.matrix, values, rhs);
    else
        matrix_sum_rhs(heat->system.matrix, rhs);
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

void heat_eliminate_fixed(hlg_heat *heat, const double *values, const double *sums, bool new_values)
{
    sparse_matrix *matrix = heat->system.matrix;
    matrix->filled = matrix->has_rhs = matrix->known_symmetric = true;
    matrix->version++;
    matrix->row_sums = sums ? heat->row_sums : NULL;
    if (heat->dirichlet_rule)
        matrix_run_pass(matrix, PASS_ELIMINATE,
                        (pass_arguments){.count = matrix->pattern.rows,
                                         .a = values,
                                         .b = heat->fixed.on_device.values,
                                         .scales = sums,
                                         .alpha = sums ? 0 : 1,
                                         .beta = heat->reference,
                                         .out = new_values ? matrix->values : NULL,
                                         .rhs = matrix->rhs,
                                         .change = sums ? heat->row_sums : NULL});
}

void heat_impose_fixed(const hlg_heat *heat, double *out, const double *given, double factor)
{
    if (heat->dirichlet_rule)
        matrix_run_pass(heat->system.matrix, PASS_IMPOSE,
                        (pass_arguments){.count = heat->system.matrix->pattern.rows,
                                         .a = given,
                                         .b = heat->fixed.on_device.values,
                                         .alpha = factor,
                                         .beta = heat->reference,
                                         .out = out});
    else if (out != given)
        matrix_combine(heat->system.matrix, out, 1, given, 0, given);
}

static hlg_status fill_operator(hlg_heat *heat, double time)
{
    sparse_matrix *matrix = heat->system.matrix;
    bool mass = heat->problem.mass_operator;
    heat->reference = 0;
    if (heat->problem.is_nonlinear && !matrix->filled)
        notify(heat->context, HLG_EVENT_WARNING,
               "the problem is nonlinear; this is the system of its first iteration");
    TRY(heat_guess_temperatures(heat));
    TRY(heat_sample_coefficients(heat, instant(time)));
    if (heat->method->lump_mass)
        TRY(heat->method->lump_mass(heat, mass && heat->problem.mass == MASS_LUMPED ? 0 : INFINITY,
                                    &(bool){false}));
    TRY(heat_fill_terms(heat, (term_weights){!mass, !mass, mass, 1}, matrix->values, matrix->rhs));
    heat_eliminate_fixed(heat, matrix->values, NULL, true);
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

hlg_status hlg_heat_assemble(hlg_heat *heat, double time, hlg_matrix **matrix)
{
    CLEAR_RESULT(matrix);
    BEGIN_CALL_ON(heat, heat->mesh->layout, matrix && isfinite(time));
    hlg_context *context = heat->context;
    TRY(heat_need_pattern(heat));
    phase outer = enter_phase(context, heat->system.matrix->filled ? PHASE_REFILL : PHASE_FILL);
    fill_operator(heat, time);
    enter_phase(context, outer);
    TRY(context->status);

    system_close(&heat->free_part);
    if (heat->problem.drop_fixed && heat->dirichlet_rule)
        TRY(matrix_without_fixed(heat->system.matrix, heat->fixed.on_device.values,
                                 &heat->free_part.matrix));
    *matrix = heat->free_part.matrix ? &heat->free_part : &heat->system;
    return HLG_OK;
}
