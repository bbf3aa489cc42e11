/* /partition of an HDF5 file. If it is present, the rows of the file's graph or mesh are ordered by
 * part, and /partition/starts has the first row of each part. */
#ifndef HLG_IO_HDF5_STORED_PARTS_H
#define HLG_IO_HDF5_STORED_PARTS_H

#include "io/hdf5/file.h"
#include "layout/ranges.h"

/* Local. The list is empty if the file has no partition. */
part_list read_stored_parts(const hdf5_file *file, int64_t vertices, pool *owner);
/* Collective. */
void write_stored_parts(const hdf5_file *file, part_list parts);

#endif
