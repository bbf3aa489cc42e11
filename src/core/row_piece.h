/* Cutting CSR rows in device memory into pieces of whole rows. */
#ifndef HLG_CORE_ROW_PIECE_H
#define HLG_CORE_ROW_PIECE_H

#include "core/pass.h"

/* The rows from `first_row` to before `end_row`, and their entries from `begin` to before `end`. */
typedef struct row_piece {
    int64_t first_row, end_row, begin, end;
} row_piece;

typedef struct piece_search {
    const int64_t *offsets;
    int64_t first_row, most_rows, most_entries;
} piece_search;

PASS void find_piece_end(const piece_search *search, pass_item *item)
{
    const int64_t *offsets = search->offsets + search->first_row;
    int64_t rows = last_at_most(offsets, search->most_rows + 1, offsets[0] + search->most_entries);
    tally_add(item, 0, GREATER(rows, 1));
    tally_add(item, 1, offsets[0]);
    tally_add(item, 2, offsets[GREATER(rows, 1)]);
}

#define PIECE_PASSES(X, T) X(T, find_piece_end, piece_search, PASS_TALLIES)
DECLARE_PASSES(piece_passes, PIECE_PASSES)

#ifndef __cplusplus
/* Returns the longest piece within both limits, but at least one row. Waits for the device. */
static inline row_piece next_row_piece(hlg_context *context, piece_search search)
{
    tally found = run_find_piece_end(context, over_items(1), &search);
    return (row_piece){search.first_row, search.first_row + found.sums[0], found.sums[1],
                       found.sums[2]};
}

/* In such a pass, item->row counts from the piece's first row. */
static inline pass_range over_piece(const int64_t *offsets, row_piece piece)
{
    return (pass_range){piece.begin, piece.end, offsets + piece.first_row,
                        piece.end_row - piece.first_row, NULL};
}
#endif

#endif
