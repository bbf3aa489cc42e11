/* The passes that send rows of a matrix to other ranks; see row_exchange.h. */
#ifndef HLG_SPARSE_ROW_EXCHANGE_MATH_H
#define HLG_SPARSE_ROW_EXCHANGE_MATH_H

#include "layout/columns.h"
#include "sparse/valued_rows.h"

/* Rows with global columns, as they travel. Device memory. */
typedef struct global_rows {
    int64_t rows, nonzeros;
    int64_t *offsets;
    global_index *columns;
    double *values;
} global_rows;

/* Some rows of a matrix: row i is listed[i] or, without a list, first + i % period. */
typedef struct row_choice {
    int64_t count;
    const local_index *listed;
    int64_t first, period;
} row_choice;

typedef struct row_packing {
    valued_rows matrix;
    column_map map;
    row_choice chosen;
    global_rows packed;
    int64_t *rank_starts; /* In rows before find_rank_entries(), and in entries after it. */
    int64_t shift;
} row_packing;

PASS int64_t chosen_row(const row_choice *chosen, int64_t nth)
{
    return chosen->listed ? chosen->listed[nth] : chosen->first + nth % chosen->period;
}

PASS void measure_chosen_row(const row_packing *job, pass_item *item)
{
    const int64_t *offsets = job->matrix.offsets + chosen_row(&job->chosen, item->index);
    job->packed.offsets[item->index] = offsets[1] - offsets[0];
}

PASS void pack_chosen_entry(const row_packing *job, pass_item *item)
{
    int64_t at = job->matrix.offsets[chosen_row(&job->chosen, item->row)] + item->index -
                 job->packed.offsets[item->row];
    job->packed.columns[item->index] = global_column(&job->map, job->matrix.targets[at]);
    job->packed.values[item->index] = job->matrix.values[at];
}

PASS void find_rank_entries(const row_packing *job, pass_item *item)
{
    job->rank_starts[item->index] = job->packed.offsets[job->rank_starts[item->index]];
}

PASS void shift_offset(const row_packing *job, pass_item *item)
{
    job->matrix.offsets[item->index] = job->packed.offsets[item->index] + job->shift;
}

/* The first `shift` rows pick themselves. */
PASS void pick_row(const row_packing *job, pass_item *item)
{
    int64_t nth = item->index;
    job->matrix.offsets[nth] = nth;
    if (nth == job->matrix.rows)
        return;
    job->matrix.targets[nth] =
        nth < job->shift ? (local_index)nth : job->chosen.listed[nth - job->shift];
    job->matrix.values[nth] = 1;
}

#define ROW_EXCHANGE_PASSES(X, T)                                                                  \
    X(T, measure_chosen_row, row_packing, 0)                                                       \
    X(T, pack_chosen_entry, row_packing, PASS_OVER_ROWS)                                           \
    X(T, find_rank_entries, row_packing, 0)                                                        \
    X(T, shift_offset, row_packing, 0)                                                             \
    X(T, pick_row, row_packing, 0)
DECLARE_PASSES(row_exchange_passes, ROW_EXCHANGE_PASSES)

#endif
