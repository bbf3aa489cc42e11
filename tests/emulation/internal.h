/* What the parts of the emulation share. */
#ifndef HLG_EMULATION_INTERNAL_H
#define HLG_EMULATION_INTERNAL_H

#include "emulation.h"

namespace emulation
{

constexpr size_t SHARED_BYTES_PER_BLOCK = 48 << 10;
/* Repeated, it is huge and negative as an integer and as a double, so it cannot pass for 0. */
constexpr unsigned char POISON = 0xf5;

long setting(const char *name, long standard);
/* Seeded by HALOGRAPH_EMULATION_SEED. */
uint32_t random_below(uint32_t bound);

/* fibers.cpp */
void run_grid(unsigned blocks, unsigned threads, size_t shared_bytes,
              const std::function<void()> &thread_body);
bool in_kernel();
bool is_shared_pointer(const void *address);

/* memory.cpp */
bool is_device_pointer(const void *address);
/* A violation unless the bytes lie within one live device allocation. */
void require_device_range(const void *address, size_t bytes, const char *what);
/* Device memory faults on any access, except between these. */
void open_device_memory();
void close_device_memory();

/* Takes device memory that the program is not given, as NCCL does for a connection. A violation
 * once the program has asked what is free, since that figure is then too high. */
void take_library_memory(size_t bytes);

/* mapped.cpp */
bool is_mapped_pointer(const void *address);
/* For a new block, and for the running warp when its lanes have met. */
void forget_cached_lines();
void age_cached_lines();

/* streams.cpp */
void enqueue(cudaStream_t stream, std::function<void()> work);
/* For work that needs other ranks. To wait for it, a program must keep MPI making progress. */
void enqueue_communication(cudaStream_t stream, std::function<void()> work);
void drain_all_streams();

/* watch.cpp */
void watch_new_grid();
void watch_new_block();
void watch_barrier();
void watch_syncwarp();
/* Whether any four bytes are still as they were allocated. */
bool holds_poison(const void *address, size_t bytes);

/* counts.cpp: the emulation's own figures, to hold those of the program's report against. */
struct Counts {
    int64_t bytes_to_device, bytes_to_host, collectives, mpi_probes;
    int64_t launched_threads;
    int64_t appends, counter_atomics;    /* Of the path search. */
    int64_t colouring_steps, busy_lanes; /* Of the clique search, by warp and by lane. */
    double seconds;                      /* Of emulated work. */
};
extern Counts counts;

/* Adds its lifetime to counts.seconds, unless another one is running. */
struct Stopwatch {
    Stopwatch();
    Stopwatch(const Stopwatch &) = delete;
    ~Stopwatch();
};

/* device.cpp */
int current_device();

} // namespace emulation

#endif
