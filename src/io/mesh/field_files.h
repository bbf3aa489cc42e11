/* Files of the temperature field on a mesh. A state is that field at one time. A VTKHDF file holds
 * every state that it is given, with cell arrays; the other formats hold only the last
 * temperatures. */
#ifndef HLG_IO_MESH_FIELD_FILES_H
#define HLG_IO_MESH_FIELD_FILES_H

#include "io/mesh/readers.h"

typedef struct cell_array_shape {
    int conductivity_components; /* 1, or 3 for a conductivity by axis. */
    bool conductivity_varies;    /* Otherwise all states share the first one's. */
} cell_array_shape;

typedef struct field_file {
    const hlg_mesh *mesh;
    const char *path;
    const struct field_format *format;
    hdf5_file hdf5;
    hdf5_array temperatures, times;
    int64_t states; /* Written so far. */

    cell_array_shape shape;
    hdf5_array conductivities, fluxes;
    int64_t cells, first_cell, own_cells; /* Those of all ranks, and this rank's range of them. */
} field_file;

bool field_file_has_cells(const field_file *file);
/* Sets the next state's arrays for `count` of this rank's cells, from `first` on in the order of
 * mesh_visit_cells(). Each flux has three components. */
void field_file_add_cells(const field_file *file, int64_t first, int64_t count,
                          const double *conductivities, const double *fluxes);

/* All collective. */
/* Fails unless the path names a format that suits the mesh. */
hlg_status check_field_file(const hlg_mesh *mesh, const char *path);
/* `states` is how many will be added, or 0 for the single state of a steady problem. A file that
 * was opened must always be finished. */
hlg_status field_file_open(const hlg_mesh *mesh, const char *path, int64_t states,
                           cell_array_shape shape, field_file *file);
/* Adds the state values[owned vertices]. */
hlg_status field_file_add(field_file *file, double time, const double *values, bool last);
hlg_status field_file_finish(field_file *file);

/* vtkhdf.c */
hlg_status vtkhdf_open(field_file *file, int64_t states);
/* field_picture.c */
hlg_status write_field_picture(const hlg_mesh *mesh, const char *path, const double *values);

#endif
