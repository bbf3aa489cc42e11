/* The finite-volume discretization, on a grid without elements; fem/stencil_math.h has the
 * formulas. No coordinates are stored, and a grid in id order needs no table of neighbours. */
#include "heat/stencil.h"

#include "comm/collective.h"
#include "core/device.h"
#include "mesh/grid_mesh.h"

static bool applies_to(const rule *applied, int side)
{
    return !applied->group || applied->group->tag == side + 1;
}

static list list_side(hlg_heat *heat, const stencil_work *work, int side)
{
    const hlg_mesh *mesh = heat->mesh;
    list rows = {0};
    int64_t first = work->side_first[side];
    int64_t count = mesh->layout.ids
                        ? 0
                        : side_vertices_below(&mesh->grid, side, work->first + work->rows) - first;
    local_index *row = EXTEND(&heat->memory, &rows, local_index, count);
    for (int64_t i = 0; row && i < count; i++)
        row[i] = (local_index)(side_vertex(&mesh->grid, side, first + i) - work->first);
    for (local_index vertex = 0; mesh->layout.ids && row && vertex < work->rows; vertex++)
        if (stencil_neighbour(mesh, vertex, side) == NO_LOCAL_INDEX &&
            (row = EXTEND(&heat->memory, &rows, local_index, 1)))
            *row = vertex;
    return rows;
}

static void open_side(hlg_heat *heat, stencil_work *work, int number, stencil_side *side)
{
    const heat_problem *problem = &heat->problem;
    work->side_first[number] = side_vertices_below(&work->grid, number, work->first);
    *side = (stencil_side){.rows = list_side(heat, work, number)};
    int64_t count = work->side_counts[number] = side->rows.count;
    site_map sites = heat->vertex_sites;
    int64_t open_rules = 0;
    for (int kind = RULE_FLUX; kind < RULE_KINDS; kind++)
        open_rules += problem->rules[kind].count;
    if (work->ids || open_rules > 0)
        sites.nodes = work->side_rows[number] =
            pool_to_device(&heat->memory, side->rows.items, count, sizeof(local_index));
    for (int64_t r = 0; r < problem->rules[RULE_DIRICHLET].count; r++)
        for (int64_t i = 0; applies_to(&rules_of(problem, RULE_DIRICHLET)[r], number) && i < count;
             i++)
            fix_vertex(heat, ((const local_index *)side->rows.items)[i], r);

    rule *rules = TAKE(&heat->memory, rule, open_rules);
    side->load =
        (sampled_coefficient){.items = count, .sites = sites, .rules = rules, .term = TERM_LOAD};
    for (int kind = RULE_KINDS - 1; rules && kind >= RULE_FLUX; kind--)
        for (int64_t r = 0; r < problem->rules[kind].count; r++)
            if (applies_to(&rules_of(problem, (rule_kind)kind)[r], number))
                rules[side->load.rule_count++] = rules_of(problem, (rule_kind)kind)[r];
    side->transfer = side->load;
    side->transfer.term = TERM_TRANSFER;
    heat_add_coefficient(heat, &side->transfer);
    heat_add_coefficient(heat, &side->load);
}

static void add_material(hlg_heat *heat, sampled_coefficient *sampled, rule_kind kind,
                         rule_term term)
{
    *sampled = (sampled_coefficient){.items = heat->vertex_sites.rows,
                                     .sites = heat->vertex_sites,
                                     .rules = rules_of(&heat->problem, kind),
                                     .rule_count = 1,
                                     .term = term};
    sampled->sites.points = kind == RULE_CONDUCTIVITY ? 2 * heat->mesh->dimension : 1;
    heat_add_coefficient(heat, sampled);
}

static hlg_status open_parts(hlg_heat *heat)
{
    const hlg_mesh *mesh = heat->mesh;
    stencil_parts *all = heat->parts = TAKE_ZEROED(&heat->memory, stencil_parts, 1);
    TRY(agree(heat->context));
    stencil_work *work = &all->work;
    work->grid = mesh->grid;
    work->first = mesh->layout.starts[heat->context->rank];
    work->rows = mesh->layout.halo.owned;
    work->ids = heat->vertex_sites.ids;
    work->neighbours = heat->vertex_sites.neighbours;
    work->ghosts_before = mesh->layout.halo.ghost_starts[heat->context->rank];

    for (int axis = 0; axis < (heat->problem.is_anisotropic ? mesh->dimension : 1); axis++)
        add_material(heat, &all->terms.diffusion[axis], RULE_CONDUCTIVITY, (rule_term)axis);
    add_material(heat, &all->terms.mass, RULE_CAPACITY, TERM_VALUE);
    if (heat->problem.source_has_transfer)
        add_material(heat, &all->terms.transfer, RULE_SOURCE, TERM_TRANSFER);
    add_material(heat, &all->terms.load, RULE_SOURCE, TERM_LOAD);
    for (int side = 0; side < 2 * mesh->dimension; side++)
        open_side(heat, work, side, &all->sides[side]);
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

static hlg_status build_pattern(hlg_heat *heat)
{
    hlg_context *context = heat->context;
    const stencil_parts *all = heat->parts;
    sparse_matrix *matrix = heat->system.matrix;
    sparse_rows *pattern = &matrix->pattern;
    pattern->offsets = TAKE_DEVICE(&matrix->memory, int64_t, pattern->rows + 1);
    TRY(agree(context));
    context->device->fill(context, pattern->offsets + pattern->rows, 1, 0);
    heat->kernels->run_stencil(context, STENCIL_COUNT, &all->work, pattern, NULL, NULL);
    context->device->scan(context, pattern->offsets, pattern->rows + 1);
    context->device->download(context, &pattern->nonzeros, pattern->offsets + pattern->rows,
                              sizeof(int64_t));
    pattern->all_nonzeros = pattern->nonzeros;
    pattern->targets = TAKE_DEVICE(&matrix->memory, local_index, pattern->nonzeros);
    heat->kernels->run_stencil(context, STENCIL_COLUMNS, &all->work, pattern, NULL, NULL);
    context->device->wait(context);
    return matrix_take_values(matrix);
}

static void fill(hlg_heat *heat, term_weights weights, double *values, double *rhs)
{
    stencil_parts *all = heat->parts;
    weigh_terms(&all->terms, weights, &all->work.form);
    all->work.transfer = weighted(&all->terms.transfer, weights.transfer);
    for (int side = 0; side < 2 * heat->mesh->dimension; side++) {
        all->work.side_mass[side] = weighted(&all->sides[side].transfer, weights.transfer);
        all->work.side_load[side] = weighted(&all->sides[side].load, weights.load);
    }
    heat->kernels->run_stencil(heat->context, values ? STENCIL_VALUES : STENCIL_LOAD, &all->work,
                               &heat->system.matrix->pattern, values, rhs);
}

const discretization STENCIL_DISCRETIZATION = {
    .open = open_parts, .build_pattern = build_pattern, .fill = fill};
