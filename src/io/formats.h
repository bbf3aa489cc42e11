/* Which format a file has. The user's word comes first, then what the file's content declares, and
 * only then its name. */
#ifndef HLG_IO_FORMATS_H
#define HLG_IO_FORMATS_H

#include "io/text.h"

typedef enum graph_format {
    FORMAT_AUTO,
    FORMAT_EDGES,
    FORMAT_ADJACENCY,
    FORMAT_TABLE,
    FORMAT_DIMACS,
    FORMAT_BINARY_DIMACS,
    FORMAT_METIS,
    FORMAT_MARKET,
    FORMAT_HDF5,
    FORMAT_MAP,
    FORMAT_RASTER,
} graph_format;

/* For --format. Ends with NULL. */
extern const char *const FORMAT_NAMES[];

/* Both FORMAT_AUTO if they cannot tell. */
graph_format format_by_name(const char *path);
graph_format format_by_content(const text_file *file);

/* The name of a well-known format that is not read and that has this extension, or NULL. */
const char *foreign_format_by_name(const char *path);
/* Fails if the file has such a format, and asks for the `wanted` one. */
hlg_status refuse_foreign_format(const text_file *file, const char *wanted);

/* What the comments above an edge list say of it. */
typedef struct edge_list_claims {
    bool undirected, bipartite;
    bool is_konect;   /* Then a fourth column is a time. */
    bool is_networkx; /* Its rows end in a dictionary. */
} edge_list_claims;

edge_list_claims claims_of_edge_list(const text_file *file);

#endif
