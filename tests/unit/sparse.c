#include "unit.h"

#include "comm/collective.h"
#include "core/device.h"
#include "core/random.h"
#include "linsolve/solver.h"

enum { SIZE = 40, ENTRIES = 900 };

/* Entries repeat, fall in any rank's rows, and are not symmetric. Row 0 has most of them. */
static void entry_of(int rank, int i, int64_t *row, int64_t *column)
{
    uint64_t bits = draw((uint64_t)rank, (uint64_t)i);
    *row = i % 3 ? 0 : (int64_t)(bits % (SIZE - 1));
    *column = (int64_t)((bits >> 32) % SIZE);
}

static double value_of(int rank, int i, int round)
{
    return (double)((rank + 2) * (i % 11) - 7 * round);
}

static void check_product(hlg_matrix *matrix, const hlg_context *context, int round)
{
    double x[SIZE];
    double y[SIZE];
    double expected[SIZE] = {0};
    int64_t first = hlg_matrix_get(matrix, HLG_MATRIX_FIRST_ROW);
    for (int i = 0; i < SIZE; i++)
        x[i] = i * i + 1;
    for (int rank = 0; rank < context->ranks; rank++)
        for (int i = 0; i < ENTRIES; i++) {
            int64_t row;
            int64_t column;
            entry_of(rank, i, &row, &column);
            expected[row] += value_of(rank, i, round) * x[column];
        }
    assert_int_equal(hlg_matrix_multiply(matrix, x + first, y), HLG_OK);
    for (int64_t row = 0; row < hlg_matrix_get(matrix, HLG_MATRIX_LOCAL_ROWS); row++)
        assert_true(y[row] == expected[first + row]);
}

static void entries_are_summed_again_and_again_without_allocating(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    int64_t rows[ENTRIES];
    int64_t columns[ENTRIES];
    double values[ENTRIES];
    for (int i = 0; i < ENTRIES; i++)
        entry_of(context->rank, i, &rows[i], &columns[i]);
    /* With three ranks, the middle one has no rows. */
    int64_t own = context->ranks == 1                   ? SIZE
                  : context->rank == 0                  ? 7
                  : context->rank == context->ranks - 1 ? SIZE - 7
                                                        : 0;
    hlg_matrix *matrix;
    assert_int_equal(hlg_matrix_create(context, own, ENTRIES, rows, columns, &matrix), HLG_OK);
    double *on_device = TAKE_DEVICE(scratch, double, ENTRIES);

    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < ENTRIES; i++)
            values[i] = value_of(context->rank, i, round);
        context->device->upload(context, on_device, values, sizeof values);
        context->host_memory.peak = context->host_memory.used;
        context->device_memory.peak = context->device_memory.used;
        assert_int_equal(round == 1 ? hlg_matrix_fill_device(matrix, on_device)
                                    : hlg_matrix_fill(matrix, values),
                         HLG_OK);
        assert_int_equal(context->host_memory.peak, context->host_memory.used);
        assert_int_equal(context->device_memory.peak, context->device_memory.used);
        check_product(matrix, context, round);
    }
    assert_int_equal(hlg_matrix_verify(matrix), HLG_NOT_VERIFIED);
    hlg_matrix_destroy(matrix);
}

static void an_entry_outside_the_matrix_fails_on_every_rank(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    int64_t index = context->rank == 0 ? context->ranks : 0;
    hlg_matrix *matrix;
    assert_int_equal(hlg_matrix_create(context, 1, 1, &index, &index, &matrix), HLG_BAD_INPUT);
    assert_null(matrix);
    assert_non_null(strstr(context->message, "outside"));
}

/* A chain that is held at both ends, with a stretch in the middle that conducts 1e11 times as well.
 * Shifting that stretch leaves next to no residual, and a large error. */
static void verification_catches_an_error_with_no_residual(void **state)
{
    hlg_context *context = ((pool *)*state)->context;
    int64_t rows[4 * SIZE];
    int64_t columns[4 * SIZE];
    double values[4 * SIZE];
    double rhs[SIZE] = {1e30};
    int64_t count = 0;
    for (int64_t i = 0; i + 1 < SIZE; i++)
        for (int corner = 0; corner < 4; corner++, count++) {
            rows[count] = i + corner / 2;
            columns[count] = i + corner % 2;
            values[count] =
                (i >= 10 && i < 20 ? 1e11 : 1) * (rows[count] == columns[count] ? 1 : -1);
        }
    values[0] = values[count - 1] = 1e30;
    int64_t own = context->rank == 0 ? SIZE : 0;
    hlg_matrix *matrix;
    const hlg_solution *solution;
    assert_int_equal(hlg_matrix_create(context, own, own ? count : 0, rows, columns, &matrix),
                     HLG_OK);
    assert_int_equal(hlg_matrix_fill(matrix, values), HLG_OK);
    assert_int_equal(hlg_matrix_set_rhs(matrix, rhs), HLG_OK);
    assert_int_equal(hlg_matrix_solve(matrix, NULL, &solution), HLG_OK);
    assert_int_equal(hlg_matrix_verify(matrix), HLG_OK);

    for (int64_t i = 0; i < own; i++)
        values[i] = hlg_solution_values(solution)[i] + (i >= 10 && i <= 20 ? 1e-5 : 0);
    context->device->upload(context, solver_unknowns(matrix->solver), values,
                            (size_t)own * sizeof *values);
    assert_int_equal(hlg_matrix_verify(matrix), HLG_NOT_VERIFIED);
    assert_non_null(strstr(context->message, "the error may be 1"));
    hlg_matrix_destroy(matrix);
}

int run_sparse_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(entries_are_summed_again_and_again_without_allocating),
        POOL_TEST(an_entry_outside_the_matrix_fails_on_every_rank),
        POOL_TEST(verification_catches_an_error_with_no_residual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
