/* Small CUDA programs, each with one fault that the emulation must expose, and "none", which has
 * them all mended. Usage: planted-faults NAME. A wrong value exits 1; a broken rule aborts;
 * a fault that only a watched program can show exits 77 in any other. */
#include <cusparse.h>
#include <mpi.h>
#include <nccl.h>

#include <cstdio>
#include <string>

#include "emulation.h"

namespace
{

constexpr int THREADS = 64;
constexpr size_t BYTES = THREADS * sizeof(int);

std::string planted;
cudaStream_t stream, other_stream;

bool has(const char *fault)
{
    return planted == fault;
}

enum Fault {
    NONE,
    MISSING_BARRIER,
    DIVERGENT_BARRIER,
    DIVERGENT_BALLOT,
    SPLIT_BALLOT,
    UNSET_SHARED,
    MISSING_SYNCWARP,
    CHECK_THEN_ACT,
    WRITE_PAST_END,
    READ_PAST_END,
    /* These three leave the right values here, so only watching the accesses shows them. */
    VOTE_FOR_SYNCWARP,
    RACE_ACROSS_BLOCKS,
    HARMLESS_UNSET_READ,
    FAULTS
};

/* Leaves out[i] = in[THREADS - 1 - i]. */
__global__ void reverse(const int *in, int *out, Fault fault)
{
    __shared__ int tile[THREADS];
    __shared__ int winners;
    __shared__ int taken;
    int self = static_cast<int>(threadIdx.x);
    if (fault == HARMLESS_UNSET_READ)
        tile[self] = RACING(out[self]);
    tile[self] = in[self + (fault == READ_PAST_END)];
    if (self == 0) {
        taken = 0;
        winners = fault == UNSET_SHARED ? winners : 0;
    }
    if (fault != MISSING_BARRIER && (fault != DIVERGENT_BARRIER || self > 0))
        __syncthreads();
    int value = tile[THREADS - 1 - self];

    if (fault == CHECK_THEN_ACT ? taken == 0 && atomicAdd(&taken, 1) >= 0
                                : atomicAdd(&taken, 1) == 0)
        atomicAdd(&winners, 1);
    if (fault == SPLIT_BALLOT && self % 2 == 0)
        __ballot_sync(~0U, 1);
    else if (fault != DIVERGENT_BALLOT || self % 2 == 0)
        __ballot_sync(~0U, 0);
    __syncthreads();

    tile[self ^ 1] = value;
    if (fault == VOTE_FOR_SYNCWARP)
        __ballot_sync(~0U, 0);
    else if (fault != MISSING_SYNCWARP)
        __syncwarp();
    out[(self ^ 1) + (fault == WRITE_PAST_END)] = tile[self] * winners;
}

__global__ void count_blocks(int *count, Fault fault)
{
    if (threadIdx.x == 0 && fault == RACE_ACROSS_BLOCKS)
        ++*count;
    else if (threadIdx.x == 0)
        atomicAdd(count, 1);
}

Fault kernel_fault()
{
    static const char *const NAMES[] = {
        "missing-barrier", "divergent-barrier", "divergent-ballot",   "split-ballot",
        "unset-shared",    "missing-syncwarp",  "check-then-act",     "write-past-end",
        "read-past-end",   "vote-for-syncwarp", "race-across-blocks", "harmless-unset-read"};
    for (int i = 0; i + 1 < FAULTS; i++)
        if (has(NAMES[i]))
            return static_cast<Fault>(i + 1);
    return NONE;
}

void wait_for_nccl()
{
    if (has("blocking-wait"))
        cudaStreamSynchronize(stream);
    for (int pending; cudaStreamQuery(stream) == cudaErrorNotReady;)
        if (!has("wait-without-mpi"))
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending, MPI_STATUS_IGNORE);
}

/* Measures the free memory, and then sends the peer a large message. */
void exchange_large(ncclComm_t comm, int peer)
{
    constexpr size_t LARGE = 8192;
    size_t free_bytes;
    size_t total_bytes;
    char *buffer;
    cudaMemGetInfo(&free_bytes, &total_bytes);
    cudaMalloc(&buffer, 2 * LARGE);
    ncclGroupStart();
    ncclSend(buffer + (has("misaligned-message") ? 8 : 0), LARGE / 4 * 3, ncclChar, peer, comm,
             stream);
    ncclRecv(buffer + LARGE, LARGE / 4 * 3, ncclChar, peer, comm, stream);
    ncclGroupEnd();
    wait_for_nccl();
    cudaFree(buffer);
}

/* Swaps the arrays of two ranks. */
void swap_with_peer(int *in, int *out, int rank)
{
    ncclUniqueId id;
    ncclComm_t comm;
    ncclGetUniqueId(&id);
    cudaSetDevice(has("shared-gpu") ? 0 : rank);
    if (ncclCommInitRank(&comm, 2, id, rank) != ncclSuccess)
        emulation::violation("NCCL refused two ranks on one GPU");
    if (has("late-connection"))
        exchange_large(comm, 1 - rank);
    int host[THREADS];
    if (!has("ungrouped-sends"))
        ncclGroupStart();
    ncclSend(has("nccl-host-buffer") ? host : out, BYTES - (has("unequal-counts") ? 4 : 0),
             ncclChar, 1 - rank, comm, stream);
    ncclRecv(in, BYTES, ncclChar, 1 - rank, comm, stream);
    if (!has("ungrouped-sends"))
        ncclGroupEnd();
    ncclAllReduce(out, out, has("unequal-reduction") && rank == 1 ? 1 : 2, ncclInt64, ncclMin, comm,
                  stream);
    cudaMemcpyAsync(out, in, BYTES, cudaMemcpyDeviceToDevice, stream);
    exchange_large(comm, 1 - rank);
    ncclCommDestroy(comm);
}

/* The product with a matrix of one row, whose columns are out of order. */
bool product_is_right()
{
    struct alignas(16) Arrays {
        int32_t offsets[4], columns[4];
        double values[4], x[2], y[2], buffer[2];
    } host = {{0, 2}, {1, has("repeated-column") ? 1 : 0}, {2, 3}, {10, 1}, {}, {}};
    Arrays *arrays;
    cudaMalloc(&arrays, sizeof host);
    cudaMemcpyAsync(arrays, &host, offsetof(Arrays, x), cudaMemcpyHostToDevice, stream);
    if (!has("unset-double"))
        cudaMemcpyAsync(arrays->x, host.x, sizeof host.x, cudaMemcpyHostToDevice, stream);
    if (!has("unset-y"))
        cudaMemcpyAsync(arrays->y, host.y, sizeof host.y, cudaMemcpyHostToDevice, stream);
    cusparseHandle_t handle;
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x;
    cusparseDnVecDescr_t y;
    const double one = 1;
    const double zero = 0;
    cusparseCreate(&handle);
    cusparseSetStream(handle, stream);
    cusparseCreateCsr(&matrix, 1, 2, 2, arrays->offsets, arrays->columns,
                      arrays->values + has("misaligned-matrix"), CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
    cusparseCreateDnVec(&x, 2, arrays->x, CUDA_R_64F);
    cusparseCreateDnVec(&y, 1, arrays->y, CUDA_R_64F);
#if CUDART_VERSION >= 12040
    cusparseSpMV_preprocess(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y,
                            CUDA_R_64F, CUSPARSE_SPMV_CSR_ALG1, arrays->buffer);
#endif
    cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, x, &zero, y, CUDA_R_64F,
                 CUSPARSE_SPMV_CSR_ALG1, arrays->buffer);
    cudaMemcpyAsync(host.y, arrays->y, sizeof(double), cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    cusparseDestroyDnVec(x);
    cusparseDestroyDnVec(y);
    cusparseDestroySpMat(matrix);
    cusparseDestroy(handle);
    cudaFree(arrays);
    return host.y[0] == 32;
}

__global__ void copy_over_link(const int *mapped, int *out, bool declared)
{
    if (threadIdx.x == 0)
        *out = declared ? MAY_BE_SPILLED(*mapped) : *mapped;
}

bool mapped_memory_is_right()
{
    int value = 7;
    int copy = 0;
    int *mapped;
    int *out;
    cudaMalloc(&out, sizeof *out);
    cudaHostRegister(&value, sizeof value, cudaHostRegisterMapped);
    cudaHostGetDevicePointer(reinterpret_cast<void **>(&mapped), &value, 0);
    LAUNCH_KERNEL(copy_over_link, 1, THREADS, 0, stream, mapped + has("mapped-past-end"), out,
                  !has("uncounted-mapped-read"));
    cudaMemcpyAsync(&copy, out, sizeof copy, cudaMemcpyDeviceToHost, stream);
    if (!has("early-unregister"))
        cudaStreamSynchronize(stream);
    if (!has("never-unregistered"))
        cudaHostUnregister(&value);
    cudaFree(out);
    return copy == value;
}

bool run(int rank, int ranks)
{
    int host[THREADS];
    int *in;
    int *out;
    cudaEvent_t uploaded;
    for (int i = 0; i < THREADS; i++)
        host[i] = i + 1;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other_stream, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&uploaded, cudaEventDisableTiming);
    bool right = product_is_right() && mapped_memory_is_right();
    cudaMalloc(&in, BYTES);
    cudaMalloc(&out, BYTES);

    if (!has("unset-device-memory"))
        cudaMemcpyAsync(in, host, BYTES + (has("copy-too-long") ? 4 : 0),
                        has("wrong-direction") ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice,
                        other_stream);
    cudaEventRecord(uploaded, other_stream);
    if (!has("missing-event"))
        cudaStreamWaitEvent(stream, uploaded);
    if (has("use-after-free"))
        cudaFree(in);
    LAUNCH_KERNEL(reverse, has("empty-grid") ? 0 : 1, THREADS, 0, stream,
                  has("host-pointer") ? host : in, out, kernel_fault());
    if (ranks == 2)
        swap_with_peer(in, out, rank);
    cudaMemcpyAsync(host, out, BYTES, cudaMemcpyDeviceToHost, stream);
    LAUNCH_KERNEL(count_blocks, 2, THREADS, 0, stream, in, kernel_fault());
    if (!has("missing-sync"))
        cudaStreamSynchronize(stream);

    for (int i = 0; i < THREADS; i++)
        right &= (has("host-dereference") ? out : host)[i] == THREADS - i;
    cudaFree(out);
    if (!has("leak"))
        cudaFree(in);
    cudaEventDestroy(uploaded);
    cudaStreamDestroy(other_stream);
    cudaStreamDestroy(stream);
    return right;
}

} // namespace

int main(int argc, char **argv)
{
    int rank;
    int ranks;
    planted = argc > 1 ? argv[1] : "none";
    bool needs_watching = kernel_fault() >= VOTE_FOR_SYNCWARP;
    if (needs_watching && !emulation::watching)
        return 77;
    emulation::watching &= needs_watching || has("none"); /* The others must show without it. */
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    bool right = run(rank, ranks);
    if (!right)
        std::fputs("wrong result\n", stderr);
    MPI_Finalize();
    return right ? 0 : 1;
}
