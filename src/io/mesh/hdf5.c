/* Reading and writing /mesh of an HDF5 file. Each rank reads an even share of the points and of
 * each kind of cell. */
#include "io/mesh/readers.h"

#include <stdio.h>

#include "comm/collective.h"
#include "comm/public_call.h"
#include "io/hdf5/stored_parts.h"
#include "layout/directory.h"
#include "mesh/build.h"

enum { NAME_BYTES = 64 };

/* This rank's even share of an array's rows. */
typedef struct slab {
    int64_t first, count;
} slab;

static slab slab_of(const hlg_context *context, int64_t length)
{
    int64_t first = even_start(length, context->rank, context->ranks);
    return (slab){first, even_start(length, context->rank + 1, context->ranks) - first};
}

/* Reads this rank's slab of an optional array of `length` integers; NULL if it is absent. */
static int64_t *read_labels(const hdf5_file *file, const char *name, int64_t length, pool *owner)
{
    if (!hdf5_has(file, name))
        return NULL;
    hdf5_array array = hdf5_open_array(file, name, false);
    slab own = slab_of(file->context, length);
    if (array.length != length)
        hdf5_fail(file, "%s has %" PRId64 " entries, and should have %" PRId64, name, array.length,
                  length);
    int64_t *labels = TAKE(owner, int64_t, own.count);
    hdf5_read(&array, H5T_NATIVE_INT64, own.first, own.count, labels);
    hdf5_close_array(&array);
    return labels;
}

/* Returns how many points there are. Their ids are left as row numbers. */
static int64_t read_points(const hdf5_file *file, mesh_source *source)
{
    hdf5_array array = hdf5_open_table(file, "/mesh/points", true, 2, 3);
    slab own = slab_of(file->context, array.length);
    double *read = TAKE(&source->memory, double, own.count *array.width);
    int64_t *ids = EXTEND(&source->memory, &source->node_ids, int64_t, own.count);
    vector3 *points = EXTEND(&source->memory, &source->points, vector3, own.count);
    hdf5_read(&array, H5T_NATIVE_DOUBLE, own.first, own.count, read);
    for (int64_t i = 0; i < own.count && !failed(file->context); i++) {
        const double *at = read + i * array.width;
        ids[i] = own.first + i;
        points[i] = vector_of(at[0], at[1], array.width == 3 ? at[2] : 0);
        if (!isfinite(points[i].x + points[i].y + points[i].z))
            hdf5_fail(file, "/mesh/points[%" PRId64 "] is not finite", ids[i]);
    }
    pool_drop(&source->memory, read);
    hdf5_close_array(&array);
    return array.length;
}

static void read_cells(const hdf5_file *file, element_kind kind, int64_t points,
                       mesh_source *source)
{
    char name[NAME_BYTES];
    char tags_name[NAME_BYTES];
    int width = ELEMENT_TYPES[kind].nodes;
    snprintf(name, sizeof name, "/mesh/cells/%s", ELEMENT_TYPES[kind].name);
    snprintf(tags_name, sizeof tags_name, "/mesh/tags/%s", ELEMENT_TYPES[kind].name);
    if (!hdf5_has(file, name))
        return;
    pool scratch = pool_open(file->context);
    hdf5_array array = hdf5_open_table(file, name, false, width, width);
    slab own = slab_of(file->context, array.length);
    const int64_t *tags = read_labels(file, tags_name, array.length, &scratch);
    int64_t *nodes = TAKE(&scratch, int64_t, own.count * width);
    int64_t *words =
        EXTEND(&source->memory, &source->cells[kind], int64_t, own.count * (1 + width));
    hdf5_read(&array, H5T_NATIVE_INT64, own.first, own.count, nodes);
    for (int64_t cell = 0; cell < own.count && !failed(file->context); cell++) {
        *words++ = tags ? tags[cell] : NO_TAG;
        for (int node = 0; node < width; node++, nodes++) {
            if (*nodes < 0 || *nodes >= points)
                hdf5_fail(file,
                          "%s[%" PRId64 "] has %" PRId64
                          ", but points are numbered from 0 to %" PRId64,
                          name, own.first + cell, *nodes, points - 1);
            *words++ = *nodes;
        }
    }
    hdf5_close_array(&array);
    pool_close(&scratch);
}

static herr_t check_cell_name(hid_t group, const char *name, const H5L_info_t *about, void *file)
{
    (void)group, (void)about;
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        if (strcmp(name, ELEMENT_TYPES[kind].name) == 0)
            return 0;
    hdf5_fail(file, "/mesh/cells/%s is not a supported element; see docs/formats.md", name);
    return 1;
}

typedef struct name_reader {
    const hdf5_file *file;
    mesh_source *source;
    int dimension;
    char group[NAME_BYTES];
} name_reader;

static herr_t read_name(hid_t group, const char *name, const H5A_info_t *about, void *user)
{
    const name_reader *reader = user;
    (void)group, (void)about;
    mesh_group *added = EXTEND(&reader->source->memory, &reader->source->names, mesh_group, 1);
    if (added) {
        *added = (mesh_group){reader->dimension,
                              hdf5_read_attribute(reader->file, reader->group, name), 0, "", false};
        snprintf(added->name, sizeof added->name, "%s", name);
    }
    return added == NULL;
}

/* Collective. */
static hlg_status read_ids(const hdf5_file *file, int64_t points, mesh_source *source)
{
    hlg_context *context = file->context;
    source->labels = read_labels(file, "/mesh/ids", points, &source->memory);
    int64_t *starts = TAKE(&source->memory, int64_t, context->ranks + 1);
    TRY(agree(context));
    even_starts(points, context->ranks, starts);
    source->label_starts = starts;
    bool distinct = true;
    if (source->labels)
        TRY(check_distinct(context, source->labels, source->node_ids.count, &distinct));
    return distinct ? HLG_OK : hdf5_fail(file, "/mesh/ids gives several vertices the same id");
}

hlg_status read_hdf5_mesh(mesh_source *source)
{
    hlg_context *context = source->memory.context;
    hdf5_file file;
    hdf5_open(context, source->path, &file);
    int64_t points = read_points(&file, source);
    H5Literate_by_name(file.id, "/mesh/cells", H5_INDEX_NAME, H5_ITER_INC, NULL, check_cell_name,
                       &file, H5P_DEFAULT);
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        read_cells(&file, (element_kind)kind, points, source);
    for (int dimension = 3; dimension >= 0 && context->rank == 0; dimension--) {
        name_reader reader = {&file, source, dimension, ""};
        snprintf(reader.group, sizeof reader.group, "/mesh/names/%d", dimension);
        if (hdf5_has(&file, reader.group))
            H5Aiterate_by_name(file.id, reader.group, H5_INDEX_NAME, H5_ITER_INC, NULL, read_name,
                               &reader, H5P_DEFAULT);
    }
    source->parts = read_stored_parts(&file, points, &source->memory);
    read_ids(&file, points, source);
    hdf5_close(&file);
    return agree(context);
}

static void write_block(const hdf5_file *file, const hlg_mesh *mesh, element_kind kind)
{
    const mesh_block *block = &mesh->blocks[kind];
    char name[NAME_BYTES];
    if (sum_over_ranks(mesh->context, block->listed) == 0)
        return;
    snprintf(name, sizeof name, "/mesh/cells/%s", ELEMENT_TYPES[kind].name);
    hdf5_stream stream =
        hdf5_stream_open(file, name, H5T_NATIVE_INT64, block->listed, block->cells.width);
    for (int64_t i = 0; i < block->listed * block->cells.width; i++)
        hdf5_put(&stream, mesh_global_index(mesh, block->cells.nodes[i]));
    hdf5_stream_close(&stream);

    snprintf(name, sizeof name, "/mesh/tags/%s", ELEMENT_TYPES[kind].name);
    stream = hdf5_stream_open(file, name, H5T_NATIVE_INT64, block->listed, 0);
    for (int64_t cell = 0; cell < block->listed; cell++)
        hdf5_put(&stream, block->tags ? block->tags[cell] : NO_TAG);
    hdf5_stream_close(&stream);
}

static hlg_status write_mesh(const hlg_mesh *mesh, const char *path)
{
    static const char *const GROUPS[] = {"/mesh",         "/mesh/cells",   "/mesh/tags",
                                         "/mesh/names",   "/mesh/names/0", "/mesh/names/1",
                                         "/mesh/names/2", "/mesh/names/3"};
    hdf5_file file;
    TRY(hdf5_create(mesh->context, path, &file));
    for (size_t i = 0; i < COUNT_OF(GROUPS); i++)
        hdf5_create_group(&file, GROUPS[i]);
    write_mesh_points(&file, "/mesh/points", mesh);
    if (!mesh->is_grid)
        hdf5_write_slabs(&file, "/mesh/ids", H5T_NATIVE_INT64, mesh->layout.ids,
                         mesh->layout.halo.owned);
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        write_block(&file, mesh, (element_kind)kind);
    const mesh_group *groups = mesh->groups.items;
    for (int64_t i = 0; i < mesh->groups.count; i++) {
        const char *holder = GROUPS[4 + groups[i].dimension];
        if (H5Aexists_by_name(file.id, holder, groups[i].name, H5P_DEFAULT) == 0)
            hdf5_write_attribute(&file, holder, groups[i].name, groups[i].tag);
    }
    write_stored_parts(&file, mesh->layout.parts);
    return hdf5_finish(&file);
}

void write_mesh_points(const hdf5_file *file, const char *name, const hlg_mesh *mesh)
{
    hdf5_stream stream =
        hdf5_stream_open(file, name, H5T_NATIVE_DOUBLE, mesh->layout.halo.owned, 3);
    for (local_index vertex = 0; vertex < mesh->layout.halo.owned; vertex++) {
        vector3 point = mesh_point(mesh, vertex);
        hdf5_put(&stream, bits_of(point.x));
        hdf5_put(&stream, bits_of(point.y));
        hdf5_put(&stream, bits_of(point.z));
    }
    hdf5_stream_close(&stream);
}

hlg_status hlg_mesh_write(const hlg_mesh *mesh, const char *path)
{
    BEGIN_CALL_ON(mesh, mesh->layout, path != NULL);
    hlg_context *context = mesh->context;
    if (!has_hdf5_extension(path))
        return fail(context, HLG_BAD_INPUT, "%s: a mesh is written as .h5", path);
    if (mesh->is_stencil)
        return fail(context, HLG_BAD_INPUT, "a grid without element= has no cells to store");
    phase outer = enter_phase(context, PHASE_WRITE);
    hlg_status status = write_mesh(mesh, path);
    enter_phase(context, outer);
    return status;
}
