/* The finite-volume discretization, on a grid without elements; fem/stencil_math.h has the
 * formulas. No coordinates are stored, and a grid in id order needs no table of neighbours. */
#include "heat/private.h"

#include "comm/collective.h"
#include "core/device.h"
#include "mesh/grid_mesh.h"

typedef struct stencil_side {
    list rows; /* Of local_index: this rank's rows on the side, increasing. */
    sampled_coefficient mass, load;
} stencil_side;

typedef struct stencil_parts {
    stencil_work work;
    sampled_coefficient diffusion, mass, load;
    stencil_side sides[6];
} stencil_parts;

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
    if (work->ids || problem->rules[RULE_CONVECTION].count + problem->rules[RULE_FLUX].count > 0)
        sites.nodes = work->side_rows[number] =
            pool_to_device(&heat->memory, side->rows.items, count, sizeof(local_index));
    for (int64_t r = 0; r < problem->rules[RULE_DIRICHLET].count; r++)
        for (int64_t i = 0; applies_to(&rules_of(problem, RULE_DIRICHLET)[r], number) && i < count;
             i++)
            fix_vertex(heat, ((const local_index *)side->rows.items)[i], r);

    /* The convection rules come first. The side's mass term uses them alone, and its load uses them
     * and the fluxes. */
    rule *rules = TAKE(&heat->memory, rule,
                       problem->rules[RULE_CONVECTION].count + problem->rules[RULE_FLUX].count);
    side->load = (sampled_coefficient){.items = count, .sites = sites, .rules = rules};
    for (int kind = RULE_CONVECTION; rules && kind >= RULE_FLUX; kind--) {
        side->mass = side->load;
        for (int64_t r = 0; r < problem->rules[kind].count; r++)
            if (applies_to(&rules_of(problem, (rule_kind)kind)[r], number))
                rules[side->load.rule_count++] = rules_of(problem, (rule_kind)kind)[r];
    }
    side->load.times_ambient = true;
    heat_add_coefficient(heat, &side->mass);
    heat_add_coefficient(heat, &side->load);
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
    work->neighbours = pool_to_device(&heat->memory, mesh->neighbours,
                                      work->rows * 2 * mesh->dimension, sizeof(local_index));
    work->ghosts_before = mesh->layout.halo.ghost_starts[heat->context->rank];

    sampled_coefficient *materials[MATERIAL_RULES] = {&all->diffusion, &all->mass, &all->load};
    for (int kind = 0; kind < MATERIAL_RULES; kind++) {
        *materials[kind] = (sampled_coefficient){.items = work->rows,
                                                 .sites = heat->vertex_sites,
                                                 .rules = rules_of(&heat->problem, (rule_kind)kind),
                                                 .rule_count = 1};
        materials[kind]->sites.points = kind == RULE_CONDUCTIVITY ? 2 * mesh->dimension : 1;
        heat_add_coefficient(heat, materials[kind]);
    }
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
    all->work.form = (weak_form){.diffusion = weighted(&all->diffusion, weights.conduction),
                                 .mass = weighted(&all->mass, weights.mass),
                                 .load = weighted(&all->load, weights.load)};
    for (int side = 0; side < 2 * heat->mesh->dimension; side++) {
        all->work.side_mass[side] = weighted(&all->sides[side].mass, weights.convection);
        all->work.side_load[side] = weighted(&all->sides[side].load, weights.load);
    }
    heat->kernels->run_stencil(heat->context, values ? STENCIL_VALUES : STENCIL_LOAD, &all->work,
                               &heat->system.matrix->pattern, values, rhs);
}

const discretization STENCIL_DISCRETIZATION = {
    .open = open_parts, .build_pattern = build_pattern, .fill = fill};
