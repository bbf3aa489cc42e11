/* How HDF5 writes one file from all ranks. */
#ifndef HLG_IO_HDF5_DRIVER_H
#define HLG_IO_HDF5_DRIVER_H

#include <hdf5.h>

#include "io/file/output.h"
#include "io/file/stripe_writer.h"

/* Like H5Fcreate(), on the staged file. Every rank must make the same calls that create or extend
 * groups, attributes and datasets, and a dataset's space must be allocated at that time; then any
 * rank may write any part of a dataset. Nothing can be read back. A disk error fails the context,
 * while HDF5's call succeeds. */
hid_t create_shared_hdf5(hlg_context *context, const staged_file *staged);
stripe_writer *writer_of_shared_hdf5(hid_t file);

#endif
