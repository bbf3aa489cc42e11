/* The readers of graph files. Each is collective and sets up an edge source. */
#ifndef HLG_IO_READERS_H
#define HLG_IO_READERS_H

#include <math.h>

#include "graph/source.h"
#include "io/table.h"

typedef struct read_choices {
    bool unweighted;           /* Weights are not even checked. */
    bool directed, undirected; /* Whatever the file says. */
    const char *columns;       /* Of an edge list; may be NULL. */
    bool has_no_edge;
    double no_edge; /* In a weight table or a raster; infinite unless it was given. */
    header_choice header;
    bool format_is_given; /* Then the file is not doubted for looking like another. */
} read_choices;

typedef hlg_status text_reader(text_file *file, const read_choices *choices, edge_source *source);

text_reader read_edge_list, read_networkx_edges, read_adjacency_list, read_weight_table,
    read_dimacs, read_binary_dimacs, read_metis, read_matrix_market_graph;

/* A mark for missing data that was once stored in single precision comes back with other last
 * digits. A huge one, such as -3.40282e38, may have been printed with only six. */
static inline bool is_no_data(double value, double mark)
{
    bool both_whole = value == trunc(value) && mark == trunc(mark) && fabs(mark) < 0x1p63;
    double precision = fabs(mark) > 1e30 ? 1e-5 : FLT_EPSILON;
    return value == mark || (isnan(value) && isnan(mark)) ||
           (!both_whole && fabs(value - mark) <= precision * fabs(mark) && isfinite(mark));
}

/* The cells of a dense table of weights, as text or as a Matrix Market array. */
typedef struct dense_cells {
    const text_file *file;
    const read_choices *choices;
    struct spool *edges;
    bool has_zero, has_gap; /* Off the diagonal: a weight of 0, and no edge. */
} dense_cells;

/* weight_table.c. False after a failure. */
bool read_dense_cell(dense_cells *cells, const fields *row, slice field, int64_t from, int64_t to);
/* Collective. Completes the source, unless its zeros may mean either. */
hlg_status finish_dense_cells(const dense_cells *cells);

typedef struct hdf5_graph hdf5_graph;

/* The file stays open for the replays: close *file, which may be NULL, after them. */
hlg_status hdf5_graph_open(const char *path, const read_choices *choices, edge_source *source,
                           hdf5_graph **file);
void hdf5_graph_close(hdf5_graph *file);

#endif
