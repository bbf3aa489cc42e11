/* The cuSPARSE calls in use, with the library's rules on index widths, sizes, streams and buffers.
 */
#include <cusparse.h>

#include <vector>

#include "internal.h"

using namespace emulation;

struct cusparseContext {
    cudaStream_t stream = nullptr;
};

struct cusparseSpMatDescr {
    int64_t rows, columns, nonzeros;
    const int32_t *offsets, *indices;
    const double *values;
    mutable const void *prepared_buffer;
};

struct cusparseDnVecDescr {
    int64_t size;
    double *values;
};

namespace
{

size_t buffer_bytes(cusparseConstSpMatDescr_t matrix)
{
    return 8 + static_cast<size_t>(matrix->nonzeros) / 100;
}

void require_aligned(const void *array)
{
    if (reinterpret_cast<uintptr_t>(array) % 16 != 0)
        violation("a cuSPARSE array that is not aligned to 16 bytes");
}

void check_product(cusparseOperation_t operation, cusparseConstSpMatDescr_t matrix,
                   cusparseConstDnVecDescr_t x, cusparseConstDnVecDescr_t y, cudaDataType type)
{
    if (operation != CUSPARSE_OPERATION_NON_TRANSPOSE || type != CUDA_R_64F)
        violation("a cuSPARSE product that is not emulated");
    if (x->size != matrix->columns || y->size != matrix->rows)
        violation("a cuSPARSE product whose vectors do not fit its matrix");
    require_device_range(x->values, static_cast<size_t>(x->size) * sizeof(double), "cuSPARSE's x");
    require_device_range(y->values, static_cast<size_t>(y->size) * sizeof(double), "cuSPARSE's y");
    if (x->values < y->values + y->size && y->values < x->values + x->size)
        violation("a cuSPARSE product whose vectors overlap");
    require_aligned(x->values);
    require_aligned(y->values);
}

/* A row's columns may be in any order. */
void check_pattern(const cusparseSpMatDescr &matrix)
{
    if (matrix.offsets[0] != 0 || matrix.offsets[matrix.rows] != matrix.nonzeros ||
        !std::is_sorted(matrix.offsets, matrix.offsets + matrix.rows + 1))
        violation("cuSPARSE offsets that do not rise from 0 to the nonzeros");
    std::vector<int64_t> last_rows(static_cast<size_t>(matrix.columns), -1);
    for (int64_t row = 0; row < matrix.rows; row++)
        for (int32_t at = matrix.offsets[row]; at < matrix.offsets[row + 1]; at++) {
            auto column = static_cast<size_t>(matrix.indices[at]);
            if (column >= last_rows.size())
                violation("a cuSPARSE column outside the matrix");
            if (last_rows[column] == row)
                violation("a cuSPARSE row that repeats a column");
            last_rows[column] = row;
        }
}

bool is_poison(double value)
{
    return std::bit_cast<uint64_t>(value) == POISON * (UINT64_MAX / UINT8_MAX);
}

void multiply(const cusparseSpMatDescr &matrix, double alpha, const double *x, double beta,
              double *y)
{
    if (watching && (holds_poison(x, static_cast<size_t>(matrix.columns) * sizeof *x) ||
                     holds_poison(matrix.values, static_cast<size_t>(matrix.nonzeros) * sizeof *x)))
        violation("a cuSPARSE product of values that were never set");
    /* The library reads y also when beta is 0. */
    for (int64_t row = 0; row < matrix.rows; row++) {
        if (is_poison(y[row]))
            violation("a cuSPARSE product into a y that was never set");
        double sum = 0;
        for (int32_t at = matrix.offsets[row + 1] - 1; at >= matrix.offsets[row]; at--)
            sum += matrix.values[at] * x[matrix.indices[at]];
        y[row] = alpha * sum + beta * y[row];
    }
}

} // namespace

cusparseStatus_t cusparseGetProperty(libraryPropertyType type, int *value)
{
    *value = type == MAJOR_VERSION   ? CUSPARSE_VER_MAJOR
             : type == MINOR_VERSION ? CUSPARSE_VER_MINOR
                                     : CUSPARSE_VER_PATCH;
    return CUSPARSE_STATUS_SUCCESS;
}

const char *cusparseGetErrorString(cusparseStatus_t /* status */)
{
    return "not supported";
}

cusparseStatus_t cusparseCreate(cusparseHandle_t *handle)
{
    *handle = new cusparseContext;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle)
{
    delete handle;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t streamId)
{
    handle->stream = streamId;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t *spMatDescr, int64_t rows, int64_t cols,
                                   int64_t nnz, void *csrRowOffsets, void *csrColInd,
                                   void *csrValues, cusparseIndexType_t csrRowOffsetsType,
                                   cusparseIndexType_t csrColIndType, cusparseIndexBase_t idxBase,
                                   cudaDataType valueType)
{
    if (csrRowOffsetsType != csrColIndType || std::max({rows, cols, nnz}) > INT32_MAX)
        return CUSPARSE_STATUS_NOT_SUPPORTED;
    if (nnz > rows * cols)
        return CUSPARSE_STATUS_INVALID_VALUE;
    if (csrColIndType != CUSPARSE_INDEX_32I || idxBase != CUSPARSE_INDEX_BASE_ZERO ||
        valueType != CUDA_R_64F)
        violation("a cuSPARSE matrix that is not emulated");
    if (rows == 0 || nnz == 0)
        violation("an empty matrix was given to cuSPARSE");
    require_device_range(csrRowOffsets, static_cast<size_t>(rows + 1) * 4, "cuSPARSE's offsets");
    require_device_range(csrColInd, static_cast<size_t>(nnz) * 4, "cuSPARSE's columns");
    require_device_range(csrValues, static_cast<size_t>(nnz) * 8, "cuSPARSE's values");
    for (const void *array : {csrRowOffsets, csrColInd, csrValues})
        require_aligned(array);
    *spMatDescr = new cusparseSpMatDescr{rows,
                                         cols,
                                         nnz,
                                         static_cast<int32_t *>(csrRowOffsets),
                                         static_cast<int32_t *>(csrColInd),
                                         static_cast<double *>(csrValues),
                                         nullptr};
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t spMatDescr)
{
    delete spMatDescr;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t *dnVecDescr, int64_t size, void *values,
                                     cudaDataType /* valueType */)
{
    *dnVecDescr = new cusparseDnVecDescr{size, static_cast<double *>(values)};
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t dnVecDescr, void *values)
{
    dnVecDescr->values = static_cast<double *>(values);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t dnVecDescr)
{
    delete dnVecDescr;
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t /* handle */, cusparseOperation_t opA,
                                         const void * /* alpha */, cusparseConstSpMatDescr_t matA,
                                         cusparseConstDnVecDescr_t vecX, const void * /* beta */,
                                         cusparseDnVecDescr_t vecY, cudaDataType computeType,
                                         cusparseSpMVAlg_t /* alg */, size_t *bufferSize)
{
    check_product(opA, matA, vecX, vecY, computeType);
    *bufferSize = buffer_bytes(matA);
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t handle, cusparseOperation_t opA,
                                         const void * /* alpha */, cusparseConstSpMatDescr_t matA,
                                         cusparseConstDnVecDescr_t vecX, const void * /* beta */,
                                         cusparseDnVecDescr_t vecY, cudaDataType computeType,
                                         cusparseSpMVAlg_t /* alg */, void *externalBuffer)
{
    check_product(opA, matA, vecX, vecY, computeType);
    matA->prepared_buffer = externalBuffer;
    enqueue(handle->stream, [matrix = *matA] { check_pattern(matrix); });
    return CUSPARSE_STATUS_SUCCESS;
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t opA, const void *alpha,
                              cusparseConstSpMatDescr_t matA, cusparseConstDnVecDescr_t vecX,
                              const void *beta, cusparseDnVecDescr_t vecY, cudaDataType computeType,
                              cusparseSpMVAlg_t /* alg */, void *externalBuffer)
{
    check_product(opA, matA, vecX, vecY, computeType);
    require_device_range(externalBuffer, buffer_bytes(matA), "cuSPARSE's buffer");
    if (CUDART_VERSION >= 12040 && externalBuffer != matA->prepared_buffer)
        violation("a cuSPARSE product without the buffer that it was prepared with");
    if (!matA->prepared_buffer)
        enqueue(handle->stream, [matrix = *matA] { check_pattern(matrix); });
    enqueue(handle->stream, [matrix = *matA, a = *static_cast<const double *>(alpha),
                             x = vecX->values, b = *static_cast<const double *>(beta),
                             y = vecY->values] { multiply(matrix, a, x, b, y); });
    return CUSPARSE_STATUS_SUCCESS;
}
