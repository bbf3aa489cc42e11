/* The passes that read a caller's CSR arrays; see entries.c. */
#ifndef HLG_SPARSE_CSR_MATH_H
#define HLG_SPARSE_CSR_MATH_H

#include "layout/columns.h"

typedef struct csr_job {
    const void *given_offsets, *given_columns;
    int index_bytes;
    int64_t rows;
    int64_t *offsets;
    global_index *columns;
    column_map map;
    local_index *entries; /* Pairs of a local row and a local column. */
} csr_job;

PASS int64_t given_index(const csr_job *job, const void *indices, int64_t at)
{
    return job->index_bytes == 4 ? ((const int32_t *)indices)[at] : ((const int64_t *)indices)[at];
}

PASS void read_offset(const csr_job *job, pass_item *item)
{
    int64_t row = item->index;
    int64_t offset = job->offsets[row] = given_index(job, job->given_offsets, row);
    if (row == 0 ? offset != 0 : offset < given_index(job, job->given_offsets, row - 1))
        tally_min(item, 0, row);
    tally_add(item, 0, row == job->rows ? offset : 0);
}

PASS void read_column(const csr_job *job, pass_item *item)
{
    global_index column = job->columns[item->index] =
        given_index(job, job->given_columns, item->index);
    if (column < 0 || column >= job->map.total)
        tally_min(item, 0, item->index);
}

PASS void list_entry(const csr_job *job, pass_item *item)
{
    job->entries[2 * item->index] = (local_index)item->row;
    job->entries[2 * item->index + 1] = local_column(&job->map, job->columns[item->index]);
}

PASS void name_column(const csr_job *job, pass_item *item)
{
    job->columns[item->index] = global_column(&job->map, item->index);
}

#define CSR_PASSES(X, T)                                                                           \
    X(T, read_offset, csr_job, PASS_TALLIES)                                                       \
    X(T, read_column, csr_job, PASS_TALLIES)                                                       \
    X(T, list_entry, csr_job, PASS_OVER_ROWS)                                                      \
    X(T, name_column, csr_job, 0)
DECLARE_PASSES(csr_passes, CSR_PASSES)

#endif
