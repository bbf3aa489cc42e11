/* The sweeps of GMRES on the CPU. A thread takes its rows a tile at a time, so that the tile's part
 * of the basis is still in the cache when the sums read it again. */
#include "linsolve/gmres/kernels.h"

#include "core/context.h"
#include "core/device.h"

/* With 30 basis vectors a tile takes 120 KiB. */
enum { TILE_ROWS = 512 };

ALWAYS_INLINE void sweep_tile(arnoldi_sweep sweep, const arnoldi_arrays *a, int64_t first, int rows,
                              double *sums)
{
    double values[TILE_ROWS];
    for (int i = 0; i < rows; i++)
        values[i] = sweep_start(sweep, a, first + i);
    for (int k = 0; k < sweep_multiple_count(sweep, a); k++) {
        const double *vector = a->basis + k * a->rows + first;
        double multiple = sweep_multiples(sweep, a)[k];
#pragma omp simd
        for (int i = 0; i < rows; i++)
            values[i] -= multiple * vector[i];
    }
    for (int i = 0; i < rows; i++)
        sweep_finish(sweep, a, first + i, values[i]);
    for (int k = 0; k < sweep_sum_count(sweep, a); k++) {
        const double *vector = k < a->count ? a->basis + k * a->rows + first : values;
        double sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(16)
        for (int i = 0; i < rows; i++)
            sum += vector[i] * values[i];
        sums[k] += sum;
    }
}

static int64_t partial_sum_count(const hlg_context *context, int64_t rows)
{
    return threads_for(context, rows);
}

static void run_sweep(hlg_context *context, arnoldi_sweep sweep, const arnoldi_arrays *arrays)
{
    if (failed(context) || !sweep_is_due(sweep, arrays))
        return;
    int parts = threads_for(context, arrays->rows);
    int64_t count = sweep_sum_count(sweep, arrays);
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        const arnoldi_arrays a = *arrays;
        double sums[LONGEST_RESTART + 1];
        memset(sums, 0, (size_t)count * sizeof *sums);
        int64_t end = a.rows * (part + 1) / parts;
        for (int64_t first = a.rows * part / parts; first < end; first += TILE_ROWS)
            sweep_tile(sweep, &a, first, (int)LESSER(end - first, TILE_ROWS), sums);
        memcpy(a.partial_sums + part * count, sums, (size_t)count * sizeof *sums);
    }
    for (int64_t k = 0; k < count; k++) {
        double sum = 0;
        for (int part = 0; part < parts; part++)
            sum += arrays->partial_sums[part * count + k];
        sweep_sums(sweep, arrays)[k] = sum;
    }
}

static void conclude_on_host(hlg_context *context, const arnoldi_arrays *arrays)
{
    if (!failed(context))
        conclude_step(arrays);
}

static void solve_on_host(hlg_context *context, const arnoldi_arrays *arrays)
{
    if (!failed(context))
        solve_triangle(arrays);
}

const gmres_kernels CPU_GMRES_KERNELS = {partial_sum_count, run_sweep, conclude_on_host,
                                         solve_on_host};
