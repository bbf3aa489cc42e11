/* Assembly on the GPU. A thread gathers one matrix row, and recomputes its row of each incident
 * cell's matrix. That needs no atomics and no buffer of cell matrices, and sums in the same
 * order every time. */
#include <math.h>

#include "cuda/warp.cuh"

extern "C" {
#include "fem/kernels.h"
}

/* Second-order tetrahedra need over 128 registers a thread, so large blocks would fit badly. */
enum { ELEMENT_THREADS = 128 };

/* The coordinates of 27 nodes take 156 registers, which leaves too few for the row's 27 sums. Those
 * go to shared memory, where their odd stride keeps a warp's threads in different banks. */
enum { MOST_SUMS_IN_REGISTERS = 20 };

template <int Nodes, int Dimension>
static __global__ void __launch_bounds__(ELEMENT_THREADS, 1)
    gather_rows(const __grid_constant__ element_work work, sparse_rows pattern,
                incidence_lists incidence, double *values, double *rhs)
{
    DYNAMIC_SHARED(double, shared_sums);
    for (int64_t row = grid_thread(); row < pattern.all_rows; row += grid_threads()) {
        double load = 0;
        for (int64_t t = incidence.starts[row]; t < incidence.starts[row + 1]; t++) {
            incidence_entry at = incidence.entries[t];
            if (incident_list(at) != work.list_index)
                continue;
            double sums[Nodes];
            double *matrix =
                Nodes > MOST_SUMS_IN_REGISTERS ? shared_sums + threadIdx.x * Nodes : sums;
            for (int j = 0; j < Nodes; j++)
                matrix[j] = 0;
            integrate_cell(Nodes, Dimension, &work, incident_cell(at), incident_node(at), 1, matrix,
                           &load);
            const local_index *places =
                work.cells.places + (incident_cell(at) * Nodes + incident_node(at)) * Nodes;
            for (int j = 0; values && j < Nodes; j++)
                values[pattern.offsets[row] + places[j]] += matrix[j];
        }
        if (load != 0)
            rhs[row] += load;
    }
}

static void add_elements(hlg_context *context, const element_work *work, const sparse_rows *pattern,
                         const incidence_lists *incidence, double *values, double *rhs)
{
#define GATHER_ENTRY(kind, nodes, dimension) gather_rows<nodes, dimension>,
    static void (*const KERNELS[ELEMENT_KINDS])(element_work, sparse_rows, incidence_lists,
                                                double *,
                                                double *) = {FOR_EACH_ELEMENT(GATHER_ENTRY)};
    launch_shape shape = {work->cells.count > 0 ? divide_up(pattern->all_rows, ELEMENT_THREADS) : 0,
                          ELEMENT_THREADS, 0};
    if (work->cells.width > MOST_SUMS_IN_REGISTERS)
        shape.shared_bytes = (size_t)(ELEMENT_THREADS * work->cells.width) * sizeof(double);
    launch(context, KERNELS[work->kind], shape, *work, *pattern, *incidence, values, rhs);
}

/* Dividing in 32 bits is several times quicker, and would otherwise rival the memory traffic. */
static __device__ void find_coordinates(const grid_shape &grid, int64_t vertex, int64_t *at)
{
    if (grid.vertices > UINT32_MAX) {
        grid_coordinates(&grid, vertex, at);
        return;
    }
    unsigned line = (unsigned)vertex / (unsigned)grid.extents[0];
    at[0] = vertex - line * grid.extents[0];
    at[2] = line / (unsigned)grid.extents[1];
    at[1] = line - at[2] * grid.extents[1];
}

template <int Dimension, stencil_pass Pass>
static __global__ void __launch_bounds__(BLOCK_THREADS, 1)
    stencil_rows(const __grid_constant__ stencil_work work, sparse_rows pattern,
                 double * /* values */, double *rhs)
{
    for (int64_t row = grid_thread(); row < work.rows; row += grid_threads()) {
        int64_t at[3];
        find_coordinates(work.grid, stencil_vertex_id(&work, row), at);
        do_stencil_row(Dimension, Pass, &work, &pattern, row, at, nullptr, rhs);
    }
}

/* A warp's rows are put together in shared memory, so that they reach global memory in
 * whole cache lines. */
template <int Dimension>
static __global__ void __launch_bounds__(BLOCK_THREADS, 1)
    stencil_fill(const __grid_constant__ stencil_work work, sparse_rows pattern, double *values,
                 double *rhs)
{
    DYNAMIC_SHARED(double, staged);
    double *tile = staged + threadIdx.x / WARP_LANES * WARP_LANES * (2 * Dimension + 1);
    for (int64_t first = grid_warp() * WARP_LANES; first < work.rows; first += grid_threads()) {
        int64_t row = first + lane_index();
        int64_t begin = pattern.offsets[first];
        int64_t end = pattern.offsets[LESSER(first + WARP_LANES, work.rows)];
        if (row < work.rows) {
            int64_t at[3];
            find_coordinates(work.grid, stencil_vertex_id(&work, row), at);
            do_stencil_row(Dimension, STENCIL_VALUES, &work, &pattern, row, at,
                           tile + (pattern.offsets[row] - begin), rhs);
        }
        __syncwarp();
        for (int64_t i = lane_index(); begin + i < end; i += WARP_LANES)
            values[begin + i] = tile[i];
        __syncwarp();
    }
}

static void run_stencil(hlg_context *context, stencil_pass pass, const stencil_work *work,
                        const sparse_rows *pattern, double *values, double *rhs)
{
    static void (*const KERNELS[2][4])(stencil_work, sparse_rows, double *, double *) = {
        {stencil_rows<2, STENCIL_COUNT>, stencil_rows<2, STENCIL_COLUMNS>, stencil_fill<2>,
         stencil_rows<2, STENCIL_LOAD>},
        {stencil_rows<3, STENCIL_COUNT>, stencil_rows<3, STENCIL_COLUMNS>, stencil_fill<3>,
         stencil_rows<3, STENCIL_LOAD>},
    };
    int dimension = work->grid.dimension;
    launch_shape shape = threads_over(context, work->rows);
    if (pass == STENCIL_VALUES) {
        shape = one_wave(context, work->rows, 3); /* It takes up to 70 registers. */
        shape.shared_bytes = (size_t)(BLOCK_THREADS * (2 * dimension + 1)) * sizeof(double);
    }
    launch(context, KERNELS[dimension - 2][pass], shape, *work, *pattern, values, rhs);
}

static __global__ void limit_rows(limiter_pass pass, const __grid_constant__ limiter_work work)
{
    for (int64_t row = grid_thread(); row < work.pattern.rows; row += grid_threads())
        limit_row(pass, &work, row);
}

static void run_limiter(hlg_context *context, limiter_pass pass, const limiter_work *work)
{
    launch(context, limit_rows, threads_over(context, work->pattern.rows), pass, *work);
}

const fem_kernels CUDA_FEM_KERNELS = {add_elements, run_stencil, run_limiter};
