#include "sparse/checks.h"

#include "comm/collective.h"
#include "comm/shuffle.h"
#include "sparse/check_math.h"

typedef struct symmetry_check {
    hlg_context *context;
    matrix_check job;
    hlg_status if_asymmetric;
} symmetry_check;

static void compare_with_transpose(void *user, void *records, int64_t count)
{
    const symmetry_check *check = user;
    hlg_context *context = check->context;
    matrix_check job = check->job;
    job.mirrored = (mirror_entry *)records;
    int64_t faulty = run_compare_with_mirror(context, over_items(count), &job).minima[0];
    if (faulty >= count)
        return;
    mirror_entry given = {0};
    job.own_value = (double *)context->reduction_words;
    run_compare_with_mirror(context, (pass_range){.begin = faulty, .end = faulty + 1}, &job);
    context->device->download(context, &given, job.mirrored + faulty, sizeof given);
    double own = double_of(download_word(context, context->reduction_words));
    fail(context, check->if_asymmetric,
         "the matrix is not symmetric: counting from 1, entry (%" PRId64 ", %" PRId64
         ") is %.15g and its mirror image %.15g; conjugate gradients need a symmetric positive "
         "definite matrix, so solve this one with --method gmres",
         given.row + 1, given.column + 1, own, given.value);
}

/* Collective. Most matrices are, and this test needs no search and no exchange of entries. */
static bool is_exactly_symmetric(const symmetry_check *check)
{
    tally own = run_hash_mirrored(check->context, over_nonzeros(&check->job.matrix), &check->job);
    return hash_over_ranks(check->context, (uint64_t)own.sums[0]) == 0 &&
           agree(check->context) == HLG_OK;
}

hlg_status matrix_check_symmetry(const sparse_matrix *matrix, hlg_status if_asymmetric)
{
    enum { RECORD_WORDS = sizeof(mirror_entry) / sizeof(int64_t) };
    hlg_context *context = matrix->context;
    if (!matrix->filled)
        return fail(context, HLG_BAD_INPUT, "the matrix has no values yet");
    pool scratch = pool_open(context);
    symmetry_check check = {context, {.matrix = matrix_rows(matrix)}, if_asymmetric};
    check.job.map = halo_to_map(&scratch, matrix->layout.starts, &matrix->layout.halo);
    pass_range all = over_nonzeros(&check.job.matrix);
    int64_t piece = piece_items(context, 12.0 * (double)all.end,
                                shuffle_bytes_per_record(context, RECORD_WORDS));
    shuffle to_owners;
    if (!is_exactly_symmetric(&check) &&
        shuffle_open(context, &to_owners, matrix->layout.starts, RECORD_WORDS,
                     LESSER(piece, all.end)) == HLG_OK) {
        to_owners.on_arrival = compare_with_transpose;
        to_owners.user = &check;
        matrix_check job = check.job;
        job.mirrored = (mirror_entry *)to_owners.batch;
        for (pass_range part = all; part.begin < all.end && !failed(context);
             part.begin = part.end) {
            job.first_entry = part.begin;
            part.end = LESSER(part.begin + to_owners.capacity, all.end);
            run_mirror_stored_entry(context, part, &job);
            shuffle_send(&to_owners, part.end - part.begin);
        }
        shuffle_close(&to_owners);
    }
    pool_close(&scratch);
    return context->status;
}

row_survey matrix_survey_rows(const sparse_matrix *matrix)
{
    hlg_context *context = matrix->context;
    tally rows = run_survey_row(context, over_items(matrix->pattern.rows),
                                &(matrix_check){.matrix = matrix_rows(matrix)});
    double sums[] = {(double)rows.sums[ROWS_BALANCED], (double)rows.sums[ROWS_COUPLED],
                     ldexp((double)rows.sums[ROWS_DOMINANCE], -DOMINANCE_BITS)};
    real_sums_over_ranks(context, sums, COUNT_OF(sums));
    /* A balanced row's magnitudes add up to twice its diagonal. */
    return (row_survey){sums[ROWS_BALANCED] / (double)matrix->size,
                        sums[ROWS_COUPLED] > 0 ? 2 * sums[ROWS_DOMINANCE] / sums[ROWS_COUPLED] : 1};
}

hlg_status matrix_survey_load(const sparse_matrix *matrix, const double *inverse_diagonal,
                              const double *load, double *low, double *high)
{
    matrix_check job = {matrix_rows(matrix), .load = load, .inverse_diagonal = inverse_diagonal};
    tally keys = run_survey_load(matrix->context, over_items(matrix->pattern.rows), &job);
    TRY(agree_on_minima(matrix->context, keys.minima, 2));
    *high = extreme_of_key(keys.minima[0]);
    *low = -extreme_of_key(keys.minima[1]);
    return HLG_OK;
}
