/* Picks the reader or generator for a mesh. */
#include "io/mesh/readers.h"

#include "api/mesh_input.h"
#include "api/options.h"
#include "api/plan.h"
#include "comm/collective.h"
#include "comm/public_call.h"
#include "core/options.h"
#include "graph/grid.h"
#include "mesh/build.h"
#include "mesh/grid_mesh.h"
#include "mesh/size.h"
#include "partition/order.h"

enum { OPTION_SHELL };
static const hlg_option OPTIONS[] = {
    [OPTION_SHELL] = SWITCH("shell", "take a surface mesh whose model has a volume"),
};
static const hlg_option_group MESH_OPTIONS = OPTION_GROUP("mesh", OPTIONS);

const hlg_option_group *const MESH_LOAD_GROUPS[] = {&MESH_OPTIONS, &PARTITION_OPTIONS,
                                                    &PARTS_OPTIONS, &PLAN_OPTIONS, NULL};

static bool names_grid(const char *input)
{
    return strncasecmp(input, "grid:", strlen("grid:")) == 0;
}

static bool names_gmsh(const char *input)
{
    return has_extension(input, ".msh") || has_extension(input, ".msh.gz");
}

/* Collective. Whether the file is an HDF5 file that has one group, and lacks another. */
static bool has_group_without(hlg_context *context, const char *path, const char *wanted,
                              const char *unwanted)
{
    bool found = false;
    if (context->rank == 0 && is_hdf5_file(path)) {
        hdf5_file file;
        hdf5_open(context, path, &file);
        found = hdf5_has(&file, wanted) && !hdf5_has(&file, unwanted);
        hdf5_close(&file);
    }
    reset_for_call(context); /* A faulty file is reported when it is loaded. */
    return max_over_ranks(context, found);
}

int hlg_file_holds_result(hlg_context *context, const char *path)
{
    reset_for_call(context);
    return path && has_group_without(context, path, "/result", "/matrix");
}

int hlg_input_is_mesh(hlg_context *context, const char *input)
{
    reset_for_call(context);
    if (!input)
        return false;
    if (names_grid(input)) {
        generator_spec given = spec_read(context, input);
        return spec_value(&given, "element", &(slice){0});
    }
    return has_group_without(context, input, "/mesh", "/graph") || names_gmsh(input);
}

static hlg_status load(hlg_mesh *mesh, mesh_source *source, partition_request request)
{
    hlg_context *context = mesh->context;
    const char *input = source->path;
    if (names_grid(input)) {
        generator_spec given = spec_read(context, input);
        grid_shape shape;
        TRY(read_grid_shape(&given, &shape));
        mesh_report_grid_size(context, &shape);
        plan_require_room_to_load(context, 1);
        plan_require_room_to_solve(context);
        TRY(agree(context));
        return mesh_build_grid(mesh, &shape);
    }
    mesh_report_file_size(context, input);

    TRY(is_hdf5_input(context, input) ? read_hdf5_mesh(source) : read_gmsh(source));
    mesh_report_size(source);
    if (request.method != PARTITION_AUTO && request.method != PARTITION_STORED)
        source->parts = (part_list){0};
    return mesh_build(mesh, source);
}

void mesh_input_finish(hlg_context *context, partition_request request, hlg_mesh **mesh)
{
    if (failed(context) || partition_mesh(mesh, request) != HLG_OK) {
        hlg_mesh_destroy(*mesh);
        *mesh = NULL;
        return;
    }
    layout_keep_plan(&(*mesh)->layout, &(*mesh)->plan);
    mesh_assert_valid(*mesh);
}

hlg_status hlg_mesh_load(hlg_context *context, const char *input, const hlg_options *options,
                         hlg_mesh **mesh)
{
    CLEAR_RESULT(mesh);
    BEGIN_CALL(context, context, input && mesh);
    check_option_names(context, options, MESH_LOAD_GROUPS);
    plan_start(context, &MESH_FOOTPRINT, options);
    partition_request request = partition_read_request(context, options);
    phase outer = enter_phase(context, PHASE_READ);
    mesh_source source = {.memory = pool_open(context),
                          .path = input,
                          .is_shell = option_switch(context, options, &OPTIONS[OPTION_SHELL])};
    *mesh = mesh_open(context);
    if (*mesh)
        load(*mesh, &source, request);
    pool_close(&source.memory);
    mesh_input_finish(context, request, mesh);
    enter_phase(context, outer);
    return context->status;
}
