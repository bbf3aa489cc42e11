/* A graph in an HDF5 file, as an edge source. */
#ifndef HLG_IO_GRAPH_HDF5_H
#define HLG_IO_GRAPH_HDF5_H

#include "io/graph/formats.h"

typedef struct hdf5_graph hdf5_graph;

/* The source reads from the file each time that it replays its edges, so close *file, which may be
 * NULL, only after the graph is built. */
hlg_status hdf5_graph_open(const char *path, const read_choices *choices, edge_source *source,
                           hdf5_graph **file);
void hdf5_graph_close(hdf5_graph *file);

#endif
