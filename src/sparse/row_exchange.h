/* Sending rows of a matrix from device to device. A column_map gives the meaning of its columns. */
#ifndef HLG_SPARSE_ROW_EXCHANGE_H
#define HLG_SPARSE_ROW_EXCHANGE_H

#include "sparse/row_exchange_math.h"

/* Local. Returns the chosen rows with global columns. */
global_rows rows_pack(pool *owner, const valued_rows *matrix, const column_map *map,
                      row_choice chosen);

/* Collective. Sends the chosen rows from out_starts[r] to before out_starts[r + 1] to each rank r,
 * and receives that rank's at in_starts[r]. */
hlg_status rows_exchange(pool *owner, const valued_rows *matrix, const column_map *map,
                         row_choice chosen, const int64_t *out_starts, const int64_t *in_starts,
                         global_rows *received);

/* Local. Returns the first `rows` rows of `top`, followed by those of `bottom`. The map must be
 * that of `top`, and have all the columns of `bottom`. */
valued_rows rows_stack(pool *owner, const valued_rows *top, int64_t rows, const global_rows *bottom,
                       const column_map *map);

/* Local. Returns the matrix that adds each of `count` rows to the row targets[i] of `rows`. With
 * `keep`, it takes those `rows` first, and keeps them. */
valued_rows rows_adder(pool *owner, int64_t rows, bool keep, const local_index *targets,
                       int64_t count);

#endif
