/* Dense tables of weights. */
#ifndef HLG_IO_GRAPH_WEIGHT_TABLE_H
#define HLG_IO_GRAPH_WEIGHT_TABLE_H

#include "io/graph/formats.h"

/* The cells of a dense table of weights, as text or as a Matrix Market array. */
typedef struct dense_cells {
    const text_file *file;
    const read_choices *choices;
    struct spool *edges;
    /* Whether some cell off the diagonal has weight 0, and whether some such cell means
     * "no edge". */
    bool has_zero, has_gap;
} dense_cells;

/* Adds the edge that one cell stands for, if any. Returns false after a failure. */
bool read_dense_cell(dense_cells *cells, const tokenizer *row, slice token, int64_t from,
                     int64_t to);
/* Collective. Completes the edge source. Fails if zeros off the diagonal could mean either
 * "no edge" or an edge of weight 0, which is so unless --no-edge is given or other cells mean
 * "no edge". */
hlg_status finish_dense_cells(const dense_cells *cells);

#endif
