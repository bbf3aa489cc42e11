/* Meshes from the caller's arrays. They go through the same builder and checks as a file's. */
#include <stdio.h>

#include "api/mesh_input.h"
#include "api/options.h"
#include "api/plan.h"
#include "comm/collective.h"
#include "comm/public_call.h"
#include "comm/record_exchange.h"
#include "layout/directory.h"
#include "mesh/build.h"
#include "mesh/degenerate.h"
#include "mesh/size.h"

const hlg_option_group *const MESH_FROM_ARRAYS_GROUPS[] = {&PARTITION_OPTIONS, &PARTS_OPTIONS,
                                                           &PLAN_OPTIONS, NULL};

typedef struct given_mesh {
    int64_t points, cells, node_count;
    int axes;
    const double *coordinates;
    const int32_t *types;
    const int64_t *ids, *groups, *nodes;
    int64_t first_point, first_cell; /* How many the earlier ranks give. */
    int dimension;                   /* The highest of all ranks' cells. */
} given_mesh;

static int64_t point_id(const given_mesh *given, int64_t point)
{
    return given->ids ? given->ids[point] : given->first_point + point;
}

static double coordinate(const given_mesh *given, int64_t point, int axis)
{
    return axis < given->axes ? given->coordinates[point * given->axes + axis] : 0;
}

static void take_points(const given_mesh *given, mesh_source *source)
{
    int64_t *ids = EXTEND(&source->memory, &source->node_ids, int64_t, given->points);
    vector3 *points = EXTEND(&source->memory, &source->points, vector3, given->points);
    for (int64_t i = 0; i < given->points && !failed(source->memory.context); i++) {
        ids[i] = point_id(given, i);
        points[i] =
            vector_of(coordinate(given, i, 0), coordinate(given, i, 1), coordinate(given, i, 2));
        if (!isfinite(points[i].x + points[i].y + points[i].z))
            fail(source->memory.context, HLG_BAD_INPUT, "%s: node %" PRId64 " is not finite",
                 source->path, ids[i]);
    }
}

/* Also raises given->dimension to that of this rank's cells. */
static void take_cells(given_mesh *given, mesh_source *source)
{
    hlg_context *context = source->memory.context;
    int64_t used = 0;
    for (int64_t cell = 0; cell < given->cells && !failed(context); cell++) {
        element_kind kind = element_of_gmsh_type(given->types[cell]);
        int64_t group = given->groups ? given->groups[cell] : NO_TAG;
        if (kind == ELEMENT_KINDS) {
            fail(context, HLG_BAD_INPUT,
                 "%s: cell %" PRId64 " has the type %d, which is no hlg_cell_type", source->path,
                 given->first_cell + cell, given->types[cell]);
            return;
        }
        const element_type *type = &ELEMENT_TYPES[kind];
        if (group < 0 || group > INT32_MAX)
            fail(context, HLG_BAD_INPUT,
                 "%s: cell %" PRId64 " is in group %" PRId64
                 "; groups are numbered from 1 to 2^31 - 1, and 0 is for none",
                 source->path, given->first_cell + cell, group);
        if (type->nodes > given->node_count - used)
            fail(context, HLG_BAD_INPUT, "%s: the nodes end within cell %" PRId64 ", a %s",
                 source->path, given->first_cell + cell, type->name);
        int64_t *words = failed(context) ? NULL
                                         : EXTEND(&source->memory, &source->cells[kind], int64_t,
                                                  1 + type->nodes);
        if (!words)
            return;
        words[0] = group;
        memcpy(words + 1, given->nodes + used, (size_t)type->nodes * sizeof *words);
        used += type->nodes;
        given->dimension = GREATER(given->dimension, type->dimension);
    }
    if (used < given->node_count)
        fail(context, HLG_BAD_INPUT,
             "%s: rank %d gives %" PRId64 " nodes, but its cells have only %" PRId64, source->path,
             context->rank, given->node_count, used);
}

/* Collective. Sets places[3][node_count] to the bits of the coordinates of the cells' nodes, which
 * are NaN for a node that no rank defines. Leaves it NULL if a node is defined twice. */
static hlg_status fetch_places(const given_mesh *given, pool *scratch, int64_t **places)
{
    hlg_context *context = scratch->context;
    int64_t count = given->points + given->node_count;
    int64_t *numbers = TAKE(scratch, int64_t, count);
    TRY(agree(context));
    for (int64_t i = 0; i < count; i++)
        numbers[i] = i < given->points ? point_id(given, i) : given->nodes[i - given->points];
    bool distinct;
    TRY(check_distinct(context, numbers, given->points, &distinct));
    if (!distinct)
        return HLG_OK;
    directory ids;
    TRY(directory_build(scratch, numbers, count, numbers, &ids));
    int64_t share = ids.starts[context->rank + 1] - ids.starts[context->rank];
    double *own = TAKE(scratch, double, given->points);
    double *held = TAKE(scratch, double, share);
    *places = TAKE(scratch, int64_t, 3 * given->node_count);
    TRY(agree(context));
    for (int axis = 0; axis < 3; axis++) {
        for (int64_t i = 0; i < share; i++)
            held[i] = NAN;
        for (int64_t i = 0; i < given->points; i++)
            own[i] = coordinate(given, i, axis);
        TRY(store_words(context, ids.starts, held, numbers, given->points, own));
        TRY(fetch_words(context, ids.starts, held, numbers + given->points, given->node_count,
                        *places + axis * given->node_count));
    }
    return HLG_OK;
}

/* Fails on this rank's first cell of one kind that has an undefined node, or is degenerate. */
static void check_given_cells(const given_mesh *given, element_kind kind, const int64_t *places,
                              const mesh_source *source)
{
    hlg_context *context = source->memory.context;
    const element_type *type = &ELEMENT_TYPES[kind];
    vector3 corners[MOST_NODES] = {{0}};
    reference_element reference;
    make_reference_element(kind, &reference);
    for (int64_t cell = 0, at = 0; cell < given->cells && !failed(context);
         at += ELEMENT_TYPES[element_of_gmsh_type(given->types[cell++])].nodes) {
        if (given->types[cell] != type->gmsh_type)
            continue;
        for (int node = 0; node < type->nodes; node++) {
            const int64_t *x = places + at + node;
            corners[node] = vector_of(double_of(x[0]), double_of(x[given->node_count]),
                                      double_of(x[2 * given->node_count]));
            if (isnan(corners[node].x))
                fail(context, HLG_BAD_INPUT,
                     "%s: cell %" PRId64 ", a %s, has the node %" PRId64 ", which is not defined",
                     source->path, given->first_cell + cell, type->name, given->nodes[at + node]);
        }
        if (type->dimension == given->dimension && cell_is_degenerate(type, &reference, corners))
            fail(
                context, HLG_BAD_INPUT,
                "%s: cell %" PRId64
                ", a %s at (%g, %g, %g), is degenerate: it is flat, or folded over itself; are its "
                "nodes in Gmsh's order?",
                source->path, given->first_cell + cell, type->name, corners[0].x, corners[0].y,
                corners[0].z);
    }
}

/* Collective. The builder knows cells only by their nodes. Once it has refused the mesh, this finds
 * the cell that is to blame, if one is, and puts its number into the message. */
static void name_faulty_cell(const given_mesh *given, const mesh_source *source)
{
    hlg_context *context = source->memory.context;
    char message[MESSAGE_BYTES];
    memcpy(message, context->message, sizeof message);
    clear_failure(context);
    pool scratch = pool_open(context);
    int64_t *places = NULL;
    fetch_places(given, &scratch, &places);
    for (element_kind kind = 0; places && kind < ELEMENT_KINDS; kind++)
        check_given_cells(given, kind, places, source);
    pool_close(&scratch);
    if (agree(context) == HLG_OK)
        fail(context, HLG_BAD_INPUT, "%s", message);
}

static hlg_status build(hlg_mesh *mesh, given_mesh *given, mesh_source *source)
{
    hlg_context *context = mesh->context;
    given->first_point = sum_over_earlier_ranks(context, given->points);
    given->first_cell = sum_over_earlier_ranks(context, given->cells);
    take_points(given, source);
    take_cells(given, source);
    TRY(agree(context));
    given->dimension = (int)max_over_ranks(context, given->dimension);
    if (given->dimension < 2)
        return fail(context, HLG_BAD_INPUT, "%s: the mesh has no surface or volume cells",
                    source->path);
    mesh_report_size(source);
    if (mesh_build(mesh, source) == HLG_BAD_INPUT)
        name_faulty_cell(given, source);
    return context->status;
}

hlg_status hlg_mesh_from_arrays(hlg_context *context, int64_t points, int axes,
                                const double *coordinates, const int64_t *ids, int64_t cells,
                                const int32_t *types, const int64_t *groups, int64_t node_count,
                                const int64_t *nodes, const hlg_options *options, hlg_mesh **mesh)
{
    CLEAR_RESULT(mesh);
    BEGIN_CALL(context, context,
               (axes == 2 || axes == 3) && is_array(coordinates, points) &&
                   is_array(types, cells) && is_array(nodes, node_count) && mesh);
    check_option_names(context, options, MESH_FROM_ARRAYS_GROUPS);
    plan_start(context, &MESH_FOOTPRINT, options);
    partition_request request = partition_read_request(context, options);
    phase outer = enter_phase(context, PHASE_READ);
    given_mesh given = {points, cells,  node_count, axes, coordinates, types,
                        ids,    groups, nodes,      0,    0,           0};
    mesh_source source = {.memory = pool_open(context), .path = "the arrays"};
    *mesh = mesh_open(context);
    if (*mesh)
        build(*mesh, &given, &source);
    pool_close(&source.memory);
    mesh_input_finish(context, request, mesh);
    enter_phase(context, outer);
    return context->status;
}

hlg_status hlg_mesh_name_group(hlg_mesh *mesh, int dimension, int64_t number, const char *name)
{
    BEGIN_CALL_ON(mesh, mesh->layout, name && *name && strlen(name) <= LONGEST_GROUP_NAME);
    hlg_context *context = mesh->context;
    mesh_group *group = mesh_group_of(mesh, dimension, number);
    mesh_group named = {.dimension = dimension, .tag = number};
    snprintf(named.name, sizeof named.name, "%s", name);
    broadcast(context, &named, sizeof named, 0);
    if (named.dimension != dimension || named.tag != number || strcmp(named.name, name) != 0)
        fail(context, HLG_BAD_INPUT,
             "rank %d names another group than rank 0, or gives another name", context->rank);
    else if (!group)
        fail(context, HLG_BAD_INPUT,
             "no cell of dimension %d is in group %" PRId64 ", which was to be named '%s'",
             dimension, number, name);
    TRY(agree(context));
    if (group)
        memcpy(group->name, named.name, sizeof group->name);
    return HLG_OK;
}
