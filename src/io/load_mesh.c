/* Picks the reader or generator for a mesh. */
#include "io/mesh_files.h"

#include "comm/collective.h"
#include "core/options.h"
#include "partition/order.h"

static bool names_grid(const char *input)
{
    return strncasecmp(input, "grid:", strlen("grid:")) == 0;
}

static bool names_gmsh(const char *input)
{
    return has_extension(input, ".msh") || has_extension(input, ".msh.gz");
}

int hlg_input_is_mesh(hlg_context *context, const char *input)
{
    begin_call(context);
    if (!input)
        return false;
    if (names_grid(input)) {
        recipe given = recipe_read(context, input);
        return recipe_value(&given, "element", &(slice){0});
    }
    bool stored = false;
    if (context->rank == 0 && is_hdf5_file(input)) {
        hdf5_file file;
        hdf5_open(context, input, &file);
        stored = hdf5_has(&file, "/mesh") && !hdf5_has(&file, "/graph");
        hdf5_close(&file);
    }
    begin_call(context); /* A faulty file is reported when it is loaded. */
    return max_over_ranks(context, stored) || names_gmsh(input);
}

static hlg_status load(hlg_mesh *mesh, mesh_source *source, partition_wish wish)
{
    hlg_context *context = mesh->context;
    const char *input = source->path;
    if (names_grid(input)) {
        recipe given = recipe_read(context, input);
        grid_shape shape;
        TRY(read_grid_shape(&given, &shape));
        expect_grid(context, &shape);
        require_room_to_load(context, 1);
        require_room_to_solve(context);
        TRY(agree(context));
        return build_grid_mesh(mesh, &shape);
    }
    expect_mesh_file(context, input);

    TRY(is_stored_input(context, input) ? read_hdf5_mesh(source) : read_gmsh(source));
    expect_mesh(source);
    if (wish.method != PARTITION_AUTO && wish.method != PARTITION_STORED)
        source->parts = (part_list){0};
    return build_mesh(mesh, source);
}

hlg_status hlg_mesh_load(hlg_context *context, const char *input, const hlg_options *options,
                         hlg_mesh **mesh)
{
    CLEAR_RESULT(mesh);
    BEGIN_CALL(context, context, input && mesh);
    static const char *const NAMES[] = {"partition", "parts", "solver", "shell", NULL};
    check_option_names(context, options, NAMES);
    start_plan(context, options);
    partition_wish wish = read_partition_wish(context, options);
    phase outer = enter_phase(context, PHASE_READ);
    mesh_source source = {.memory = pool_open(context),
                          .path = input,
                          .is_shell = option_switch(context, options, "shell")};
    *mesh = mesh_open(context);
    if (*mesh)
        load(*mesh, &source, wish);
    pool_close(&source.memory);
    if (failed(context) || partition_mesh(mesh, wish) != HLG_OK) {
        hlg_mesh_destroy(*mesh);
        *mesh = NULL;
    }
    enter_phase(context, outer);
    return context->status;
}
