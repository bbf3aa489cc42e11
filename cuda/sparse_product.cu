/* Products through cuSPARSE. It takes offsets and columns of one width only, so the rows are handed
 * over in blocks whose own 32-bit offsets suffice. */
#include <cusparse.h>

#include "cuda/sparse.cuh"

/* cuSPARSE accepts arrays that are aligned to their items, but some releases then fault unless the
 * arrays are aligned to 16 bytes. So a block's rows and nonzeros both start at multiples of this.
 *
 * If a block's first nonzero is not at such a multiple, the block also borrows the rows just before
 * it, and gives each at most one of the nonzeros just before. The products of those rows mean
 * nothing. Blocks are multiplied last to first, so the block that owns the rows overwrites them. */
enum { ALIGNMENT = 4 };

struct product_block {
    int64_t first_row, rows;
    cusparseSpMatDescr_t matrix; /* NULL if the block has no nonzeros. */
    cusparseDnVecDescr_t x, y;
    void *buffer;
};

struct cuda_product {
    hlg_context *context;
    cusparseHandle_t handle;
    list blocks;
};

static const double ONE = 1;
static const double ZERO = 0;

static bool cusparse_ok(hlg_context *context, cusparseStatus_t status, const char *doing)
{
    if (status != CUSPARSE_STATUS_SUCCESS)
        fail(context, status == CUSPARSE_STATUS_ALLOC_FAILED ? HLG_NO_MEMORY : HLG_FAILED,
             "cuSPARSE failed on rank %d in %s: %s", context->rank, doing,
             cusparseGetErrorString(status));
    return !failed(context);
}

/* Writes a block's 32-bit offsets. `offsets` are those of its own rows, which follow the
 * borrowed rows. */
static __global__ void narrow_offsets(const int64_t *offsets, int64_t rows, int64_t borrowed_rows,
                                      int32_t *narrowed)
{
    int64_t borrowed = offsets[0] % ALIGNMENT;
    for (int64_t row = grid_thread(); row <= rows; row += grid_threads())
        narrowed[row] =
            (int32_t)(row < borrowed_rows ? LESSER(row, borrowed)
                                          : borrowed + offsets[row - borrowed_rows] - offsets[0]);
}

static int64_t offset_of(hlg_context *context, const sparse_rows *pattern, int64_t row)
{
    if (row == pattern->rows)
        return pattern->nonzeros;
    return row > 0 ? download_one(context, pattern->offsets + row) : 0;
}

/* Creates a block's cuSPARSE descriptors. `vector` stands in for x and y until the
 * first product. */
static void describe_block(cuda_product *product, pool *owner, const sparse_rows *pattern,
                           const double *values, double *vector, product_block *block)
{
    hlg_context *context = product->context;
    int64_t own_first = offset_of(context, pattern, block->first_row);
    int64_t end = offset_of(context, pattern, block->first_row + block->rows);
    int64_t first = own_first / ALIGNMENT * ALIGNMENT;
    int64_t nonzeros = end - first;
    if (nonzeros > INT32_MAX)
        fail(context, HLG_NO_MEMORY,
             "a few rows have over 2^31 nonzeros, which cuSPARSE cannot index");
    if (end == own_first || failed(context))
        return;
    const int64_t *own_offsets = pattern->offsets + block->first_row;
    int64_t borrowed_rows = first < own_first ? ALIGNMENT : 0;
    block->first_row -= borrowed_rows;
    block->rows += borrowed_rows;
    int32_t *offsets = TAKE_DEVICE(owner, int32_t, block->rows + 1);
    launch(context, narrow_offsets, threads_over(context, block->rows + 1), own_offsets,
           block->rows, borrowed_rows, offsets);
    size_t bytes = 0;
    double *stand_in_y = vector + divide_up(pattern->columns, ALIGNMENT) * ALIGNMENT;
    if (!offsets ||
        !cusparse_ok(context,
                     cusparseCreateCsr(&block->matrix, block->rows, pattern->columns, nonzeros,
                                       offsets, pattern->targets + first, (void *)(values + first),
                                       CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                       CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F),
                     "describing a matrix") ||
        !cusparse_ok(context, cusparseCreateDnVec(&block->x, pattern->columns, vector, CUDA_R_64F),
                     "describing a vector") ||
        !cusparse_ok(context, cusparseCreateDnVec(&block->y, block->rows, stand_in_y, CUDA_R_64F),
                     "describing a vector") ||
        !cusparse_ok(context,
                     cusparseSpMV_bufferSize(product->handle, CUSPARSE_OPERATION_NON_TRANSPOSE,
                                             &ONE, block->matrix, block->x, &ZERO, block->y,
                                             CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, &bytes),
                     "sizing a product"))
        return;
    block->buffer = TAKE_DEVICE(owner, char, (int64_t)bytes);
#if CUDART_VERSION >= 12040
    if (block->buffer)
        cusparse_ok(context,
                    cusparseSpMV_preprocess(product->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE,
                                            block->matrix, block->x, &ZERO, block->y, CUDA_R_64F,
                                            CUSPARSE_SPMV_CSR_ALG1, block->buffer),
                    "preparing a product");
#endif
}

void *cuda_open_product(pool *owner, const sparse_rows *pattern, const double *values)
{
    hlg_context *context = owner->context;
    gpu_call_timer timer(context);
    cuda_product *product = TAKE_ZEROED(owner, cuda_product, 1);
    if (!product)
        return nullptr;
    product->context = context;
    pool scratch = pool_open(context);
    double *vector =
        TAKE_DEVICE_ZEROED(&scratch, double, pattern->columns + ALIGNMENT + pattern->rows);
    if (vector && cusparse_ok(context, cusparseCreate(&product->handle), "start-up"))
        cusparse_ok(context, cusparseSetStream(product->handle, context->cuda->stream), "start-up");

    for (int64_t first = 0, rows; first < pattern->rows && !failed(context); first += rows) {
        int64_t start = offset_of(context, pattern, first);
        rows = pattern->rows - first;
        while (rows > ALIGNMENT &&
               offset_of(context, pattern, first + rows) - start > context->tuning.product_nonzeros)
            rows = divide_up(rows / 2, ALIGNMENT) * ALIGNMENT;
        product_block *block = EXTEND(owner, &product->blocks, product_block, 1);
        if (!block)
            break;
        *block = {first, rows, nullptr, nullptr, nullptr, nullptr};
        describe_block(product, owner, pattern, values, vector, block);
    }
    pool_close(&scratch);
    if (!failed(context))
        return product;
    cuda_close_product(product);
    return nullptr;
}

void cuda_multiply(void *state, const double *x, double *y)
{
    const cuda_product *product = (cuda_product *)state;
    hlg_context *context = product->context;
    gpu_call_timer timer(context);
    for (int64_t b = product->blocks.count - 1; b >= 0 && !failed(context); b--) {
        const product_block *block = (product_block *)product->blocks.items + b;
        if (!block->matrix) {
            context->device->fill(context, y + block->first_row, block->rows, 0);
            continue;
        }
        if (!cusparse_ok(context, cusparseDnVecSetValues(block->x, (void *)x), "a product") ||
            !cusparse_ok(context, cusparseDnVecSetValues(block->y, y + block->first_row),
                         "a product"))
            return;
        cusparse_ok(context,
                    cusparseSpMV(product->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE,
                                 block->matrix, block->x, &ZERO, block->y, CUDA_R_64F,
                                 CUSPARSE_SPMV_CSR_ALG1, block->buffer),
                    "a product");
        context->measures.kernel_launches++;
    }
}

void cuda_close_product(void *state)
{
    const cuda_product *product = (cuda_product *)state;
    gpu_call_timer timer(product->context);
    for (int64_t b = 0; b < product->blocks.count; b++) {
        const product_block *block = (product_block *)product->blocks.items + b;
        if (block->matrix)
            cusparseDestroySpMat(block->matrix);
        if (block->x)
            cusparseDestroyDnVec(block->x);
        if (block->y)
            cusparseDestroyDnVec(block->y);
    }
    if (product->handle)
        cusparseDestroy(product->handle);
}
