/* The passes that transpose and multiply matrices by sorting; see valued_rows.c. */
#ifndef HLG_SPARSE_PRODUCT_MATH_H
#define HLG_SPARSE_PRODUCT_MATH_H

#include "core/selection.h"
#include "sparse/valued_rows.h"

typedef struct product_job {
    valued_rows a, b, result;
    /* Each entry of a makes a term with each entry in a row of b. */
    int64_t *row_terms;   /* [a.rows + 1] where the terms of each row start. */
    int64_t *term_starts; /* The same for the entries of the piece in hand, counted within it. */
    int64_t first_row, first_of_a, first_term, terms; /* Of that piece. */
    int column_bits;
    sort_arrays
        sorted;      /* A key is a row of the piece and a column, and its value the term's bits. */
    selection heads; /* The first term with each key. */
    int64_t first_entry;
} product_job;

PASS void count_terms(const product_job *job, pass_item *item)
{
    const int64_t *offsets = job->b.offsets + job->a.targets[item->index];
    job->term_starts[item->index - job->first_of_a] = offsets[1] - offsets[0];
}

PASS void count_row_terms(const product_job *job, pass_item *item)
{
    int64_t terms = 0;
    for (int64_t at = job->a.offsets[item->index]; at < job->a.offsets[item->index + 1]; at++)
        terms += job->b.offsets[job->a.targets[at] + 1] - job->b.offsets[job->a.targets[at]];
    job->row_terms[item->index] = terms;
}

PASS void find_piece_entries(const product_job *job, pass_item *item)
{
    tally_add(item, 0, job->a.offsets[job->first_row]);
    tally_add(item, 1, job->a.offsets[item->index]);
}

PASS void expand_terms(const product_job *job, pass_item *item)
{
    const int64_t *offsets = job->b.offsets + job->a.targets[item->index];
    int64_t to = job->term_starts[item->index - job->first_of_a];
    double factor = job->a.values[item->index];
    for (int64_t at = offsets[0], end = offsets[1]; at < end; at++, to++) {
        job->sorted.keys[to] = (uint64_t)item->row << job->column_bits | job->b.targets[at];
        job->sorted.values[to] = bits_of(factor * job->b.values[at]);
    }
}

PASS void select_first_term(const product_job *job, pass_item *item)
{
    const uint64_t *key = job->sorted.keys + item->index;
    item->selected = item->index == 0 || key[-1] != key[0];
}

PASS void sum_terms(const product_job *job, pass_item *item)
{
    if (!is_selected(&job->heads, item->index))
        return;
    uint64_t key = job->sorted.keys[item->index];
    double sum = 0;
    for (int64_t at = item->index; at < job->terms && job->sorted.keys[at] == key; at++)
        sum += double_of(job->sorted.values[at]);
    int64_t to = selected_before(&job->heads, item->index);
    job->result.targets[to] = (local_index)(key & ((UINT64_C(1) << job->column_bits) - 1));
    job->result.values[to] = sum;
}

/* Sorting keeps each row's terms where they were. */
PASS void find_product_offset(const product_job *job, pass_item *item)
{
    job->result.offsets[item->index] =
        job->first_entry +
        selected_before(&job->heads, job->row_terms[item->index] - job->first_term);
}

/* For a transpose, a key is a column of `a` and a row. */
PASS void key_by_column(const product_job *job, pass_item *item)
{
    job->sorted.keys[item->index] =
        (uint64_t)job->a.targets[item->index] << job->column_bits | (uint64_t)item->row;
}

PASS void place_transposed(const product_job *job, pass_item *item)
{
    uint64_t key = job->sorted.keys[item->index];
    local_index row = (local_index)(key & ((UINT64_C(1) << job->column_bits) - 1));
    int64_t at = job->a.offsets[row];
    while (job->a.targets[at] != key >> job->column_bits)
        at++;
    job->result.targets[item->index] = row;
    job->result.values[item->index] = job->a.values[at];
}

PASS void find_transposed_offset(const product_job *job, pass_item *item)
{
    job->result.offsets[item->index] = values_below(
        (const int64_t *)job->sorted.keys, job->a.nonzeros, item->index << job->column_bits);
}

#define PRODUCT_PASSES(X, T)                                                                       \
    X(T, count_terms, product_job, 0)                                                              \
    X(T, count_row_terms, product_job, 0)                                                          \
    X(T, find_piece_entries, product_job, PASS_TALLIES)                                            \
    X(T, expand_terms, product_job, PASS_OVER_ROWS)                                                \
    X(T, select_first_term, product_job, PASS_SELECTS)                                             \
    X(T, sum_terms, product_job, 0)                                                                \
    X(T, find_product_offset, product_job, 0)                                                      \
    X(T, key_by_column, product_job, PASS_OVER_ROWS)                                               \
    X(T, place_transposed, product_job, 0)                                                         \
    X(T, find_transposed_offset, product_job, 0)
DECLARE_PASSES(product_passes, PRODUCT_PASSES)

#endif
