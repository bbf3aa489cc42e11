/* The NCCL calls in use, over MPI. Sends are synchronous, so nothing completes thanks to buffering,
 * and work that can never complete is reported after HALOGRAPH_EMULATION_PATIENCE seconds. */
#include <mpi.h>
#include <nccl.h>
#include <sched.h>

#include <algorithm>
#include <set>
#include <vector>

#include "internal.h"

struct ncclComm {
    MPI_Comm ranks;
    int rank, size;
    std::set<int> connected; /* The peers, and REDUCTIONS, that have been used. */
};

using namespace emulation;

namespace
{

struct Transfer {
    bool sends;
    void *data;
    size_t bytes;
    ncclDataType_t type;
    int peer;
    ncclComm_t comm;
    cudaStream_t stream;
};

constexpr int REDUCTIONS = -1;
constexpr size_t BYTES_PER_CONNECTION = 16 << 20;
/* NCCL copies a misaligned message byte by byte, which only a small one can afford. */
constexpr size_t MOST_MISALIGNED_BYTES = 4096;

int group_depth;
std::vector<Transfer> group;

size_t bytes_of(ncclDataType_t type)
{
    if (type != ncclChar && type != ncclInt64 && type != ncclDouble)
        violation("an NCCL data type that is not emulated");
    return type == ncclChar ? 1 : 8;
}

void await(std::vector<MPI_Request> &requests, MPI_Status *statuses)
{
    double deadline =
        MPI_Wtime() + static_cast<double>(setting("HALOGRAPH_EMULATION_PATIENCE", 120));
    for (int done = 0; !done; sched_yield()) {
        int count = static_cast<int>(requests.size());
        if (MPI_Testall(count, requests.data(), &done, statuses) != MPI_SUCCESS)
            violation("an NCCL send and its receive differ in size");
        if (!done && MPI_Wtime() > deadline)
            violation("deadlock: an NCCL call has no partner");
    }
}

void run_group(const std::vector<Transfer> &transfers)
{
    std::vector<MPI_Request> requests(transfers.size());
    std::vector<MPI_Status> statuses(transfers.size());
    for (size_t i = 0; i < transfers.size(); i++) {
        const Transfer &one = transfers[i];
        int bytes = static_cast<int>(one.bytes);
        if (one.sends)
            MPI_Issend(one.data, bytes, MPI_BYTE, one.peer, one.type, one.comm->ranks,
                       &requests[i]);
        else
            MPI_Irecv(one.data, bytes, MPI_BYTE, one.peer, MPI_ANY_TAG, one.comm->ranks,
                      &requests[i]);
    }
    await(requests, statuses.data());
    for (size_t i = 0; i < transfers.size(); i++) {
        int bytes = 0;
        if (transfers[i].sends)
            continue;
        MPI_Get_count(&statuses[i], MPI_BYTE, &bytes);
        if (static_cast<size_t>(bytes) != transfers[i].bytes ||
            statuses[i].MPI_TAG != transfers[i].type)
            violation("an NCCL send and its receive differ in size or type");
    }
}

/* As NCCL does, on first use. */
void connect(ncclComm_t comm, int peer)
{
    if (peer != comm->rank && comm->connected.insert(peer).second)
        take_library_memory(BYTES_PER_CONNECTION);
}

ncclResult_t add_transfer(const Transfer &transfer)
{
    if (transfer.peer < 0 || transfer.peer >= transfer.comm->size)
        return ncclInvalidArgument;
    require_device_range(transfer.data, transfer.bytes, "an NCCL buffer");
    if (transfer.bytes > MOST_MISALIGNED_BYTES &&
        reinterpret_cast<uintptr_t>(transfer.data) % 16 != 0)
        violation("an NCCL message of %zu bytes that is not aligned to 16", transfer.bytes);
    connect(transfer.comm, transfer.peer);
    ncclGroupStart();
    group.push_back(transfer);
    return ncclGroupEnd();
}

} // namespace

ncclResult_t ncclGetVersion(int *version)
{
    *version = NCCL_VERSION_CODE;
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result)
{
    return result == ncclInvalidUsage ? "invalid usage" : "an emulated error";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *uniqueId)
{
    std::memset(uniqueId, 'n', sizeof *uniqueId);
    return ncclSuccess;
}

/* Every rank of the job takes part. Two on one GPU are refused, as by NCCL. */
ncclResult_t ncclCommInitRank(ncclComm_t *comm, int nranks, ncclUniqueId commId, int rank)
{
    if (commId.internal[0] != 'n')
        violation("an NCCL id that did not come from ncclGetUniqueId");
    MPI_Comm ranks;
    MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &ranks);
    MPI_Comm_set_errhandler(ranks, MPI_ERRORS_RETURN);
    std::vector<int> devices(static_cast<size_t>(nranks));
    int own = current_device();
    PMPI_Allgather(&own, 1, MPI_INT, devices.data(), 1, MPI_INT, ranks);
    if (std::count(devices.begin(), devices.end(), own) > 1 && !std::getenv("NCCL_HOSTID"))
        return ncclInvalidUsage;
    *comm = new ncclComm{ranks, rank, nranks, {}};
    return ncclSuccess;
}

ncclResult_t ncclCommDestroy(ncclComm_t comm)
{
    drain_all_streams();
    MPI_Comm_free(&comm->ranks);
    delete comm;
    return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t /* comm */)
{
    return ncclSuccess;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t /* comm */, ncclResult_t *asyncError)
{
    *asyncError = ncclSuccess;
    return ncclSuccess;
}

ncclResult_t ncclGroupStart()
{
    group_depth++;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd()
{
    if (group_depth == 0)
        return ncclInvalidUsage;
    if (--group_depth > 0 || group.empty())
        return ncclSuccess;
    for (const Transfer &transfer : group)
        if (transfer.stream != group[0].stream)
            violation("an NCCL group on several streams is not emulated");
    enqueue_communication(group[0].stream, [transfers = group] { run_group(transfers); });
    group.clear();
    return ncclSuccess;
}

ncclResult_t ncclSend(const void *sendbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return add_transfer({true, const_cast<void *>(sendbuff), count * bytes_of(datatype), datatype,
                         peer, comm, stream});
}

ncclResult_t ncclRecv(void *recvbuff, size_t count, ncclDataType_t datatype, int peer,
                      ncclComm_t comm, cudaStream_t stream)
{
    return add_transfer(
        {false, recvbuff, count * bytes_of(datatype), datatype, peer, comm, stream});
}

ncclResult_t ncclAllReduce(const void *sendbuff, void *recvbuff, size_t count,
                           ncclDataType_t datatype, ncclRedOp_t op, ncclComm_t comm,
                           cudaStream_t stream)
{
    size_t bytes = count * bytes_of(datatype);
    require_device_range(sendbuff, bytes, "an NCCL buffer");
    require_device_range(recvbuff, bytes, "an NCCL buffer");
    if (group_depth > 0 || datatype == ncclChar || (op != ncclMin && op != ncclSum))
        violation("an NCCL reduction that is not emulated");
    connect(comm, REDUCTIONS);
    counts.collectives++;
    enqueue_communication(stream, [=] {
        long call = static_cast<long>(count) << 16 | datatype << 8 | op;
        long extremes[2] = {call, -call};
        std::vector<MPI_Request> request(1);
        MPI_Iallreduce(MPI_IN_PLACE, extremes, 2, MPI_LONG, MPI_MIN, comm->ranks, request.data());
        await(request, MPI_STATUSES_IGNORE);
        if (extremes[0] != -extremes[1])
            violation("ranks differ in an NCCL reduction's count, type or operation");
        std::memmove(recvbuff, sendbuff, bytes);
        PMPI_Allreduce(MPI_IN_PLACE, recvbuff, static_cast<int>(count),
                       datatype == ncclDouble ? MPI_DOUBLE : MPI_INT64_T,
                       op == ncclMin ? MPI_MIN : MPI_SUM, comm->ranks);
    });
    return ncclSuccess;
}
