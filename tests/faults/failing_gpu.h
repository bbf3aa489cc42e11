/* Goes in front of the emulated cuda/ files, so that their calls can fail. Calls that only destroy
 * something or ask for a version are left alone: nothing depends on their outcome. */
#ifndef HLG_FAULTS_FAILING_GPU_H
#define HLG_FAULTS_FAILING_GPU_H

#include <cusparse.h>
#include <nccl.h>

#include <utility>

#include "../emulation/emulation.h"
#include "faults.h"

inline cudaError_t launch_error;

/* A wait or a release has done its work even if it reports an earlier kernel's fault. */
inline cudaError_t or_late_fault(cudaError_t result, const char *call)
{
    return result == cudaSuccess && fault_strikes("cuda", call) ? cudaErrorLaunchFailure : result;
}

#undef LAUNCH_KERNEL
#define LAUNCH_KERNEL(...)                                                                         \
    (fault_strikes("cuda", "a launch") ? void(launch_error = cudaErrorLaunchOutOfResources)        \
                                       : emulation::launch(__VA_ARGS__))
#define cudaGetLastError() std::exchange(launch_error, cudaSuccess)
#define cudaFree(block) or_late_fault(cudaFree(block), "cudaFree")
#define cudaStreamQuery(stream) or_late_fault(cudaStreamQuery(stream), "cudaStreamQuery")
#define cudaStreamSynchronize(stream)                                                              \
    or_late_fault(cudaStreamSynchronize(stream), "cudaStreamSynchronize")

#define OR_FAULT(kind, fault, call, ...)                                                           \
    (fault_strikes(kind, #call) ? (fault) : (call)(__VA_ARGS__))
#define CUDA_CALL(...) OR_FAULT("cuda", cudaErrorUnknown, __VA_ARGS__)
#define CUSPARSE_CALL(...) OR_FAULT("cuda", CUSPARSE_STATUS_EXECUTION_FAILED, __VA_ARGS__)
#define NCCL_CALL(...) OR_FAULT("nccl", ncclSystemError, __VA_ARGS__)

#define cudaMalloc(...) OR_FAULT("cuda", cudaErrorMemoryAllocation, cudaMalloc, __VA_ARGS__)
#define cudaDeviceGetStreamPriorityRange(...)                                                      \
    CUDA_CALL(cudaDeviceGetStreamPriorityRange, __VA_ARGS__)
#define cudaEventCreateWithFlags(...) CUDA_CALL(cudaEventCreateWithFlags, __VA_ARGS__)
#define cudaEventElapsedTime(...) CUDA_CALL(cudaEventElapsedTime, __VA_ARGS__)
#define cudaEventRecord(...) CUDA_CALL(cudaEventRecord, __VA_ARGS__)
#define cudaFuncGetAttributes(...) CUDA_CALL(cudaFuncGetAttributes, __VA_ARGS__)
#define cudaGetDeviceCount(...) CUDA_CALL(cudaGetDeviceCount, __VA_ARGS__)
#define cudaGetDeviceProperties(...) CUDA_CALL(cudaGetDeviceProperties, __VA_ARGS__)
#define cudaHostGetDevicePointer(...) CUDA_CALL(cudaHostGetDevicePointer, __VA_ARGS__)
#define cudaHostRegister(...) CUDA_CALL(cudaHostRegister, __VA_ARGS__)
#define cudaMallocHost(...) CUDA_CALL(cudaMallocHost, __VA_ARGS__)
#define cudaMemGetInfo(...) CUDA_CALL(cudaMemGetInfo, __VA_ARGS__)
#define cudaMemcpyAsync(...) CUDA_CALL(cudaMemcpyAsync, __VA_ARGS__)
#define cudaOccupancyMaxActiveBlocksPerMultiprocessor(...)                                         \
    CUDA_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor, __VA_ARGS__)
#define cudaSetDevice(...) CUDA_CALL(cudaSetDevice, __VA_ARGS__)
#define cudaStreamCreateWithFlags(...) CUDA_CALL(cudaStreamCreateWithFlags, __VA_ARGS__)
#define cudaStreamCreateWithPriority(...) CUDA_CALL(cudaStreamCreateWithPriority, __VA_ARGS__)
#define cudaStreamWaitEvent(...) CUDA_CALL(cudaStreamWaitEvent, __VA_ARGS__)

#define cusparseCreate(...) CUSPARSE_CALL(cusparseCreate, __VA_ARGS__)
#define cusparseCreateCsr(...) CUSPARSE_CALL(cusparseCreateCsr, __VA_ARGS__)
#define cusparseCreateDnVec(...) CUSPARSE_CALL(cusparseCreateDnVec, __VA_ARGS__)
#define cusparseDnVecSetValues(...) CUSPARSE_CALL(cusparseDnVecSetValues, __VA_ARGS__)
#define cusparseSetStream(...) CUSPARSE_CALL(cusparseSetStream, __VA_ARGS__)
#define cusparseSpMV(...) CUSPARSE_CALL(cusparseSpMV, __VA_ARGS__)
#define cusparseSpMV_bufferSize(...) CUSPARSE_CALL(cusparseSpMV_bufferSize, __VA_ARGS__)
#define cusparseSpMV_preprocess(...) CUSPARSE_CALL(cusparseSpMV_preprocess, __VA_ARGS__)

#define ncclAllReduce(...) NCCL_CALL(ncclAllReduce, __VA_ARGS__)
#define ncclCommGetAsyncError(...) NCCL_CALL(ncclCommGetAsyncError, __VA_ARGS__)
#define ncclCommInitRank(...) NCCL_CALL(ncclCommInitRank, __VA_ARGS__)
#define ncclGetUniqueId(...) NCCL_CALL(ncclGetUniqueId, __VA_ARGS__)
#define ncclGroupEnd(...) NCCL_CALL(ncclGroupEnd, __VA_ARGS__)
#define ncclGroupStart(...) NCCL_CALL(ncclGroupStart, __VA_ARGS__)
#define ncclRecv(...) NCCL_CALL(ncclRecv, __VA_ARGS__)
#define ncclSend(...) NCCL_CALL(ncclSend, __VA_ARGS__)

#endif
