/* The finite-element discretization. It is assembled in parts: one for each kind of cell, and one
 * for each kind of facet under each flux or convection rule. */
#include "heat/private.h"

#include "comm/collective.h"
#include "core/device.h"
#include "mesh/boundary.h"

/* For a cell of diameter h, a step shorter than this times c h^2 / k makes the mass matrix couple
 * neighbours more strongly than conduction does. Heating one node then cools its neighbour. The
 * threshold is exact for a line of linear elements under BDF2. */
static const double SHORTEST_CONSISTENT_STEP = 0.25;

typedef struct element_part {
    const hlg_mesh *mesh;
    element_kind kind;
    bool is_boundary;
    cell_list cells;                 /* On the host. */
    reference_element references[2]; /* As in element_work. */
    sampled_coefficient diffusion, mass, load;
    double *lumped; /* Host: [cells] 1 or 0; allocated only if some cells but not all are lumped. */
    double *device_lumped;
    element_work work;
} element_part;

typedef struct element_parts {
    list parts;                /* Of element_part *. */
    list outer[ELEMENT_KINDS]; /* Of local_index: the facets of the side "all". */
} element_parts;

static vector3 quadrature_place(const void *where, int64_t cell, int point)
{
    const element_part *part = where;
    vector3 corners[MOST_NODES] = {{0}};
    mesh_gather_points(part->mesh, &part->cells, cell, corners);
    return position_at_sample(part->cells.width, corners, &part->references[0].at[point]);
}

static element_part *add_part(hlg_heat *heat, element_kind kind, cell_list cells)
{
    element_parts *all = heat->parts;
    element_part *part = cells.count > 0 ? TAKE_ZEROED(&heat->memory, element_part, 1) : NULL;
    element_part **slot = part ? EXTEND(&heat->memory, &all->parts, element_part *, 1) : NULL;
    if (!slot)
        return NULL;
    part->mesh = heat->mesh;
    part->kind = kind;
    part->is_boundary = ELEMENT_TYPES[kind].dimension < heat->mesh->dimension;
    part->cells = cells;
    make_reference_element(kind, &part->references[0]);
    make_split_element(kind, &part->references[1]);
    return *slot = part;
}

static void add_part_coefficient(hlg_heat *heat, element_part *part, sampled_coefficient *sampled,
                                 sampled_coefficient given)
{
    *sampled = given;
    sampled->place = quadrature_place;
    sampled->where = part;
    heat_add_coefficient(heat, sampled, part->cells.count, part->references[0].points);
}

/* Refuses cells that keep the default conductivity or capacity while other regions are given one,
 * because that is almost certainly an oversight. */
static void check_covered(const hlg_heat *heat, const mesh_block *block,
                          const sampled_coefficient *material)
{
    if (!material->choices || !material->rules[0].is_default ||
        material->rules[0].kind == RULE_SOURCE)
        return;
    const char *option = rule_name(material->rules[0].kind);
    for (int64_t cell = 0; cell < block->cells.count && !failed(heat->context); cell++) {
        if (material->choices[cell] != 0)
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
    sampled_coefficient material = {.rules = rules_of(&heat->problem, kind),
                                    .rule_count = heat->problem.rules[kind].count};
    uint16_t *choices =
        material.rule_count > 1 ? TAKE_ZEROED(&heat->memory, uint16_t, block->cells.count) : NULL;
    for (int64_t r = 1; choices && block->tags && r < material.rule_count; r++)
        for (int64_t i = 0; i < block->listed; i++)
            if (block->tags[i] == material.rules[r].group->tag)
                choices[i < block->cells.count ? i : block->originals[i - block->cells.count]] =
                    (uint16_t)r;
    material.choices = choices;
    check_covered(heat, block, &material);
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
    if (part && applies == RULE_CONVECTION)
        add_part_coefficient(heat, part, &part->mass,
                             (sampled_coefficient){.rules = applied, .rule_count = 1});
    if (part)
        add_part_coefficient(
            heat, part, &part->load,
            (sampled_coefficient){.rules = applied, .rule_count = 1, .times_ambient = true});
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
        if (part) {
            add_part_coefficient(heat, part, &part->diffusion,
                                 material_of(heat, block, RULE_CONDUCTIVITY));
            add_part_coefficient(heat, part, &part->mass, material_of(heat, block, RULE_CAPACITY));
            add_part_coefficient(heat, part, &part->load, material_of(heat, block, RULE_SOURCE));
        }
        for (int applies = MATERIAL_RULES; !inner && applies < RULE_KINDS; applies++)
            for (int64_t r = 0; r < heat->problem.rules[applies].count; r++)
                apply_side_rule(heat, (rule_kind)applies, r, (element_kind)kind);
    }
    return agree(heat->context);
}

static hlg_status build_pattern(hlg_heat *heat)
{
    const hlg_mesh *mesh = heat->mesh;
    const element_parts *all = heat->parts;
    pool *memory = &heat->system.matrix->memory;
    const vector3 *points =
        pool_to_device(memory, mesh->points, mesh_columns(mesh), sizeof *points);
    cell_list *lists = TAKE(memory, cell_list, all->parts.count + ELEMENT_KINDS + 1);
    int count = 0;
    for (; lists && count < all->parts.count; count++) {
        element_part *part = ((element_part **)all->parts.items)[count];
        lists[count] = cells_to_device(memory, part->cells);
        lists[count].places = TAKE_DEVICE(
            memory, local_index, part->cells.count * part->cells.width * part->cells.width);
        part->work = (element_work){
            .kind = part->kind, .list_index = count, .cells = lists[count], .points = points};
        part->work.references =
            pool_to_device(memory, part->references, 2, sizeof *part->references);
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
    context->device->fill(context, values, matrix->pattern.all_nonzeros, 0);
    context->device->fill(context, rhs, matrix->pattern.all_rows, 0);
    for (int64_t i = 0; i < all->parts.count; i++) {
        element_part *part = ((element_part **)all->parts.items)[i];
        weak_form *form = &part->work.form;
        form->diffusion = weighted(&part->diffusion, weights.conduction);
        form->mass = weighted(&part->mass, part->is_boundary ? weights.convection : weights.mass);
        form->load = weighted(&part->load, weights.load);
        if (form->diffusion.factor != 0 || form->mass.factor != 0 || form->load.factor != 0)
            heat->kernels->add_elements(context, &part->work, &matrix->pattern, &matrix->incidence,
                                        values, rhs);
    }
}

static double host_value(const sampled_coefficient *sampled, int64_t cell, int point)
{
    coefficient on_host = sampled->on_device;
    on_host.values = sampled->host;
    return coefficient_at(on_host, cell, point);
}

static bool is_step_too_short(const element_part *part, int64_t cell, double step_length)
{
    const element_type *type = &ELEMENT_TYPES[part->kind];
    vector3 corners[MOST_NODES] = {{0}};
    mesh_gather_points(part->mesh, &part->cells, cell, corners);
    double squared_diameter = 0;
    for (int i = 1; i < type->corners; i++)
        for (int j = 0; j < i; j++) {
            vector3 edge = plus_scaled(corners[i], corners[j], -1);
            squared_diameter = GREATER(squared_diameter, dot(edge, edge));
        }
    double shortest = SHORTEST_CONSISTENT_STEP * squared_diameter;
    bool varies = part->diffusion.place || part->mass.place;
    for (int point = 0; point < (varies ? part->references[0].points : 1); point++)
        if (host_value(&part->diffusion, cell, point) * step_length <
            host_value(&part->mass, cell, point) * shortest)
            return true;
    return false;
}

/* Marks the cells for which the step is too short as lumped, and returns whether there are any. */
static bool lump_cells(hlg_heat *heat, element_part *part, double step_length)
{
    hlg_context *context = heat->context;
    int64_t count = part->cells.count;
    bool first = is_step_too_short(part, 0, step_length);
    int64_t alike = step_length > 0 && step_length < INFINITY ? 1 : count;
    while (alike < count && is_step_too_short(part, alike, step_length) == first)
        alike++;
    part->work.form.lumped = (coefficient){.factor = first};
    if (alike == count)
        return first;

    if (!part->device_lumped) {
        part->lumped = TAKE(&heat->memory, double, count);
        part->device_lumped =
            context->device->is_host ? part->lumped : TAKE_DEVICE(&heat->memory, double, count);
    }
    for (int64_t cell = 0; part->device_lumped && cell < count; cell++)
        part->lumped[cell] = cell < alike ? first : is_step_too_short(part, cell, step_length);
    context->device->upload(context, part->device_lumped, part->lumped,
                            (size_t)count * sizeof(double));
    part->work.form.lumped = (coefficient){1, part->device_lumped, 1};
    return true;
}

/* Convection couples neighbours as the mass does, so facets are lumped if any cell is. */
static hlg_status lump_mass(hlg_heat *heat, double step_length)
{
    const element_parts *all = heat->parts;
    element_part **parts = all->parts.items;
    int64_t none_lumped = true;
    for (int64_t i = 0; i < all->parts.count; i++) {
        const element_type *type = &ELEMENT_TYPES[parts[i]->kind];
        if (type->nodes > type->corners)
            parts[i]->work.form.lumped = (coefficient){.factor = step_length == 0};
        else if (!parts[i]->is_boundary && lump_cells(heat, parts[i], step_length))
            none_lumped = false;
    }
    TRY(agree_on_minima(heat->context, &none_lumped, 1));
    for (int64_t i = 0; i < all->parts.count; i++) {
        const element_type *type = &ELEMENT_TYPES[parts[i]->kind];
        if (parts[i]->is_boundary && type->nodes == type->corners)
            parts[i]->work.form.lumped = (coefficient){.factor = !none_lumped};
    }
    return HLG_OK;
}

static void mark_convecting(const hlg_heat *heat, int64_t *marks)
{
    const element_parts *all = heat->parts;
    for (int64_t i = 0; i < all->parts.count; i++) {
        const element_part *part = ((element_part **)all->parts.items)[i];
        for (int64_t cell = 0; part->is_boundary && cell < part->cells.count; cell++)
            for (int point = 0; point < part->references[0].points; point++)
                marks[part->cells.nodes[cell * part->cells.width]] |=
                    host_value(&part->mass, cell, point) != 0;
    }
}

const discretization ELEMENT_DISCRETIZATION = {open_parts, build_pattern, fill, lump_mass,
                                               mark_convecting};
