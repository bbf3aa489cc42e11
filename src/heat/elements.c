/* The finite-element discretization. */
#include "heat/elements.h"

#include "comm/collective.h"
#include "core/device.h"
#include "mesh/boundary.h"

const struct shared_references *references_of(hlg_heat *heat, element_kind kind)
{
    struct shared_references *shared = &((element_parts *)heat->parts)->references[kind];
    if (shared->on_device)
        return shared;
    reference_element *made = shared->on_host = TAKE(&heat->memory, reference_element, 2);
    if (!made)
        return NULL;
    make_reference_element(kind, &made[0]);
    make_split_element(kind, &made[1]);
    shared->on_device = pool_to_device(&heat->memory, made, 2, sizeof *made);
    return shared;
}

static element_part *add_part(hlg_heat *heat, element_kind kind, cell_list cells)
{
    element_parts *all = heat->parts;
    const struct shared_references *references = cells.count > 0 ? references_of(heat, kind) : NULL;
    element_part *part = references ? TAKE_ZEROED(&heat->memory, element_part, 1) : NULL;
    element_part **slot = part ? EXTEND(&heat->memory, &all->parts, element_part *, 1) : NULL;
    if (!slot)
        return NULL;
    part->kind = kind;
    part->cells = cells;
    part->work = (element_work){.kind = kind,
                                .list_index = (int)all->parts.count - 1,
                                .cells = cells_to_device(&heat->memory, cells),
                                .references = references->on_device,
                                .points = heat->vertex_sites.coordinates};
    part->sites = (site_map){.points = references->on_host->points,
                             .coordinates = part->work.points,
                             .nodes = part->work.cells.nodes,
                             .width = cells.width,
                             .reference = part->work.references};
    return *slot = part;
}

static void add_part_coefficient(hlg_heat *heat, element_part *part, sampled_coefficient *sampled,
                                 sampled_coefficient given, rule_term term)
{
    *sampled = given;
    sampled->term = term;
    sampled->items = part->cells.count;
    sampled->sites = part->sites;
    heat_add_coefficient(heat, sampled);
}

/* Refuses cells that keep the default conductivity or capacity while other regions are given one,
 * because that is almost certainly an oversight. */
static void check_covered(const hlg_heat *heat, const mesh_block *block,
                          const sampled_coefficient *material, const int64_t *choices)
{
    if (!material->rules[0].is_default || material->rules[0].kind == RULE_SOURCE)
        return;
    const char *option = rule_name(material->rules[0].kind);
    for (int64_t cell = 0; cell < block->cells.count && !failed(heat->context); cell++) {
        if (choices[cell] != 0)
            continue;
        const mesh_group *region =
            block->tags ? mesh_group_of(heat->mesh, heat->mesh->dimension, block->tags[cell])
                        : NULL;
        vector3 at = heat->mesh->points[block->cells.nodes[cell * block->cells.width]];
        if (region)
            fail(heat->context, HLG_BAD_INPUT,
                 "the region '%s' has no %s, though others have; give --%s '%s=VALUE', or --%s "
                 "VALUE "
                 "for all the rest",
                 region->name, option, option, region->name, option);
        else
            fail(heat->context, HLG_BAD_INPUT,
                 "the cell at (%g, %g, %g) is in no region, and so has no %s; give --%s VALUE for "
                 "all such cells",
                 at.x, at.y, at.z, option, option);
    }
}

/* Each cell takes the last rule for a region that it is in, or else rule 0, which
 * holds everywhere. */
static sampled_coefficient material_of(hlg_heat *heat, const mesh_block *block, rule_kind kind)
{
    sampled_coefficient material = {.items = block->cells.count,
                                    .rules = rules_of(&heat->problem, kind),
                                    .rule_count = heat->problem.rules[kind].count};
    int64_t *choices =
        material.rule_count > 1 ? TAKE_ZEROED(&heat->memory, int64_t, material.items) : NULL;
    if (!choices)
        return material;
    for (int64_t r = 1; block->tags && r < material.rule_count; r++)
        for (int64_t i = 0; i < block->listed; i++)
            if (block->tags[i] == material.rules[r].group->tag)
                choices[i < material.items ? i : block->originals[i - material.items]] = r;
    check_covered(heat, block, &material, choices);
    heat_list_by_rule(heat, &material, choices, 0);
    pool_drop(&heat->memory, choices);
    return material;
}

/* Returns the cells of one kind on a rule's side. For a named side their nodes are allocated from
 * `owner`; for the side "all" they are those of element_parts.outer. */
static cell_list side_cells(const hlg_heat *heat, const rule *applied, element_kind kind,
                            pool *owner)
{
    const element_parts *all = heat->parts;
    const mesh_block *block = &heat->mesh->blocks[kind];
    int width = ELEMENT_TYPES[kind].nodes;
    list nodes = applied->group ? (list){0} : all->outer[kind];
    bool searching =
        applied->group && block->tags && applied->group->dimension == ELEMENT_TYPES[kind].dimension;
    for (int64_t cell = 0; searching && cell < block->listed; cell++) {
        local_index *added = block->tags[cell] == applied->group->tag
                                 ? EXTEND(owner, &nodes, local_index, width)
                                 : NULL;
        if (added)
            memcpy(added, block->cells.nodes + cell * width, (size_t)width * sizeof *added);
    }
    return (cell_list){.count = nodes.count / width, .width = width, .nodes = nodes.items};
}

static void apply_side_rule(hlg_heat *heat, rule_kind applies, int64_t index, element_kind kind)
{
    const rule *applied = &rules_of(&heat->problem, applies)[index];
    cell_list cells = side_cells(heat, applied, kind, &heat->memory);
    if (applies == RULE_DIRICHLET) {
        for (int64_t i = 0; i < cells.count * cells.width; i++)
            fix_vertex(heat, cells.nodes[i], index);
        return;
    }
    element_part *part = add_part(heat, kind, cells);
    if (!part)
        return;
    const sampled_coefficient alone = {.rules = applied, .rule_count = 1};
    part->side_rule = applied;
    if (has_transfer(applied))
        add_part_coefficient(heat, part, &part->terms.transfer, alone, TERM_TRANSFER);
    add_part_coefficient(heat, part, &part->terms.load, alone, TERM_LOAD);
}

static void apply_materials(hlg_heat *heat, const mesh_block *block, element_part *part)
{
    sampled_terms *terms = &part->terms;
    sampled_coefficient conductivity = material_of(heat, block, RULE_CONDUCTIVITY);
    for (int axis = 0; axis < (heat->problem.is_anisotropic ? 3 : 1); axis++)
        add_part_coefficient(heat, part, &terms->diffusion[axis], conductivity, (rule_term)axis);
    add_part_coefficient(heat, part, &terms->mass, material_of(heat, block, RULE_CAPACITY),
                         TERM_VALUE);
    sampled_coefficient source = material_of(heat, block, RULE_SOURCE);
    if (heat->problem.source_has_transfer)
        add_part_coefficient(heat, part, &terms->transfer, source, TERM_TRANSFER);
    add_part_coefficient(heat, part, &terms->load, source, TERM_LOAD);
}

/* Collective. Finds the facets of the side "all", if any rule uses it. */
static hlg_status find_all_side(hlg_heat *heat)
{
    const hlg_mesh *mesh = heat->mesh;
    element_parts *all = heat->parts;
    bool wanted = false;
    for (int kind = MATERIAL_RULES; kind < RULE_KINDS; kind++)
        for (int64_t r = 0; r < heat->problem.rules[kind].count; r++)
            wanted |= !rules_of(&heat->problem, (rule_kind)kind)[r].group;
    if (wanted && !mesh->is_grid) {
        TRY(mesh_find_outer_faces(mesh, &heat->memory, all->outer));
        int64_t nodes = 0;
        for (int kind = 0; kind < ELEMENT_KINDS; kind++)
            nodes += all->outer[kind].count;
        return max_over_ranks(heat->context, nodes) > 0
                   ? HLG_OK
                   : fail(heat->context, HLG_BAD_INPUT,
                          "the side 'all' touches no cell, because the mesh is a closed surface; "
                          "if it is meant as "
                          "a solid, add a Physical Volume in Gmsh and mesh it in 3D");
    }
    /* A grid lists no facets but its outer ones. */
    for (int kind = 0; wanted && kind < ELEMENT_KINDS; kind++) {
        const cell_list *cells = &mesh->blocks[kind].cells;
        if (ELEMENT_TYPES[kind].dimension < mesh->dimension)
            all->outer[kind] = (list){.items = cells->nodes, .count = cells->count * cells->width};
    }
    return HLG_OK;
}

static hlg_status open_parts(hlg_heat *heat)
{
    heat->parts = TAKE_ZEROED(&heat->memory, element_parts, 1);
    int64_t rules = 0;
    for (int kind = 0; kind < RULE_KINDS; kind++)
        rules += heat->problem.rules[kind].count;
    if (rules * 3 + 2 * (int64_t)ELEMENT_KINDS >= MOST_CELL_LISTS)
        fail(heat->context, HLG_BAD_INPUT, "a problem has at most 10,000 materials and conditions");
    TRY(agree(heat->context));
    TRY(find_all_side(heat));
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        const mesh_block *block = &heat->mesh->blocks[kind];
        bool inner = ELEMENT_TYPES[kind].dimension == heat->mesh->dimension;
        element_part *part = inner ? add_part(heat, (element_kind)kind, block->cells) : NULL;
        if (part)
            apply_materials(heat, block, part);
        for (int applies = MATERIAL_RULES; !inner && applies < RULE_KINDS; applies++)
            for (int64_t r = 0; r < heat->problem.rules[applies].count; r++)
                apply_side_rule(heat, (rule_kind)applies, r, (element_kind)kind);
    }
    heat->context->device->wait(heat->context);
    return agree(heat->context);
}

static hlg_status build_pattern(hlg_heat *heat)
{
    const hlg_mesh *mesh = heat->mesh;
    const element_parts *all = heat->parts;
    pool *memory = &heat->system.matrix->memory;
    cell_list *lists = TAKE(memory, cell_list, all->parts.count + ELEMENT_KINDS + 1);
    int count = 0;
    for (; lists && count < all->parts.count; count++) {
        element_part *part = ((element_part **)all->parts.items)[count];
        cell_list *cells = &part->work.cells;
        cells->places =
            TAKE_DEVICE(memory, local_index, cells->count * cells->width * cells->width);
        lists[count] = *cells;
    }
    /* The pattern includes every facet, with a condition or without, because other ranks expect its
     * entries in their rows. */
    for (int kind = 0; lists && kind < ELEMENT_KINDS; kind++)
        if (ELEMENT_TYPES[kind].dimension == mesh->dimension - 1)
            lists[count++] = cells_to_device(memory, mesh->blocks[kind].cells);
    if (lists)
        lists[count++] = cells_to_device(memory, mesh->expected);
    return matrix_build_pattern(heat->system.matrix, lists, count);
}

static void fill(hlg_heat *heat, term_weights weights, double *values, double *rhs)
{
    hlg_context *context = heat->context;
    const element_parts *all = heat->parts;
    const sparse_matrix *matrix = heat->system.matrix;
    context->device->fill(context, values, values ? matrix->pattern.all_nonzeros : 0, 0);
    context->device->fill(context, rhs, matrix->pattern.all_rows, 0);
    for (int64_t i = 0; i < all->parts.count; i++) {
        element_part *part = ((element_part **)all->parts.items)[i];
        weak_form *form = &part->work.form;
        coefficient transfer = weighted(&part->terms.transfer, weights.transfer);
        weigh_terms(&part->terms, weights, form);
        if (form->mass.factor == 0) {
            form->mass = transfer;
            transfer.factor = 0;
        }
        if (form->diffusion.factor != 0 || form->mass.factor != 0 || form->load.factor != 0)
            heat->kernels->add_elements(context, &part->work, &matrix->pattern, &matrix->incidence,
                                        values, rhs);
        if (transfer.factor == 0)
            continue;
        /* The kernels know only one term of the mass matrix's kind. */
        element_work second = part->work;
        second.form = (weak_form){.mass = transfer, .lumped = form->lumped};
        heat->kernels->add_elements(context, &second, &matrix->pattern, &matrix->incidence, values,
                                    rhs);
    }
}

/* Lumps the first-order cells for which the step is too short, and returns whether there are any.
 */
static bool lump_cells(hlg_heat *heat, element_part *part, double step_length, bool *changed)
{
    hlg_context *context = heat->context;
    pass_range cells = over_items(part->cells.count);
    coefficient *chosen = &part->work.form.lumped;
    lumping_job job = {.sites = part->sites, .step_length = step_length, .lumped = part->lumped};
    weigh_terms(&part->terms, (term_weights){.conduction = 1, .mass = 1}, &job.form);
    tally found = {.sums[CELLS_LUMPED] = step_length == 0 ? cells.end : 0};
    if (step_length > 0 && step_length < INFINITY)
        found = run_choose_lumping(context, cells, &job);
    int64_t lumped = found.sums[CELLS_LUMPED];
    bool mixed = lumped > 0 && lumped < cells.end;
    if (mixed && !part->lumped) {
        job.lumped = part->lumped = TAKE_DEVICE_ZEROED(&heat->memory, double, cells.end);
        run_choose_lumping(context, cells, &job);
    }
    coefficient now = {lumped > 0, mixed ? part->lumped : NULL, 1};
    *changed |= found.sums[CELLS_CHANGED] > 0 || now.factor != chosen->factor ||
                now.values != chosen->values;
    *chosen = now;
    return lumped > 0;
}

/* Convection couples neighbours as the mass does, so facets are lumped if any cell is. */
static hlg_status lump_mass(hlg_heat *heat, double step_length, bool *changed)
{
    enum { NONE_LUMPED, NONE_CHANGED };
    const element_parts *all = heat->parts;
    element_part **parts = all->parts.items;
    int64_t minima[] = {true, true};
    for (int64_t i = 0; i < all->parts.count; i++) {
        const element_type *type = &ELEMENT_TYPES[parts[i]->kind];
        if (type->nodes > type->corners)
            parts[i]->work.form.lumped = (coefficient){.factor = step_length == 0};
        else if (!parts[i]->side_rule && lump_cells(heat, parts[i], step_length, changed))
            minima[NONE_LUMPED] = false;
    }
    minima[NONE_CHANGED] = !*changed;
    TRY(agree_on_minima(heat->context, minima, COUNT_OF(minima)));
    *changed = !minima[NONE_CHANGED];
    for (int64_t i = 0; i < all->parts.count; i++) {
        const element_type *type = &ELEMENT_TYPES[parts[i]->kind];
        if (parts[i]->side_rule && type->nodes == type->corners)
            parts[i]->work.form.lumped = (coefficient){.factor = !minima[NONE_LUMPED]};
    }
    return HLG_OK;
}

static void mark_convecting(const hlg_heat *heat, int64_t *marks)
{
    const element_parts *all = heat->parts;
    pool scratch = pool_open(heat->context);
    for (int64_t i = 0; i < all->parts.count; i++) {
        const element_part *part = ((element_part **)all->parts.items)[i];
        coefficient transfer = part->terms.transfer.on_device;
        if (transfer.factor == 0)
            continue;
        transfer.values = pool_to_host(&scratch, transfer.values,
                                       part->cells.count * transfer.per_item, sizeof(double));
        for (int64_t cell = 0; cell < part->cells.count && !failed(heat->context); cell++)
            for (int point = 0; point < transfer.per_item; point++)
                marks[part->cells.nodes[cell * part->cells.width]] |=
                    coefficient_at(transfer, cell, point) != 0;
    }
    pool_close(&scratch);
}

const discretization ELEMENT_DISCRETIZATION = {open_parts, build_pattern, fill, lump_mass,
                                               mark_convecting};
