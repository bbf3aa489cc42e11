/* Peeling a dense remainder, one vertex at a time. Each step is too small to pay for a launch, so
 * one block takes them all. */
#include "cuda/block.cuh"
#include "cuda/clique_bits.cuh"

static __global__ void peel_one_by_one(const __grid_constant__ peel_job job, int64_t left)
{
    __shared__ argmin_pair least;
    __shared__ local_index leaving;
    const cascade_job &removal = job.cascade;
    int64_t removed = 0;
    for (;; removed++) {
        argmin_pair own = argmin_identity();
        local_index own_vertex = 0;
        for (int64_t i = threadIdx.x; i < job.remaining_count; i += blockDim.x) {
            local_index vertex = job.remaining[i];
            own = argmin_lesser(own, {removal.counters[vertex], id_for_peeling(&job, vertex)});
            own_vertex = own.id == id_for_peeling(&job, vertex) ? vertex : own_vertex;
        }
        block_argmin(own, &least);
        __syncthreads();
        if (!is_dense_remainder(least.key, left - removed))
            break;
        if (own.key == least.key && own.id == least.id) {
            leaving = own_vertex;
            removal.counters[own_vertex] = FALLEN;
            removal.rounds[own_vertex] = removal.round + removed;
        }
        __syncthreads();
        for (int64_t arc = removal.graph.offsets[leaving] + threadIdx.x;
             arc < removal.graph.offsets[leaving + 1]; arc += blockDim.x)
            removal.counters[removal.graph.targets[arc]]--;
        __syncthreads();
    }
    if (threadIdx.x == 0)
        removal.lengths[QUEUED] = removal.head + removed;
}

void cuda_peel_densely(hlg_context *context, const peel_job *job, int64_t left)
{
    launch(context, peel_one_by_one, one_block(BLOCK_THREADS), *job, left);
}
