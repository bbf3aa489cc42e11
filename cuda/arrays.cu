/* The array primitives on the GPU. Argmin reduces (value, id) pairs by warp, then by block, and
 * then over the blocks in a second launch. */
#include "cuda/arrays.cuh"

#include "cuda/block.cuh"
#include "cuda/device_wide.cuh"

static __global__ void fill_words(int64_t *words, int64_t count, int64_t word)
{
    for (int64_t i = grid_thread(); i < count; i += grid_threads())
        words[i] = word;
}

void cuda_fill(hlg_context *context, void *words, int64_t count, int64_t word)
{
    launch(context, fill_words, threads_over(context, count), (int64_t *)words, count, word);
}

static __global__ void gather_words(int64_t *to, const int64_t *words, const local_index *at,
                                    int64_t count)
{
    for (int64_t i = grid_thread(); i < count; i += grid_threads())
        to[i] = words[at[i]];
}

void cuda_gather(hlg_context *context, void *to, const void *words, const local_index *at,
                 int64_t count)
{
    launch(context, gather_words, threads_over(context, count), (int64_t *)to,
           (const int64_t *)words, at, count);
}

static __global__ void lower_words(int64_t *words, const local_index *at, const int64_t *from,
                                   int64_t count)
{
    for (int64_t i = grid_thread(); i < count; i += grid_threads())
        atomic_min(&words[at[i]], from[i]);
}

void cuda_scatter_min(hlg_context *context, void *words, const local_index *at, const void *from,
                      int64_t count)
{
    launch(context, lower_words, threads_over(context, count), (int64_t *)words, at,
           (const int64_t *)from, count);
}

/* Makes one of the calls of device_wide.cuh: once for the size of its scratch, then in earnest. */
template <typename Call>
static void call_cub(hlg_context *context, int64_t count, const char *doing, Call call)
{
    gpu_call_timer timer(context);
    size_t bytes = 0;
    if (count == 0 || failed(context) || !cuda_ok(context, call(nullptr, &bytes), doing))
        return;
    void *scratch =
        staging_reserve(&context->memory, &context->cuda->cub_scratch, (int64_t)bytes, 1);
    context->measures.kernel_launches++;
    if (scratch)
        cuda_ok(context, call(scratch, &bytes), doing);
}

void cuda_scan(hlg_context *context, int64_t *counts, int64_t count)
{
    call_cub(context, count, "a scan", [&](void *scratch, size_t *bytes) {
        return exclusive_sum_in_place(scratch, bytes, counts, count, context->cuda->stream);
    });
}

void cuda_sort(hlg_context *context, sort_arrays *arrays, int64_t count, int key_bits)
{
    if (count > INT32_MAX)
        fail(context, HLG_NO_MEMORY, "a row has over 2^31 entries, which a GPU cannot sort");
    call_cub(context, key_bits > 0 ? count : 0, "a sort", [&](void *scratch, size_t *bytes) {
        return radix_sort(scratch, bytes, arrays, (int)count, key_bits, context->cuda->stream);
    });
}

static __global__ void argmin_by_block(const double *values, const int64_t *ids, int64_t count,
                                       argmin_pair *partials)
{
    argmin_pair best = argmin_identity();
    for (int64_t i = grid_thread(); i < count; i += grid_threads())
        best = argmin_lesser(best, argmin_pair_of(values[i], ids ? ids[i] : i));
    block_argmin(best, &partials[blockIdx.x]);
}

static __global__ void argmin_of_blocks(const argmin_pair *partials, int64_t count,
                                        argmin_pair *result)
{
    argmin_pair best = argmin_identity();
    for (int64_t i = threadIdx.x; i < count; i += blockDim.x)
        best = argmin_lesser(best, partials[i]);
    block_argmin(best, result);
}

argmin_pair cuda_argmin(hlg_context *context, const double *values, const int64_t *ids,
                        int64_t count)
{
    launch_shape shape = threads_over(context, count);
    argmin_pair *partials = context->cuda->partials;
    argmin_pair best = argmin_identity();
    launch(context, argmin_by_block, shape, values, ids, count, partials);
    launch(context, argmin_of_blocks, one_block(BLOCK_THREADS), partials, shape.blocks,
           partials + shape.blocks);
    context->device->download(context, &best, partials + shape.blocks, sizeof best);
    return best;
}
