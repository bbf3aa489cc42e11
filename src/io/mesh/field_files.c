#include "io/mesh/field_files.h"

#include "comm/collective.h"
#include "io/result/vertex_table.h"

static hlg_status write_table(const hlg_mesh *mesh, const char *path, const double *values)
{
    pool scratch = pool_open(mesh->context);
    int64_t rows = mesh->layout.halo.owned;
    int64_t *ids = TAKE(&scratch, int64_t, rows);
    double *coordinates = TAKE(&scratch, double, 3 * rows);
    if (agree(mesh->context) == HLG_OK) {
        hlg_mesh_local_ids(mesh, ids);
        for (local_index vertex = 0; vertex < rows; vertex++) {
            vector3 point = mesh_point(mesh, vertex);
            coordinates[vertex] = point.x;
            coordinates[rows + vertex] = point.y;
            coordinates[2 * rows + vertex] = point.z;
        }
        const vertex_column columns[] = {
            {"x", COLUMN_REAL, coordinates},
            {"y", COLUMN_REAL, coordinates + rows},
            {"z", COLUMN_REAL, coordinates + 2 * rows},
            {"temperature", COLUMN_REAL, values},
        };
        write_table_by_id(mesh->context, path, ids, rows, columns, COUNT_OF(columns));
    }
    pool_close(&scratch);
    return mesh->context->status;
}

static hlg_status check_is_flat(const hlg_mesh *mesh, const char *path)
{
    vector3 low;
    vector3 high;
    mesh_bounds(mesh, &low, &high);
    if (mesh->dimension == 2 && high.z - low.z <= 1e-9 * (high.x - low.x + high.y - low.y))
        return HLG_OK;
    return fail(mesh->context, HLG_BAD_INPUT,
                "%s: a picture needs a flat mesh in the x-y plane; write .vtkhdf for ParaView",
                path);
}

static const struct field_format {
    const char *extension;
    hlg_status (*check_mesh)(const hlg_mesh *mesh,
                             const char *path); /* NULL if any mesh will do. */
    /* Writes the last time step. NULL for VTKHDF, which writes each step as it comes. */
    hlg_status (*write)(const hlg_mesh *mesh, const char *path, const double *values);
} FIELD_FORMATS[] = {
    {".vtkhdf", NULL, NULL},      {".png", check_is_flat, write_field_picture},
    {".csv", NULL, write_table},  {".h5", NULL, write_table},
    {".hdf5", NULL, write_table},
};

static const struct field_format *format_of(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(FIELD_FORMATS); i++)
        if (has_extension(path, FIELD_FORMATS[i].extension))
            return &FIELD_FORMATS[i];
    return NULL;
}

hlg_status check_field_file(const hlg_mesh *mesh, const char *path)
{
    const struct field_format *format = format_of(path);
    if (!format)
        return fail(mesh->context, HLG_BAD_INPUT,
                    "%s: temperatures are written as .vtkhdf, .png, .csv or .h5", path);
    return format->check_mesh ? format->check_mesh(mesh, path) : HLG_OK;
}

hlg_status field_file_open(const hlg_mesh *mesh, const char *path, int64_t states,
                           cell_array_shape shape, field_file *file)
{
    *file = (field_file){.mesh = mesh, .path = path, .format = format_of(path), .shape = shape};
    phase outer = enter_phase(mesh->context, PHASE_WRITE);
    hlg_status status = file->format->write ? HLG_OK : vtkhdf_open(file, states);
    enter_phase(mesh->context, outer);
    return status;
}

bool field_file_has_cells(const field_file *file)
{
    return !file->format->write;
}

void field_file_add_cells(const field_file *file, int64_t first, int64_t count,
                          const double *conductivities, const double *fluxes)
{
    if (!field_file_has_cells(file))
        return;
    int64_t row = file->states * file->cells + file->first_cell + first;
    hdf5_write(&file->fluxes, H5T_NATIVE_DOUBLE, row, count, fluxes);
    if (file->states == 0 || file->shape.conductivity_varies)
        hdf5_write(&file->conductivities, H5T_NATIVE_DOUBLE, row, count, conductivities);
}

hlg_status field_file_add(field_file *file, double time, const double *values, bool last)
{
    const hlg_mesh *mesh = file->mesh;
    hlg_context *context = mesh->context;
    phase outer = enter_phase(context, PHASE_WRITE);
    if (!file->format->write) {
        hdf5_write(&file->temperatures, H5T_NATIVE_DOUBLE,
                   file->states * mesh->vertices + mesh->layout.starts[context->rank],
                   mesh->layout.halo.owned, values);
        if (file->times.id >= 0 && context->rank == 0)
            hdf5_write(&file->times, H5T_NATIVE_DOUBLE, file->states, 1, &time);
        file->states++;
        hdf5_flush(&file->hdf5);
    } else if (last) {
        file->format->write(mesh, file->path, values);
    }
    enter_phase(context, outer);
    return agree(context);
}

hlg_status field_file_finish(field_file *file)
{
    if (file->format->write)
        return file->mesh->context->status;
    hdf5_close_array(&file->temperatures);
    hdf5_close_array(&file->times);
    hdf5_close_array(&file->conductivities);
    hdf5_close_array(&file->fluxes);
    return hdf5_finish(&file->hdf5);
}
