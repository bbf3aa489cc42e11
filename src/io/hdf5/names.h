/* Vertices in HDF5 datasets. Names are UTF-8 strings, padded to the length of the longest, since
 * ranks cannot write strings of variable length in parallel. Both kinds are read. */
#ifndef HLG_IO_HDF5_NAMES_H
#define HLG_IO_HDF5_NAMES_H

#include "io/hdf5/file.h"
#include "layout/name_lookup.h"

/* The first returns the type of UTF-8 strings with that many bytes. The second returns the type of
 * a graph's names or, if `names` is NULL, of ids. The caller closes either. */
hid_t hdf5_string_type(size_t bytes);
hid_t hdf5_vertex_type(const name_dictionary *names);

/* Collective. Creates an empty dataset of that type. */
hdf5_array hdf5_create_growing_vertices(const hdf5_file *file, const char *name,
                                        const name_dictionary *names);
/* Collective. Writes each rank's ids[count] to such a dataset, from its own row `first` on. */
void hdf5_write_vertices(const hdf5_array *array, const name_dictionary *names, int64_t first,
                         int64_t count, const int64_t *ids);
/* Writes names in the same way, through a look-up that is open. */
void hdf5_write_names(const hdf5_array *array, name_lookup *lookup, int64_t first, int64_t count,
                      const int64_t *ids);
/* Collective. Writes a dataset that has each rank's vertices ids[count], in rank order. */
void hdf5_write_vertex_slabs(const hdf5_file *file, const char *name, const name_dictionary *names,
                             const int64_t *ids, int64_t count);

/* Local. Returns the bytes that a dataset of strings holds, with their padding. Where the lengths
 * vary, that is an estimate from the first few. */
double hdf5_name_bytes(const hdf5_array *array);
/* Local. Appends the strings from row `first` on to the list. Each must be a valid name. */
void hdf5_read_names(const hdf5_array *array, int64_t first, int64_t count, pool *owner,
                     name_list *names);

#endif
