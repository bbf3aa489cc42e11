/* /partition of an HDF5 file: the rows of its graph or mesh are in a partition's order. */
#ifndef HLG_IO_HDF5_STORED_PARTS_H
#define HLG_IO_HDF5_STORED_PARTS_H

#include "io/hdf5/file.h"
#include "layout/ranges.h"

/* Local. No parts if the file has none. */
part_list read_stored_parts(const hdf5_file *file, int64_t vertices, pool *owner);
/* Collective. */
void write_stored_parts(const hdf5_file *file, part_list parts);

#endif
