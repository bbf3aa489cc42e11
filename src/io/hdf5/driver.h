/* How HDF5 writes one file from all ranks. */
#ifndef HLG_IO_HDF5_DRIVER_H
#define HLG_IO_HDF5_DRIVER_H

#include <hdf5.h>

#include "io/file/output.h"

/* As H5Fcreate(), on the staged file. Every rank must make the same calls that shape the file, and
 * allocate each dataset when it is made or extended; then any may write any part of one. Nothing
 * can be read back. A fault of the disk fails the context, and not HDF5's call. */
hid_t create_shared_hdf5(hlg_context *context, const staged_file *staged);

#endif
