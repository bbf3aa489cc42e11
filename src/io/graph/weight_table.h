/* Dense tables of weights. */
#ifndef HLG_IO_GRAPH_WEIGHT_TABLE_H
#define HLG_IO_GRAPH_WEIGHT_TABLE_H

#include "io/graph/formats.h"

/* The cells of a dense table of weights, as text or as a Matrix Market array. */
typedef struct dense_cells {
    const text_file *file;
    const read_choices *choices;
    struct spool *edges;
    bool has_zero, has_gap; /* Off the diagonal: a weight of 0, and no edge. */
} dense_cells;

/* False after a failure. */
bool read_dense_cell(dense_cells *cells, const tokenizer *row, slice token, int64_t from,
                     int64_t to);
/* Collective. Completes the source, unless its zeros may mean either. */
hlg_status finish_dense_cells(const dense_cells *cells);

#endif
