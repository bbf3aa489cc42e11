/* Streams run as late as they may: at the next synchronisation, and only as far as it needs. */
#include <deque>
#include <memory>
#include <set>
#include <vector>

#include "internal.h"

struct CUstream_st {
    std::deque<std::function<void()>> queue;
    uint64_t done = 0;
    int polls = 0;                  /* Since it last ran. */
    int64_t probes_before = 0;      /* MPI's, at the first of those polls. */
    uint64_t needs_peers_until = 0; /* The position after the last work that needs other ranks. */
};

struct CUevent_st {
    CUstream_st *stream = nullptr;
    uint64_t position = 0;
    bool needs_peers = false;
};

namespace emulation
{
namespace
{

std::set<CUstream_st *> streams;

CUstream_st &known(cudaStream_t stream)
{
    if (streams.count(stream) == 0)
        violation("work on the default stream, or on one that is destroyed");
    return *stream;
}

void run_until(CUstream_st &stream, uint64_t position)
{
    if (stream.done >= position)
        return;
    Stopwatch stopwatch;
    stream.polls = 0;
    open_device_memory();
    while (stream.done < position) {
        std::function<void()> work = std::move(stream.queue.front());
        stream.queue.pop_front();
        work();
        stream.done++;
    }
    close_device_memory();
}

void drain(CUstream_st &stream)
{
    run_until(stream, stream.done + stream.queue.size());
}

bool needs_peers(const CUstream_st &stream)
{
    return stream.done < stream.needs_peers_until;
}

} // namespace

void enqueue(cudaStream_t stream, std::function<void()> work)
{
    known(stream).queue.push_back(std::move(work));
}

void enqueue_communication(cudaStream_t stream, std::function<void()> work)
{
    enqueue(stream, std::move(work));
    stream->needs_peers_until = stream->done + stream->queue.size();
}

void drain_all_streams()
{
    for (CUstream_st *stream : streams)
        drain(*stream);
}

void queue_kernel(unsigned blocks, unsigned threads, size_t shared_bytes, cudaStream_t stream,
                  std::function<void()> thread_body)
{
    if (blocks == 0 || blocks > INT32_MAX || threads == 0 || threads > 1024 ||
        threads % LANES != 0 || shared_bytes > SHARED_BYTES_PER_BLOCK)
        violation("a launch of %u blocks of %u threads with %zu bytes of shared memory", blocks,
                  threads, shared_bytes);
    enqueue(stream,
            [=, body = std::move(thread_body)] { run_grid(blocks, threads, shared_bytes, body); });
}

} // namespace emulation

using namespace emulation;

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned /* flags */)
{
    *pStream = new CUstream_st;
    streams.insert(*pStream);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int * /* leastPriority */, int *greatestPriority)
{
    *greatestPriority = -1;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *pStream, unsigned flags, int /* priority */)
{
    return cudaStreamCreateWithFlags(pStream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    drain_all_streams();
    streams.erase(&known(stream));
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    if (needs_peers(known(stream)))
        violation("a blocking wait for NCCL, during which MPI makes no progress");
    drain(*stream);
    return cudaSuccess;
}

/* Work is never ready the first time that it is asked about. NCCL's is not until MPI has made
 * progress, as if a peer were still waiting for this rank's last MPI message. */
cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    constexpr int MOST_POLLS = 1000;
    if (known(stream).queue.empty())
        return cudaSuccess;
    if (stream->polls++ == 0) {
        stream->probes_before = counts.mpi_probes;
        return cudaErrorNotReady;
    }
    if (needs_peers(*stream) && counts.mpi_probes == stream->probes_before) {
        if (stream->polls > MOST_POLLS)
            violation("a wait for NCCL, during which MPI makes no progress");
        return cudaErrorNotReady;
    }
    drain(*stream);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned /* flags */)
{
    *event = new CUevent_st;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    *event = {stream, known(stream).done + stream->queue.size(), needs_peers(*stream)};
    return cudaSuccess;
}

/* The emulation has no device time; a microsecond stands for it. */
cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    if (!start->stream || !end->stream || end->stream->done < end->position)
        violation("the time of an event that has not happened");
    *ms = 1e-3F;
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /* flags */)
{
    if (event->stream)
        (event->needs_peers ? enqueue_communication : enqueue)(
            stream, [recorded = *event] { run_until(*recorded.stream, recorded.position); });
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
    bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
    if (is_device_pointer(src) != from_device || is_device_pointer(dst) != to_device)
        violation("a copy whose pointers do not match its direction");
    if (from_device)
        require_device_range(src, count, "a copy's source");
    if (to_device)
        require_device_range(dst, count, "a copy's destination");
    counts.bytes_to_device += kind == cudaMemcpyHostToDevice ? static_cast<int64_t>(count) : 0;
    counts.bytes_to_host += kind == cudaMemcpyDeviceToHost ? static_cast<int64_t>(count) : 0;

    enqueue(stream, [=] {
        if (watching && from_device && holds_poison(src, count))
            violation("a copy of %zu bytes reads device memory that was never set", count);
        std::memcpy(dst, src, count);
    });
    return cudaSuccess;
}
