/* The sparse kernel table on the CPU: passes over rows and vectors, and the CSR product. */
#include "sparse/kernels.h"

#include "core/context.h"
#include "core/device.h"
#include "core/threads.h"
#include "core/vectors.h"

/* Runs a pass over one thread's items. */
ALWAYS_INLINE void do_items(item_pass pass, pass_arguments given)
{
    item_range own = thread_share(given.count);
#pragma omp simd
    for (int64_t i = own.begin; i < own.end; i++)
        do_item(pass, &given, i);
}

/* Elsewhere each fma() of the accurate sums is a call to the C library. */
WITH_VECTORS static void find_residual_with_fma(const pass_arguments *given)
{
    do_items(PASS_RESIDUAL, *given);
}

static void run_pass(hlg_context *context, item_pass pass, const pass_arguments *given)
{
    if (failed(context))
        return;
#pragma omp parallel num_threads(threads_for(context, given->count))
    if (pass == PASS_COMBINE) /* The commonest passes get their own vector loops. */
        do_items(PASS_COMBINE, *given);
    else if (pass == PASS_RESIDUAL && HAS_VECTORS())
        find_residual_with_fma(given);
    else
        do_items(pass, *given);
}

static int64_t list_boundary_rows(hlg_context *context, const sparse_rows *pattern,
                                  local_index *rows)
{
    int64_t count = 0;
    for (int64_t row = 0; row < pattern->rows && !failed(context); row++)
        if (has_ghost_columns(pattern, row))
            rows[count++] = (local_index)row;
    return count;
}

typedef struct cpu_product {
    hlg_context *context;
    sparse_rows pattern;
    const double *values;
} cpu_product;

static void *open_product(pool *owner, const sparse_rows *pattern, const double *values)
{
    cpu_product *product = TAKE(owner, cpu_product, 1);
    if (product)
        *product = (cpu_product){owner->context, *pattern, values};
    return product;
}

static void multiply(void *state, const double *x, double *y)
{
    const cpu_product *product = state;
    const int64_t *offsets = product->pattern.offsets;
    const local_index *targets = product->pattern.targets;
    const double *values = product->values;
    if (failed(product->context))
        return;
#pragma omp parallel for num_threads(                                                              \
    threads_for(product->context, product->pattern.nonzeros / ITEMS_PER_ARC))
    for (int64_t row = 0; row < product->pattern.rows; row++) {
        double sum = 0;
        for (int64_t at = offsets[row]; at < offsets[row + 1]; at++)
            sum += values[at] * x[targets[at]];
        y[row] = sum;
    }
}

static void close_product(void *product)
{
    (void)product;
}

const sparse_kernels CPU_SPARSE_KERNELS = {
    .build_pattern = cpu_build_pattern,
    .run_pass = run_pass,
    .list_boundary_rows = list_boundary_rows,
    .open_product = open_product,
    .multiply = multiply,
    .close_product = close_product,
};
