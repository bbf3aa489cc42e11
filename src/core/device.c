/* Helpers that serve every device. */
#include "core/device.h"

#include "core/context.h"

enum {
    /* A GPU's piece takes this fraction of the data's memory, which the memory plan allows for. */
    DATA_PER_PIECE = 16,
    /* With the default of piece_bytes this is 1 GiB, far past the size that hides a launch. */
    MOST_GPU_PIECES = 1024,
    CPU_PIECES = 2,
};

int threads_for(const hlg_context *context, int64_t work)
{
    return work < context->tuning.parallel_work ? 1 : context->threads;
}

int64_t download_word(hlg_context *context, const int64_t *word)
{
    int64_t value = 0;
    context->device->download(context, &value, word, sizeof value);
    return value;
}

int64_t counts_to_offsets(hlg_context *context, int64_t *counts, int64_t count)
{
    if (failed(context))
        return 0;
    context->device->fill(context, counts + count, 1, 0);
    context->device->scan(context, counts, count + 1);
    return download_word(context, counts + count);
}

sort_arrays take_sort_arrays(pool *owner, int64_t count, bool with_values)
{
    sort_arrays arrays = {0};
    if (with_values) {
        arrays.values = TAKE_DEVICE(owner, int64_t, count);
        arrays.spare_values = TAKE_DEVICE(owner, int64_t, count);
    }
    arrays.keys = TAKE_DEVICE(owner, uint64_t, count);
    arrays.spare_keys = TAKE_DEVICE(owner, uint64_t, count);
    return arrays;
}

double gpu_piece_bytes(const hlg_context *context, double data_bytes)
{
    double piece = (double)context->tuning.piece_bytes;
    return GREATER(CPU_PIECES * piece,
                   LESSER(data_bytes / DATA_PER_PIECE, MOST_GPU_PIECES * piece));
}

int64_t piece_items(const hlg_context *context, double data_bytes, size_t scratch_bytes)
{
    double bytes = CPU_PIECES * (double)context->tuning.piece_bytes;
    if (!context->device->is_host)
        bytes = GREATER(bytes, LESSER(gpu_piece_bytes(context, data_bytes),
                                      (double)device_memory_left(context) / 4));
    return (int64_t)LESSER(bytes / (double)scratch_bytes + 1, (double)(1 << 28));
}
