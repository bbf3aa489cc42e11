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

/* The rows of the chain (-1, 3, -1), each listed backwards, and the right-hand side for x_i = i. */
static int64_t list_chain(int64_t first, int64_t size, int64_t *offsets, int64_t *columns,
                          double *values, double *rhs)
{
    int64_t count = offsets[0] = 0;
    for (int64_t row = 0; row < SIZE; offsets[++row] = count) {
        rhs[row] = 0;
        for (int64_t column = LESSER(first + row + 1, size - 1);
             column >= GREATER(first + row - 1, 0); column--) {
            columns[count] = column;
            values[count] = column == first + row ? 3 : -1;
            rhs[row] += values[count++] * (double)column;
        }
    }
    return count;
}

static void check_view(hlg_matrix *matrix, pool *scratch, int64_t first, int64_t count)
{
    const int64_t *offsets;
    const uint32_t *columns;
    const double *values;
    const int64_t *names;
    assert_int_equal(hlg_matrix_device_csr(matrix, &offsets, &columns, &values, &names), HLG_OK);
    offsets = pool_to_host(scratch, offsets, SIZE + 1, sizeof *offsets);
    columns = pool_to_host(scratch, columns, count, sizeof *columns);
    values = pool_to_host(scratch, values, count, sizeof *values);
    names = pool_to_host(scratch, names, matrix->matrix->pattern.columns, sizeof *names);
    assert_int_equal(offsets[SIZE], count);
    for (int64_t row = 0; row < SIZE; row++)
        for (int64_t at = offsets[row]; at < offsets[row + 1]; at++) {
            assert_in_range(names[columns[at]] - (first + row) + 1, 0, 2);
            assert_true(values[at] == (names[columns[at]] == first + row ? 3 : -1));
        }
}

static void a_system_is_solved_without_leaving_the_device(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    int64_t first = (int64_t)SIZE * context->rank;
    int64_t offsets[SIZE + 1];
    int64_t columns[3 * SIZE];
    double values[3 * SIZE];
    double rhs[SIZE];
    int64_t count =
        list_chain(first, (int64_t)SIZE * context->ranks, offsets, columns, values, rhs);
    double *b = pool_to_device(scratch, rhs, SIZE, sizeof *rhs);
    double *x = TAKE_DEVICE(scratch, double, SIZE);
    hlg_matrix *matrix;
    const hlg_solution *solution;
    assert_int_equal(hlg_matrix_create_csr(context, SIZE, 8,
                                           pool_to_device(scratch, offsets, SIZE + 1, 8),
                                           pool_to_device(scratch, columns, count, 8), &matrix),
                     HLG_OK);
    assert_int_equal(hlg_matrix_fill_device(matrix, pool_to_device(scratch, values, count, 8)),
                     HLG_OK);
    check_view(matrix, scratch, first, count);

    assert_int_equal(hlg_matrix_solve_device(matrix, NULL, b, NULL, x, &solution), HLG_OK);
    double from_zero = hlg_solution_get(solution, HLG_SOLUTION_ITERATIONS);
    assert_int_equal(hlg_matrix_solve_device(matrix, NULL, b, x, x, &solution), HLG_OK);
    assert_true(hlg_solution_get(solution, HLG_SOLUTION_ITERATIONS) < from_zero / 3);
    assert_int_equal(hlg_matrix_verify(matrix), HLG_OK);
    const double *found = pool_to_host(scratch, x, SIZE, sizeof *x);
    for (int64_t row = 0; row < SIZE; row++)
        assert_true(fabs(found[row] - (double)(first + row)) < 1e-5);
    hlg_matrix_destroy(matrix);
}

static void gmres_solves_an_unsymmetric_system_on_the_device(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    int64_t first = (int64_t)SIZE * context->rank;
    int64_t offsets[SIZE + 1];
    int64_t columns[3 * SIZE];
    double values[3 * SIZE];
    double rhs[SIZE];
    int64_t count =
        list_chain(first, (int64_t)SIZE * context->ranks, offsets, columns, values, rhs);
    for (int64_t row = 0; row < SIZE; row++) {
        values[offsets[row]] -= 0.5;
        rhs[row] -= 0.5 * (double)columns[offsets[row]];
    }
    double *b = pool_to_device(scratch, rhs, SIZE, sizeof *rhs);
    double *x = TAKE_DEVICE(scratch, double, SIZE);
    hlg_matrix *matrix;
    const hlg_solution *solution;
    assert_int_equal(hlg_matrix_create_csr(context, SIZE, 8,
                                           pool_to_device(scratch, offsets, SIZE + 1, 8),
                                           pool_to_device(scratch, columns, count, 8), &matrix),
                     HLG_OK);
    assert_int_equal(hlg_matrix_fill(matrix, values), HLG_OK);
    assert_int_equal(hlg_matrix_solve_device(matrix, NULL, b, NULL, x, &solution), HLG_BAD_INPUT);

    hlg_options *options = hlg_options_create();
    hlg_options_set(options, "method", "gmres");
    assert_int_equal(hlg_matrix_solve_device(matrix, options, b, NULL, x, &solution), HLG_OK);
    double from_zero = hlg_solution_get(solution, HLG_SOLUTION_ITERATIONS);
    assert_int_equal(hlg_matrix_solve_device(matrix, options, b, x, x, &solution), HLG_OK);
    assert_true(hlg_solution_get(solution, HLG_SOLUTION_ITERATIONS) < from_zero);
    assert_int_equal(hlg_matrix_verify(matrix), HLG_OK);
    const double *found = pool_to_host(scratch, x, SIZE, sizeof *x);
    for (int64_t row = 0; row < SIZE; row++)
        assert_true(fabs(found[row] - (double)(first + row)) <=
                    hlg_solution_get(solution, HLG_SOLUTION_ERROR_ESTIMATE));

    context->device->fill(context, solver_unknowns(matrix->solver), 1, bits_of(-0.01));
    assert_int_equal(hlg_matrix_verify(matrix), HLG_NOT_VERIFIED);
    hlg_options_destroy(options);
    hlg_matrix_destroy(matrix);
}

static void bad_csr_arrays_fail_on_every_rank(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    const struct {
        int32_t offsets[3], columns[2];
        const char *cause;
    } faults[] = {{{1, 1, 2}, {0, 0}, "offset 0"},
                  {{0, 2, 1}, {0, 0}, "offset 2"},
                  {{0, 1, 2}, {0, -1}, "column -1"},
                  {{0, 1, 2}, {99, 0}, "column 99"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        hlg_matrix *matrix;
        clear_failure(context);
        assert_int_equal(
            hlg_matrix_create_csr(context, 2, 4, pool_to_device(scratch, faults[i].offsets, 3, 4),
                                  pool_to_device(scratch, faults[i].columns, 2, 4), &matrix),
            HLG_BAD_INPUT);
        assert_null(matrix);
        assert_non_null(strstr(context->message, faults[i].cause));
    }
}

static void a_matrix_without_rows_is_not_solved(void **state)
{
    pool *scratch = *state;
    hlg_context *context = scratch->context;
    hlg_matrix *matrix;
    const hlg_solution *solution;
    assert_int_equal(hlg_matrix_create(context, 0, 0, NULL, NULL, &matrix), HLG_OK);
    assert_int_equal(hlg_matrix_fill(matrix, NULL), HLG_OK);
    assert_int_equal(hlg_matrix_solve(matrix, NULL, &solution), HLG_BAD_INPUT);
    assert_non_null(strstr(context->message, "no rows"));
    hlg_matrix_destroy(matrix);
}

int run_sparse_tests(void)
{
    const struct CMUnitTest tests[] = {
        POOL_TEST(entries_are_summed_again_and_again_without_allocating),
        POOL_TEST(a_system_is_solved_without_leaving_the_device),
        POOL_TEST(gmres_solves_an_unsymmetric_system_on_the_device),
        POOL_TEST(bad_csr_arrays_fail_on_every_rank),
        POOL_TEST(a_matrix_without_rows_is_not_solved),
        POOL_TEST(an_entry_outside_the_matrix_fails_on_every_rank),
        POOL_TEST(verification_catches_an_error_with_no_residual),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
