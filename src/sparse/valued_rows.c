/* A GPU multiplies matrices by expansion, sorting and compression (Bell, Dalton and Olson, 2012).
 * It lists every term a_ik b_kj under the key (i, j), sorts them, and sums each run of equal keys.
 * That is as quick for long rows as for short ones, and the sort is stable, so the sums have a
 * fixed order. The terms outnumber the entries several times, so the rows are taken in pieces. */
#include "sparse/valued_rows.h"

#include "core/row_piece.h"
#include "sparse/product_math.h"

valued_rows rows_take(pool *owner, int64_t rows, int64_t columns)
{
    return (valued_rows){
        .rows = rows, .columns = columns, .offsets = TAKE_DEVICE(owner, int64_t, rows + 1)};
}

void rows_take_entries(pool *owner, valued_rows *matrix, int64_t nonzeros)
{
    matrix->nonzeros = nonzeros;
    matrix->targets = TAKE_DEVICE(owner, local_index, nonzeros);
    matrix->values = TAKE_DEVICE(owner, double, nonzeros);
}

void rows_drop(pool *owner, valued_rows *matrix)
{
    pool_drop(owner, matrix->offsets);
    pool_drop(owner, matrix->targets);
    pool_drop(owner, matrix->values);
    *matrix = (valued_rows){
        .rows = matrix->rows, .columns = matrix->columns, .nonzeros = matrix->nonzeros};
}

valued_rows rows_transpose(pool *owner, const valued_rows *matrix)
{
    hlg_context *context = owner->context;
    if (context->device->is_host)
        return cpu_transpose_rows(owner, matrix);
    pool scratch = pool_open(context);
    product_job job = {.a = *matrix, .column_bits = bit_width((uint64_t)matrix->rows)};
    job.result = rows_take(owner, matrix->columns, matrix->rows);
    rows_take_entries(owner, &job.result, matrix->nonzeros);
    job.sorted = take_sort_arrays(&scratch, matrix->nonzeros, false);
    run_key_by_column(context, over_nonzeros(matrix), &job);
    context->device->sort(context, &job.sorted, matrix->nonzeros,
                          job.column_bits + bit_width((uint64_t)matrix->columns));
    run_place_transposed(context, over_items(matrix->nonzeros), &job);
    run_find_transposed_offset(context, over_items(matrix->columns + 1), &job);
    pool_close(&scratch);
    return job.result;
}

/* Sets the offsets of a piece's rows, and returns its entries. */
static valued_rows multiply_piece(pool *owner, product_job job, row_piece piece,
                                  staging_buffer *starts)
{
    hlg_context *context = owner->context;
    job.first_row = piece.first_row;
    job.first_term = piece.begin;
    job.terms = piece.end - piece.begin;
    tally entries = run_find_piece_entries(
        context, (pass_range){.begin = piece.end_row, .end = piece.end_row + 1}, &job);
    piece.begin = job.first_of_a = entries.sums[0];
    piece.end = entries.sums[1];
    job.term_starts = staging_reserve(owner, starts, piece.end - piece.begin, sizeof(int64_t));
    run_count_terms(context, (pass_range){.begin = piece.begin, .end = piece.end}, &job);
    context->device->scan(context, job.term_starts, piece.end - piece.begin);
    run_expand_terms(context, over_piece(job.a.offsets, piece), &job);
    context->device->sort(context, &job.sorted, job.terms,
                          job.column_bits + bit_width((uint64_t)(piece.end_row - piece.first_row)));
    run_select_first_term(context, selecting(context, &job.heads, over_items(job.terms)), &job);
    rows_take_entries(owner, &job.result, selection_count(context, &job.heads));
    run_sum_terms(context, over_items(job.terms), &job);
    run_find_product_offset(context,
                            (pass_range){.begin = piece.first_row, .end = piece.end_row + 1}, &job);
    return job.result;
}

/* Adds the entries of each piece, as valued_rows, to the list. */
static void multiply_in_pieces(product_job *job, pool *owner, list *pieces)
{
    hlg_context *context = owner->context;
    pool scratch = pool_open(context);
    pool sorting = pool_open(context);
    staging_buffer starts = {0};
    job->row_terms = TAKE_DEVICE(&scratch, int64_t, job->a.rows + 1);
    run_count_row_terms(context, over_items(job->a.rows), job);
    int64_t terms = counts_to_offsets(context, job->row_terms, job->a.rows);
    int64_t most = piece_items(context, 16.0 * (double)terms, 5 * sizeof(int64_t));
    for (int64_t row = 0, room = -1; row < job->a.rows && !failed(context);) {
        row_piece piece =
            next_row_piece(context, (piece_search){job->row_terms, row, job->a.rows - row, most});
        if (piece.end - piece.begin > room) {
            room = GREATER(piece.end - piece.begin, LESSER(most, terms));
            pool_close(&sorting);
            job->sorted = take_sort_arrays(&sorting, room, true);
            job->heads = selection_take(&sorting, room);
        }
        valued_rows made = multiply_piece(owner, *job, piece, &starts);
        list_append(owner, pieces, &made, 1, sizeof made);
        job->first_entry += made.nonzeros;
        row = piece.end_row;
    }
    pool_drop(owner, starts.block);
    pool_close(&sorting);
    pool_close(&scratch);
}

valued_rows rows_multiply(pool *owner, const valued_rows *a, const valued_rows *b)
{
    hlg_context *context = owner->context;
    if (context->device->is_host)
        return cpu_multiply_rows(owner, a, NULL, b);
    pool scratch = pool_open(context);
    product_job job = {*a, *b, rows_take(owner, a->rows, b->columns),
                       .column_bits = bit_width((uint64_t)b->columns)};
    context->device->fill(context, job.result.offsets, 1, 0);
    list pieces = {0};
    multiply_in_pieces(&job, &scratch, &pieces);
    rows_take_entries(owner, &job.result, job.first_entry);
    for (int64_t i = 0, at = 0; i < pieces.count && !failed(context); i++) {
        const valued_rows *piece = (valued_rows *)pieces.items + i;
        context->device->copy(context, job.result.targets + at, piece->targets,
                              (size_t)piece->nonzeros * sizeof *piece->targets);
        context->device->copy(context, job.result.values + at, piece->values,
                              (size_t)piece->nonzeros * sizeof *piece->values);
        at += piece->nonzeros;
    }
    pool_close(&scratch);
    return job.result;
}

valued_rows rows_multiply_three(pool *owner, const valued_rows *a, const valued_rows *b,
                                const valued_rows *c)
{
    if (owner->context->device->is_host)
        return cpu_multiply_rows(owner, a, b, c);
    valued_rows right = rows_multiply(owner, b, c);
    valued_rows all = rows_multiply(owner, a, &right);
    rows_drop(owner, &right);
    return all;
}
