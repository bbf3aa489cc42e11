/* The cycle on a GPU. The smoother is two steps of Chebyshev's iteration of the fourth kind
 * (Lottes, 2022):
 *
 *     x1 = x0 + 4/3 S (b - A x0)
 *     x2 = x1 + 1/5 (x1 - x0) + 12/5 S (b - A x1)
 *
 * It needs only an upper bound on the eigenvalues of S A. With S the inverse of the rows' absolute
 * sums, that bound is 1. One step solves as fast but needs over 20 iterations; three are slower.
 *
 * Each step is one kernel: a product, whose sums go straight into the update. */
#include <math.h>

#include "cuda/warp.cuh"

extern "C" {
#include "linsolve/amg/level.h"
}

constexpr double FIRST_WEIGHT = 4.0 / 3;
constexpr double SECOND_WEIGHT = 12.0 / 5;
constexpr double MOMENTUM = 1.0 / 5;

struct smoother {
    double *scales; /* S */
};

/* What becomes of a row's sum, y = the matrix times x. */
enum row_use {
    FIND_SCALES,
    FIRST_STEP,
    SECOND_STEP, /* `out` holds x0. */
    SECOND_STEP_FROM_ZERO,
    BOTH_STEPS_FROM_ZERO, /* x is b, and x1 is computed from it where it is read. */
    RESIDUAL,
    PRODUCT,
    ADD_PRODUCT, /* Times the weight. */
};

struct row_kernel_job {
    valued_rows matrix;
    const double *x, *b, *scales;
    double *out;
    double weight;
};

template <row_use Use>
static __device__ inline double term_at(const row_kernel_job &job, int64_t at)
{
    if (Use == FIND_SCALES)
        return fabs(job.matrix.values[at]);
    local_index column = job.matrix.targets[at];
    double x = job.x[column];
    return job.matrix.values[at] *
           (Use == BOTH_STEPS_FROM_ZERO ? FIRST_WEIGHT * job.scales[column] * x : x);
}

template <row_use Use>
static __device__ inline double result_of(const row_kernel_job &job, int64_t row, double y)
{
    if (Use == FIND_SCALES)
        return y > 0 ? 1 / y : 0;
    if (Use == PRODUCT || Use == ADD_PRODUCT)
        return Use == PRODUCT ? y : job.out[row] + job.weight * y;
    double residual = job.b[row] - y;
    if (Use == RESIDUAL)
        return residual;
    double scale = job.scales[row];
    double x = Use == BOTH_STEPS_FROM_ZERO ? FIRST_WEIGHT * scale * job.b[row] : job.x[row];
    if (Use == FIRST_STEP)
        return x + FIRST_WEIGHT * scale * residual;
    return x + MOMENTUM * (Use == SECOND_STEP ? x - job.out[row] : x) +
           SECOND_WEIGHT * scale * residual;
}

/* A group of 2^lane_bits lanes takes each row. A row that would keep its group busy for too long
 * waits until the whole warp can take it. */
template <row_use Use>
static __global__ void sum_rows(const __grid_constant__ row_kernel_job job, int lane_bits)
{
    const int most_turns = 32;
    const int64_t *offsets = job.matrix.offsets;
    int lanes = 1 << lane_bits;
    int lane = lane_index() & (lanes - 1);
    for (int64_t thread = grid_thread(); (thread - lane_index()) >> lane_bits < job.matrix.rows;
         thread += grid_threads()) {
        int64_t row = thread >> lane_bits;
        int64_t begin = row < job.matrix.rows ? offsets[row] : 0;
        int64_t end = row < job.matrix.rows ? offsets[row + 1] : 0;
        bool is_long = end - begin > most_turns * lanes;
        double sum = 0;
        for (int64_t at = begin + lane; at < end && !is_long; at += lanes)
            sum += term_at<Use>(job, at);
        for (int distance = lanes / 2; distance > 0; distance /= 2)
            sum += __shfl_xor_sync(ALL_LANES, sum, distance);
        for (unsigned left = __ballot_sync(ALL_LANES, is_long && lane == 0); left;
             left &= left - 1) {
            const int64_t *range =
                offsets + ((thread - lane_index() + lowest_bit(left)) >> lane_bits);
            double part = 0;
#pragma unroll 4
            for (int64_t at = range[0] + lane_index(); at < range[1]; at += WARP_LANES)
                part += term_at<Use>(job, at);
            part = warp_total(part);
            sum = lane_index() == lowest_bit(left) ? part : sum;
        }
        if (lane == 0 && row < job.matrix.rows)
            job.out[row] = result_of<Use>(job, row, sum);
    }
}

/* A lane gets two to four entries of a typical row. Its neighbours then read the rest of each cache
 * line, and few are left idle. */
template <row_use Use>
static void run_rows(const amg_level *level, const valued_rows &matrix, const double *x,
                     double *out, double weight = 1)
{
    hlg_context *context = level->memory.context;
    if (failed(context))
        return;
    int lane_bits = LESSER(bit_width((uint64_t)(matrix.nonzeros / (4 * matrix.rows + 1))), 5);
    row_kernel_job job = {
        matrix, x, Use == FIND_SCALES ? nullptr : level->rhs, level->smoother->scales, out, weight};
    launch(context, sum_rows<Use>, threads_over(context, matrix.rows << lane_bits), job, lane_bits);
}

static void open_smoother(amg_level *level)
{
    if (!level->smoother) {
        double *scales = TAKE_DEVICE(&level->smoother_memory, double, level->matrix.rows);
        level->smoother = TAKE(&level->smoother_memory, smoother, 1);
        if (!level->smoother)
            return;
        level->smoother->scales = scales;
    }
    run_rows<FIND_SCALES>(level, level->matrix, nullptr, level->smoother->scales);
}

static __global__ void first_step_from_zero(const double *b, const double *scales, int64_t rows,
                                            double *x)
{
    for (int64_t row = grid_thread(); row < rows; row += grid_threads())
        x[row] = FIRST_WEIGHT * scales[row] * b[row];
}

static void smooth(amg_level *level, smoothing_stage stage, int step)
{
    hlg_context *context = level->memory.context;
    const valued_rows &a = level->matrix;
    if (stage == AFTER_CORRECTION && step == 0)
        run_rows<FIRST_STEP>(level, a, level->solution, level->spare);
    else if (stage == AFTER_CORRECTION)
        run_rows<SECOND_STEP>(level, a, level->spare, level->solution);
    else if (step == 1 && level->is_spread)
        run_rows<SECOND_STEP_FROM_ZERO>(level, a, level->spare, level->solution);
    else if (step == 1)
        run_rows<BOTH_STEPS_FROM_ZERO>(level, a, level->rhs, level->solution);
    else if (level->is_spread) /* Other ranks need x1. */
        launch(context, first_step_from_zero, threads_over(context, a.rows), level->rhs,
               level->smoother->scales, a.rows, level->spare);
}

static void restrict_residual(const amg_level *level, double *coarse_rhs)
{
    run_rows<RESIDUAL>(level, level->matrix, level->solution, level->spare);
    run_rows<PRODUCT>(level, level->restrictor, level->spare, coarse_rhs);
}

static void prolongate(const amg_level *level, const double *coarse_solution)
{
    run_rows<ADD_PRODUCT>(level, level->prolongator, coarse_solution, level->solution);
}

static void subtract_product(const amg_level *level, double weight)
{
    run_rows<ADD_PRODUCT>(level, level->matrix, level->solution, level->rhs, -weight);
}

const amg_kernels CUDA_AMG_KERNELS = {
    .smoothing_steps = {2, 2},
    .open_smoother = open_smoother,
    .finish_level = [](amg_level *) {},
    .smooth = smooth,
    .restrict_residual = restrict_residual,
    .prolongate = prolongate,
    .subtract_product = subtract_product,
    .multiply = nullptr,
};
