/* Dividing this rank's part of each side and region into patches, which results.c measures. */
#include "heat/results.h"

#include "comm/collective.h"
#include "heat/elements.h"
#include "heat/stencil.h"
#include "mesh/grid_mesh.h"

static void list_stencil_side(heat_run *run, share_plan *shares, int number)
{
    const hlg_heat *heat = run->heat;
    const heat_report *report = heat->report;
    const stencil_side *side = &((const stencil_parts *)heat->parts)->sides[number];
    const local_index *rows = side->rows.items;
    int64_t group = group_of_tag(heat, heat->mesh->dimension - 1, number + 1);
    int64_t all = report->all_sides;
    patch whole = {.kind = PATCH_CONTROL_VOLUMES,
                   .group = group,
                   .role = ROLE_INFLOW,
                   .items = keep_on_device(run, rows, side->rows.count, sizeof *rows),
                   .count = side->rows.count,
                   .load = &side->load,
                   .transfer = &side->transfer,
                   .side = number};
    add_patch(run, whole);
    whole.group = all;
    whole.role = ROLE_GROUP_ONLY;
    if (all != NO_GROUP)
        add_patch(run, whole);
    if (!report->groups[group].is_fixed && (all == NO_GROUP || !report->groups[all].is_fixed))
        return;

    face_set faces = {.face = number,
                      .items = whole.items,
                      .count = whole.count,
                      .first_share = shares->vertices.count};
    local_index *inward = TAKE(shares->scratch, local_index, faces.count);
    for (int64_t i = 0; inward && i < faces.count; i++) {
        local_index share = add_share(shares, rows[i]);
        give_share(shares, share, group);
        give_share(shares, share, all);
        inward[i] = stencil_neighbour(heat->mesh, rows[i], number ^ 1);
    }
    faces.inward = keep_on_device(run, inward, faces.count, sizeof *inward);
    list_append(&run->memory, &run->gauges->face_sets, &faces, 1, sizeof faces);
}

static void list_stencil(heat_run *run, share_plan *shares)
{
    const hlg_heat *heat = run->heat;
    const stencil_parts *parts = heat->parts;
    add_patch(run, (patch){.kind = PATCH_CONTROL_VOLUMES,
                           .group = heat->report->all_regions,
                           .role = ROLE_SOURCE,
                           .count = parts->work.rows,
                           .load = &parts->terms.load,
                           .transfer = &parts->terms.transfer,
                           .side = NO_SIDE});
    for (int side = 0; side < 2 * heat->mesh->dimension; side++)
        list_stencil_side(run, shares, side);
}

/* A lumped second-order cell has one quadrature for its inflow, and another for its shape. */
static void add_cells(heat_run *run, patch cells)
{
    const element_type *type = &ELEMENT_TYPES[cells.work->kind];
    patch shape = cells;
    shape.load = shape.transfer = NULL;
    if (cells.load && type->nodes > type->corners && run->heat->problem.mass == MASS_LUMPED) {
        add_patch(run, shape);
        cells.wants_temperatures = false;
    }
    add_patch(run, cells);
}

/* Adds a copy of `model` for each group among the entries of a block from `begin` to before `end`.
 * The entries are sorted into groups by counting. */
static void add_by_group(heat_run *run, patch model, int64_t begin, int64_t end, pool *scratch)
{
    const hlg_heat *heat = run->heat;
    const mesh_block *block = &heat->mesh->blocks[model.work->kind];
    int dimension = ELEMENT_TYPES[model.work->kind].dimension;
    int64_t bins = heat->report->count + 1; /* The first is for NO_GROUP. */
    int64_t *cursors = TAKE_ZEROED(scratch, int64_t, bins);
    local_index *sorted = NULL;
    for (int round = 0; round < 2 && !failed(heat->context); round++) {
        int64_t bin = 0;
        for (int64_t i = begin; i < end; i++) {
            if (i == begin || block->tags[i] != block->tags[i - 1])
                bin = 1 + group_of_tag(heat, dimension, block->tags[i]);
            int64_t repeat = i - block->cells.count;
            if (sorted)
                sorted[cursors[bin]] = (local_index)(repeat < 0 ? i : block->originals[repeat]);
            cursors[bin]++;
        }
        if (round == 0) {
            cpu_device.scan(heat->context, cursors, bins);
            sorted = TAKE(scratch, local_index, end - begin);
        }
    }
    for (int64_t bin = 0, first = 0; sorted && bin < bins; first = cursors[bin++]) {
        model.group = bin - 1;
        model.count = cursors[bin] - first;
        if (model.count == 0 || (model.group == NO_GROUP && model.role == ROLE_GROUP_ONLY))
            continue;
        model.items = begin == 0 && model.count == end
                          ? NULL
                          : keep_on_device(run, sorted + first, model.count, sizeof *sorted);
        add_cells(run, model);
    }
    pool_drop(scratch, sorted);
}

/* A cell that is in several regions counts in the balance only where it is listed first. */
static void list_regions(heat_run *run, const element_part *part, pool *scratch)
{
    const mesh_block *block = &run->heat->mesh->blocks[part->kind];
    patch cells = {.kind = PATCH_CELLS,
                   .group = run->heat->report->all_regions,
                   .role = ROLE_SOURCE,
                   .count = part->cells.count,
                   .load = &part->terms.load,
                   .transfer = &part->terms.transfer,
                   .work = &part->work,
                   .wants_temperatures = true};
    if (cells.group != NO_GROUP || !block->tags) {
        add_cells(run, cells);
        return;
    }
    add_by_group(run, cells, 0, cells.count, scratch);
    cells.role = ROLE_GROUP_ONLY;
    add_by_group(run, cells, cells.count, block->listed, scratch);
}

/* Returns a patch for the areas and temperatures of some facets, lines or points. */
static patch patch_of_facets(heat_run *run, element_kind kind, cell_list facets)
{
    const struct shared_references *references = references_of(run->heat, kind);
    element_work *work = TAKE(&run->memory, element_work, 1);
    if (!work)
        return (patch){0};
    *work = (element_work){.kind = kind,
                           .cells = cells_to_device(&run->memory, facets),
                           .references = references->on_device,
                           .points = run->heat->vertex_sites.coordinates};
    return (patch){.kind = PATCH_CELLS,
                   .group = run->heat->report->all_sides,
                   .count = facets.count,
                   .work = work,
                   .wants_temperatures = true};
}

static void list_sides(heat_run *run, element_kind kind, pool *scratch)
{
    const mesh_block *block = &run->heat->mesh->blocks[kind];
    const list *outer = &((const element_parts *)run->heat->parts)->outer[kind];
    int width = ELEMENT_TYPES[kind].nodes;
    if (block->tags && block->listed > 0) {
        patch named = patch_of_facets(run, kind, block->cells);
        if (named.work)
            add_by_group(run, named, 0, named.count, scratch);
    }
    if (outer->count > 0) {
        cell_list facets = {.count = outer->count / width, .width = width, .nodes = outer->items};
        add_patch(run, patch_of_facets(run, kind, facets));
    }
}

hlg_status heat_list_patches(heat_run *run, share_plan *shares)
{
    const hlg_heat *heat = run->heat;
    if (heat->mesh->is_stencil) {
        list_stencil(run, shares);
        return agree(heat->context);
    }
    const list *parts = &((const element_parts *)heat->parts)->parts;
    for (int64_t i = 0; i < parts->count; i++) {
        const element_part *part = ((element_part **)parts->items)[i];
        if (!part->side_rule)
            list_regions(run, part, shares->scratch);
        else
            add_patch(run, (patch){.kind = PATCH_CELLS,
                                   .group = side_of_rule(heat, part->side_rule),
                                   .role = ROLE_INFLOW,
                                   .count = part->cells.count,
                                   .load = &part->terms.load,
                                   .transfer = &part->terms.transfer,
                                   .work = &part->work});
    }
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        if (ELEMENT_TYPES[kind].dimension < heat->mesh->dimension)
            list_sides(run, (element_kind)kind, shares->scratch);
    return heat_match_facets(run, shares);
}
