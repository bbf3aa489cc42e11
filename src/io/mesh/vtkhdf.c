/* VTK's HDF5 format, version 2: an unstructured grid of one piece, to which all ranks write. Time
 * steps share the geometry, and each has its own range of the arrays that change. */
#include "io/mesh/field_files.h"

#include "comm/collective.h"

typedef struct cell_writer {
    /* First this rank's totals. While writing, `nodes` is the offset of the next cell in the
     * connectivity of all ranks. */
    int64_t cells, nodes;
    hdf5_stream connectivity, offsets, types;
} cell_writer;

static void count_cell(void *user, element_kind kind, const global_index *nodes)
{
    cell_writer *writer = user;
    (void)nodes;
    writer->cells++;
    writer->nodes += ELEMENT_TYPES[kind].nodes;
}

static void write_cell(void *user, element_kind kind, const global_index *nodes)
{
    cell_writer *writer = user;
    const element_type *type = &ELEMENT_TYPES[kind];
    for (int node = 0; node < type->nodes; node++)
        hdf5_put(&writer->connectivity, nodes[type->vtk_order[1] ? type->vtk_order[node] : node]);
    writer->nodes += type->nodes;
    hdf5_put(&writer->offsets, writer->nodes);
    hdf5_put(&writer->types, type->vtk_type);
}

/* Rank 0 writes `count` integers: first, first + step, and so on. */
static void write_sequence(const hdf5_file *file, const char *name, int width, int64_t count,
                           int64_t first, int64_t step)
{
    count = file->context->rank == 0 ? count : 0;
    hdf5_stream stream = hdf5_stream_open(file, name, H5T_NATIVE_INT64, count, width);
    for (int64_t i = 0; i < count; i++)
        hdf5_put(&stream, first + i * step);
    hdf5_stream_close(&stream);
}

static void write_cells(field_file *field)
{
    const hdf5_file *file = &field->hdf5;
    const hlg_mesh *mesh = field->mesh;
    hlg_context *context = mesh->context;
    cell_writer writer = {0};
    mesh_visit_cells(mesh, count_cell, &writer);
    field->own_cells = writer.cells;
    field->first_cell = sum_over_earlier_ranks(context, writer.cells);
    field->cells = sum_over_ranks(context, writer.cells);
    write_sequence(file, "/VTKHDF/NumberOfPoints", 0, 1, mesh->vertices, 0);
    write_sequence(file, "/VTKHDF/NumberOfCells", 0, 1, field->cells, 0);
    write_sequence(file, "/VTKHDF/NumberOfConnectivityIds", 0, 1,
                   sum_over_ranks(context, writer.nodes), 0);

    writer.connectivity =
        hdf5_stream_open(file, "/VTKHDF/Connectivity", H5T_NATIVE_INT64, writer.nodes, 0);
    writer.offsets = hdf5_stream_open(file, "/VTKHDF/Offsets", H5T_NATIVE_INT64,
                                      writer.cells + (context->rank == 0), 0);
    writer.types = hdf5_stream_open(file, "/VTKHDF/Types", H5T_NATIVE_UINT8, writer.cells, 0);
    writer.nodes = sum_over_earlier_ranks(context, writer.nodes);
    if (context->rank == 0)
        hdf5_put(&writer.offsets, 0);
    mesh_visit_cells(mesh, write_cell, &writer);
    hdf5_stream_close(&writer.connectivity);
    hdf5_stream_close(&writer.offsets);
    hdf5_stream_close(&writer.types);
}

/* A cell in several regions gets the lowest of their numbers. */
static void put_regions(hdf5_stream *stream, const mesh_block *block)
{
    pool scratch = pool_open(stream->memory.context);
    int64_t count = block->cells.count;
    int64_t *lowest = block->listed > count ? TAKE(&scratch, int64_t, count) : NULL;
    if (lowest)
        memcpy(lowest, block->tags, (size_t)count * sizeof *lowest);
    for (int64_t i = count; lowest && i < block->listed; i++) {
        int64_t *tag = &lowest[block->originals[i - count]];
        *tag = LESSER(*tag, block->tags[i]);
    }
    const int64_t *tags = lowest ? lowest : block->tags;
    for (int64_t cell = 0; cell < count; cell++)
        hdf5_put(stream, tags ? tags[cell] : NO_TAG);
    pool_close(&scratch);
}

static void write_regions(const field_file *file)
{
    const hlg_mesh *mesh = file->mesh;
    hdf5_stream stream = hdf5_stream_open(&file->hdf5, "/VTKHDF/CellData/region", H5T_NATIVE_INT64,
                                          file->own_cells, 0);
    for (int64_t cell = 0; mesh->is_stencil && cell < file->own_cells; cell++)
        hdf5_put(&stream, NO_TAG);
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        if (ELEMENT_TYPES[kind].dimension == mesh->dimension)
            put_regions(&stream, &mesh->blocks[kind]);
    hdf5_stream_close(&stream);
}

static void create_cell_arrays(field_file *file, int64_t states)
{
    const hdf5_file *hdf5 = &file->hdf5;
    hdf5_create_group(hdf5, "/VTKHDF/CellData");
    hdf5_write_text_attribute(hdf5, "/VTKHDF/CellData", "Vectors", "heat_flux");
    write_regions(file);
    file->conductivities =
        hdf5_create_table(hdf5, "/VTKHDF/CellData/conductivity", H5T_NATIVE_DOUBLE,
                          (file->shape.conductivity_varies ? states : 1) * file->cells,
                          file->shape.conductivity_components > 1 ? 3 : 0);
    file->fluxes = hdf5_create_table(hdf5, "/VTKHDF/CellData/heat_flux", H5T_NATIVE_DOUBLE,
                                     states * file->cells, 3);
}

static void write_steps(field_file *file, int64_t states)
{
    const hdf5_file *hdf5 = &file->hdf5;
    hdf5_create_group(hdf5, "/VTKHDF/Steps");
    hdf5_create_group(hdf5, "/VTKHDF/Steps/PointDataOffsets");
    hdf5_write_attribute(hdf5, "/VTKHDF/Steps", "NSteps", states);
    write_sequence(hdf5, "/VTKHDF/Steps/PartOffsets", 0, states, 0, 0);
    write_sequence(hdf5, "/VTKHDF/Steps/NumberOfParts", 0, states, 1, 0);
    write_sequence(hdf5, "/VTKHDF/Steps/PointOffsets", 0, states, 0, 0);
    write_sequence(hdf5, "/VTKHDF/Steps/CellOffsets", 1, states, 0, 0);
    write_sequence(hdf5, "/VTKHDF/Steps/ConnectivityIdOffsets", 1, states, 0, 0);
    write_sequence(hdf5, "/VTKHDF/Steps/PointDataOffsets/temperature", 0, states, 0,
                   file->mesh->vertices);
    hdf5_create_group(hdf5, "/VTKHDF/Steps/CellDataOffsets");
    write_sequence(hdf5, "/VTKHDF/Steps/CellDataOffsets/region", 0, states, 0, 0);
    write_sequence(hdf5, "/VTKHDF/Steps/CellDataOffsets/conductivity", 0, states, 0,
                   file->shape.conductivity_varies ? file->cells : 0);
    write_sequence(hdf5, "/VTKHDF/Steps/CellDataOffsets/heat_flux", 0, states, 0, file->cells);
    file->times = hdf5_create_array(hdf5, "/VTKHDF/Steps/Values", H5T_NATIVE_DOUBLE, states);
}

hlg_status vtkhdf_open(field_file *file, int64_t states)
{
    const hlg_mesh *mesh = file->mesh;
    const hdf5_file *hdf5 = &file->hdf5;
    TRY(hdf5_create(mesh->context, file->path, &file->hdf5));
    hdf5_create_group(hdf5, "/VTKHDF");
    hdf5_create_group(hdf5, "/VTKHDF/PointData");
    hdf5_write_integers_attribute(hdf5, "/VTKHDF", "Version", (int64_t[]){2, 0}, 2);
    hdf5_write_text_attribute(hdf5, "/VTKHDF", "Type", "UnstructuredGrid");
    hdf5_write_text_attribute(hdf5, "/VTKHDF/PointData", "Scalars", "temperature");
    write_mesh_points(hdf5, "/VTKHDF/Points", mesh);
    write_cells(file);
    create_cell_arrays(file, GREATER(states, 1));
    file->times.id = H5I_INVALID_HID;
    if (states > 0)
        write_steps(file, states);
    file->temperatures = hdf5_create_array(hdf5, "/VTKHDF/PointData/temperature", H5T_NATIVE_DOUBLE,
                                           GREATER(states, 1) * mesh->vertices);
    return agree(mesh->context) == HLG_OK ? HLG_OK : field_file_finish(file);
}
