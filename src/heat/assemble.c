/* Setting up a heat problem, and assembling its matrix. */
#include "heat/heat.h"

#include <stdlib.h>

#include "comm/collective.h"
#include "comm/router.h"
#include "core/device.h"

static hlg_status prepare(hlg_heat *heat, const hlg_options *options)
{
    hlg_context *context = heat->context;
    int64_t columns = mesh_columns(heat->mesh);
    read_problem(&heat->memory, heat->mesh, options, &heat->problem);
    if (heat->problem.rules[RULE_DIRICHLET].count > 0) {
        heat->fixing = TAKE_ZEROED(&heat->memory, int64_t, columns);
        heat->fixed = TAKE(&heat->memory, double, columns);
        heat->device_fixed =
            context->device->is_host ? heat->fixed : TAKE_DEVICE(&heat->memory, double, columns);
    }
    TRY(agree(context));
    TRY(heat->method->open(heat));
    /* A vertex on several sides takes the last rule, whichever rank holds that side. */
    if (heat->fixing)
        TRY(halo_combine_host(context, &heat->mesh->ghosts, raise_words, heat->fixing));
    return check_conditions(heat);
}

hlg_status hlg_heat_create(const hlg_mesh *mesh, const hlg_options *options, hlg_heat **result)
{
    CLEAR_RESULT(result);
    BEGIN_CALL(mesh, mesh->context, result != NULL);
    hlg_context *context = mesh->context;
    hlg_heat *heat = *result = take_handle(context, sizeof *heat);
    if (!heat)
        return context->status;
    *heat = (hlg_heat){
        .context = context,
        .mesh = mesh,
        .kernels = context->device->is_host ? cpu_assembly_kernels() : cuda_assembly_kernels(),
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
    hlg_matrix_destroy(heat->free_part);
    hlg_matrix_destroy(heat->matrix);
    pool_close(&heat->memory);
    free(heat);
}

hlg_status need_pattern(hlg_heat *heat)
{
    if (heat->matrix)
        return HLG_OK;
    phase outer = enter_phase(heat->context, PHASE_PATTERN);
    heat->matrix = matrix_open(heat->context);
    if (heat->matrix) {
        matrix_set_rows(heat->matrix, heat->mesh->starts, &heat->mesh->ghosts);
        heat->matrix->ids = heat->mesh->ids;
        if (heat->method->build_pattern(heat) != HLG_OK) {
            hlg_matrix_destroy(heat->matrix);
            heat->matrix = NULL;
        }
    }
    enter_phase(heat->context, outer);
    return heat->context->status;
}

hlg_status fill_terms(hlg_heat *heat, term_weights weights, double *values, double *rhs)
{
    heat->method->fill(heat, weights, values, rhs);
    matrix_sum_boundary(heat->matrix, values, rhs);
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

void eliminate_fixed(hlg_heat *heat, const double *values, const double *sums, bool new_values)
{
    hlg_matrix *matrix = heat->matrix;
    matrix->filled = matrix->has_rhs = matrix->known_symmetric = true;
    matrix->solved = matrix->has_fixed_rows = false;
    matrix->row_sums = sums ? heat->row_sums : NULL;
    if (heat->fixing)
        matrix_run_pass(matrix, PASS_ELIMINATE,
                        (pass_arguments){.count = matrix->pattern.rows,
                                         .a = values,
                                         .b = heat->device_fixed,
                                         .scales = sums,
                                         .alpha = sums ? 0 : 1,
                                         .beta = heat->reference,
                                         .out = new_values ? matrix->values : NULL,
                                         .rhs = matrix->rhs,
                                         .change = sums ? heat->row_sums : NULL});
}

void impose_fixed(const hlg_heat *heat, double *out, const double *given, double share)
{
    if (heat->fixing)
        matrix_run_pass(heat->matrix, PASS_IMPOSE,
                        (pass_arguments){.count = heat->matrix->pattern.rows,
                                         .a = given,
                                         .b = heat->device_fixed,
                                         .alpha = share,
                                         .beta = heat->reference,
                                         .out = out});
    else if (out != given)
        matrix_combine(heat->matrix, out, 1, given, 0, given);
}

static hlg_status fill_operator(hlg_heat *heat, double time)
{
    hlg_matrix *matrix = heat->matrix;
    bool mass = heat->problem.mass_operator;
    heat->reference = 0;
    TRY(sample_fields(heat, instant(time)));
    if (heat->method->lump_mass)
        TRY(heat->method->lump_mass(heat,
                                    mass && heat->problem.mass == MASS_LUMPED ? 0 : INFINITY));
    TRY(fill_terms(heat, (term_weights){!mass, !mass, mass, 1}, matrix->values, matrix->rhs));
    eliminate_fixed(heat, matrix->values, NULL, true);
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

hlg_status hlg_heat_assemble(hlg_heat *heat, double time, hlg_matrix **matrix)
{
    CLEAR_RESULT(matrix);
    BEGIN_CALL(heat, heat->context, matrix && isfinite(time));
    hlg_context *context = heat->context;
    TRY(need_pattern(heat));
    phase outer = enter_phase(context, heat->matrix->filled ? PHASE_REFILL : PHASE_FILL);
    fill_operator(heat, time);
    enter_phase(context, outer);
    TRY(context->status);

    hlg_matrix_destroy(heat->free_part);
    heat->free_part = NULL;
    if (heat->problem.drop_fixed && heat->fixing)
        TRY(matrix_without_fixed(heat->matrix, heat->fixed, &heat->free_part));
    *matrix = heat->free_part ? heat->free_part : heat->matrix;
    return HLG_OK;
}
