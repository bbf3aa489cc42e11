/* The CUDA device table: finding and opening a rank's GPU, allocating its memory, and copying to
 * and from it. */
#include <cusparse.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuda/arrays.cuh"

extern "C" {
#include "core/gpu.h"
#include "core/pass.h"
}

bool cuda_ok(hlg_context *context, cudaError_t result, const char *doing)
{
    if (result == cudaSuccess)
        return true;
    cudaGetLastError(); /* Clears the error, which the next launch would report again. */
    fail(context, result == cudaErrorMemoryAllocation ? HLG_NO_MEMORY : HLG_FAILED,
         "CUDA failed on rank %d in %s: %s", context->rank, doing, cudaGetErrorString(result));
    return false;
}

/* This waits even after a failure, because other ranks may be waiting for NCCL work that is still
 * queued here. */
void wait_for_stream(hlg_context *context)
{
    gpu_call_timer timer(context);
    const cuda_state *cuda = context->cuda;
    context->measures.host_syncs++;
    cuda_ok(context, cuda->nccl ? wait_watching_nccl(context) : cudaStreamSynchronize(cuda->stream),
            "a kernel or a copy");
    context->measures.bytes_to_device += SPILLED_BYTES_READ();
}

static void *allocate(hlg_context *context, size_t bytes, bool pinned)
{
    gpu_call_timer timer(context);
    void *block = nullptr;
    cudaError_t result = pinned ? cudaMallocHost(&block, bytes) : cudaMalloc(&block, bytes);
    if (result == cudaErrorMemoryAllocation) /* The pool reports this, with a better message. */
        cudaGetLastError();
    else
        cuda_ok(context, result, "an allocation");
    return result == cudaSuccess ? block : nullptr;
}

static void *map_block(hlg_context *context, void *block, size_t bytes)
{
    gpu_call_timer timer(context);
    void *mapped = nullptr;
    if (cuda_ok(context, cudaHostRegister(block, bytes, cudaHostRegisterMapped),
                "pinning the arcs that its GPU has no room for") &&
        !cuda_ok(context, cudaHostGetDevicePointer(&mapped, block, 0), "mapping pinned memory"))
        cudaHostUnregister(block);
    return mapped;
}

/* Queued kernels may still use a block, and freeing it does not promise to wait for them. Memory is
 * freed after the ranks have agreed on their status, so an error there must not fail this rank
 * alone. Ignoring it loses nothing: it comes from a kernel, and CUDA reports such an error again in
 * every later call. */
static void wait_before_freeing(hlg_context *context)
{
    const cuda_state *cuda = context->cuda;
    if (cudaStreamQuery(cuda->stream) == cudaErrorNotReady) {
        context->measures.host_syncs++;
        (void)(cuda->nccl ? wait_watching_nccl(context) : cudaStreamSynchronize(cuda->stream));
    }
}

static void release(hlg_context *context, void *block, bool pinned)
{
    gpu_call_timer timer(context);
    wait_before_freeing(context);
    (void)(pinned ? cudaFreeHost(block) : cudaFree(block));
    cudaGetLastError();
}

static void unmap_block(hlg_context *context, void *block)
{
    gpu_call_timer timer(context);
    wait_before_freeing(context);
    (void)cudaHostUnregister(block);
    cudaGetLastError();
}

/* A small upload travels as a kernel's argument, which CUDA copies at the launch. */
struct small_upload {
    unsigned char bytes[SMALL_UPLOAD_BYTES];
};

static __global__ void store_bytes(unsigned char *to, const __grid_constant__ small_upload from,
                                   size_t bytes)
{
    if (threadIdx.x < bytes)
        to[threadIdx.x] = from.bytes[threadIdx.x];
}

static void upload(hlg_context *context, void *to, const void *from, size_t bytes)
{
    gpu_call_timer timer(context);
    if (bytes == 0 || failed(context))
        return;
    if (bytes <= sizeof(small_upload)) {
        small_upload small = {};
        memcpy(small.bytes, from, bytes);
        launch(context, store_bytes, one_block(SMALL_UPLOAD_BYTES), (unsigned char *)to, small,
               bytes);
        return;
    }
    context->measures.bytes_to_device += (int64_t)bytes;
    cuda_ok(context,
            cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, context->cuda->stream),
            "a copy to the device");
}

static void download(hlg_context *context, void *to, const void *from, size_t bytes)
{
    gpu_call_timer timer(context);
    const cuda_state *cuda = context->cuda;
    bool bounced = bytes <= BOUNCE_BYTES;
    /* A copy to pageable memory blocks, and would not notice NCCL failing ahead of it. */
    if (!bounced && cuda->nccl)
        wait_for_stream(context);
    if (bytes > 0 && !failed(context)) {
        context->measures.bytes_to_host += (int64_t)bytes;
        cuda_ok(context,
                cudaMemcpyAsync(bounced ? cuda->bounce : to, from, bytes, cudaMemcpyDeviceToHost,
                                cuda->stream),
                "a copy from the device");
    }
    wait_for_stream(context);
    if (bounced && bytes > 0 && !failed(context))
        memcpy(to, cuda->bounce, bytes);
}

static void copy_within_device(hlg_context *context, void *to, const void *from, size_t bytes)
{
    gpu_call_timer timer(context);
    if (bytes > 0 && !failed(context))
        cuda_ok(context,
                cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, context->cuda->stream),
                "a copy within the device");
}

/* A public call may check its arguments and return before the ranks agree on their status, so an
 * error here must not fail this rank alone. The next launch reports it, because CUDA refuses a
 * stream that is not on the current GPU. */
static void select_device(hlg_context *context)
{
    gpu_call_timer timer(context);
    if (cudaSetDevice(context->cuda->ordinal) != cudaSuccess)
        cudaGetLastError();
}

static void name_range(hlg_context *context, const char *name)
{
    cuda_state *cuda = context->cuda;
    if (cuda->in_nvtx_range)
        nvtxRangePop();
    cuda->in_nvtx_range = name != nullptr;
    if (name)
        nvtxRangePushA(name);
}

static void close_device(hlg_context *context)
{
    gpu_call_timer timer(context);
    cuda_state *cuda = context->cuda;
    if (cuda->bounce)
        cudaFreeHost(cuda->bounce);
    if (cuda->stream)
        cudaStreamDestroy(cuda->stream);
    free(cuda);
    context->cuda = nullptr;
}

static const device CUDA_DEVICE = {
    .name = BACKEND_NAME,
    .is_host = false,
    .select = select_device,
    .allocate = allocate,
    .release = release,
    .map = map_block,
    .unmap = unmap_block,
    .upload = upload,
    .download = download,
    .copy = copy_within_device,
    .wait = wait_for_stream,
    .fill = cuda_fill,
    .gather = cuda_gather,
    .scatter_min = cuda_scatter_min,
    .scan = cuda_scan,
    .sort = cuda_sort,
    .argmin = cuda_argmin,
    .name_range = name_range,
    .close = close_device,
};

static gpu_presence describe(gpu_info *info, gpu_presence presence, const char *text)
{
    cudaGetLastError();
    snprintf(info->description, sizeof info->description, "%s", text);
    return presence;
}

gpu_presence gpu_find(hlg_context *context, gpu_info *info)
{
    gpu_call_timer timer(context);
    int driver = 0;
    int count = 0;
    cudaError_t result = cudaGetDeviceCount(&count);
    cudaDriverGetVersion(&driver);
    if (driver == 0 || result == cudaErrorStubLibrary)
        return describe(info, GPU_ABSENT, "no NVIDIA driver is loaded");
    if (result == cudaErrorNoDevice || (result == cudaSuccess && count == 0))
        return describe(info, GPU_ABSENT, "no GPU is visible");

    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    if (result == cudaSuccess) {
        info->ordinal = context->node_rank % count;
        result = cudaGetDeviceProperties(&properties, info->ordinal);
    }
    if (result == cudaSuccess)
        result = cudaSetDevice(info->ordinal);
    /* Asking about any kernel shows whether this build has code for the GPU's architecture. */
    if (result == cudaSuccess)
        result = cudaFuncGetAttributes(&attributes, (const void *)store_bytes);
    if (result != cudaSuccess)
        return describe(info, GPU_UNUSABLE, cudaGetErrorString(result));

    memcpy(info->uuid, properties.uuid.bytes, sizeof info->uuid);
    info->multiprocessors = properties.multiProcessorCount;
    info->compute_capability = 10 * properties.major + properties.minor;
    info->memory_bytes = (int64_t)properties.totalGlobalMem;
    return describe(info, GPU_USABLE, properties.name);
}

void gpu_open(hlg_context *context, const gpu_info *info)
{
    gpu_call_timer timer(context);
    cuda_state *cuda = (cuda_state *)calloc(1, sizeof *cuda);
    if (!cuda) {
        fail_for_host_memory(context);
        return;
    }
    context->cuda = cuda;
    context->device = context->gpu_device = &CUDA_DEVICE;
    context->backend = &CUDA_BACKEND;
    context->gpu = cuda->ordinal = info->ordinal;
    cuda->multiprocessors = info->multiprocessors;
    cuda_ok(context, cudaStreamCreateWithFlags(&cuda->stream, cudaStreamNonBlocking),
            "creating a stream");
    cuda_ok(context, cudaMallocHost(&cuda->bounce, BOUNCE_BYTES), "pinning memory");
    cuda->partials = TAKE_DEVICE(&context->memory, argmin_pair, whole_device(context).blocks + 1);
    cuda->arrived_blocks = TAKE_DEVICE_ZEROED(&context->memory, unsigned, 1);
    cuda->totals = TAKE_DEVICE(&context->memory, tally, 1);
}

size_t gpu_free_bytes(hlg_context *context)
{
    gpu_call_timer timer(context);
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    cuda_ok(context, cudaMemGetInfo(&free_bytes, &total_bytes), "asking for the free memory");
    return free_bytes;
}

gpu_versions gpu_library_versions(void)
{
    gpu_versions versions = {};
    int parts[3] = {};
    cudaDriverGetVersion(&versions.driver);
    versions.runtime = CUDART_VERSION;
    ncclGetVersion(&versions.nccl);
    cusparseGetProperty(MAJOR_VERSION, &parts[0]);
    cusparseGetProperty(MINOR_VERSION, &parts[1]);
    cusparseGetProperty(PATCH_LEVEL, &parts[2]);
    versions.cusparse = 10000 * parts[0] + 100 * parts[1] + parts[2];
    return versions;
}
