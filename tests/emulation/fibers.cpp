/* Runs a grid, one block at a time in random order. Each thread is a fiber, and the next to run is
 * drawn at random whenever one waits at a barrier or in a warp operation, or touches an atomic. */
#include <link.h>
#include <sanitizer/common_interface_defs.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>
#include <vector>

#include "internal.h"

uint3 threadIdx, blockIdx;
dim3 blockDim, gridDim;

namespace emulation
{
namespace
{

constexpr unsigned MOST_THREADS = 1024;
constexpr size_t STACK_BYTES = 128 << 10;
constexpr size_t GUARD_BYTES = 64 << 10;

struct Fiber {
    void *resume[5]; /* For __builtin_setjmp, which unlike swapcontext makes no system call. */
    const void *stack;
    size_t stack_bytes;
    bool started;
};

/* Threads that wait for each other: a warp, or the block at a barrier. */
struct Meeting {
    unsigned members;
    int line;
    std::vector<unsigned> waiting;
};

struct Warp {
    Meeting meeting;
    uint64_t given[2][LANES]; /* By turns, since a quick lane may reach the next operation. */
    unsigned turn;
};

Fiber fibers[MOST_THREADS + 1];
Fiber *const host = &fibers[MOST_THREADS];
Fiber *running = host;
Warp warps[MOST_THREADS / LANES];
Meeting block_meeting;
unsigned finished_threads;
std::vector<unsigned> ready;
const std::function<void()> *body;
std::span<unsigned char> static_shared_block, dynamic_shared_block;

void fiber_main();

void note_arrival()
{
#ifdef __SANITIZE_ADDRESS__
    const void *stack;
    size_t bytes;
    __sanitizer_finish_switch_fiber(nullptr, &stack, &bytes);
    if (!host->stack) { /* The very first switch comes from the host. */
        host->stack = stack;
        host->stack_bytes = bytes;
    }
#endif
}

__attribute__((noinline, no_sanitize("address"))) void jump_to(Fiber *next)
{
    static ucontext_t first_entry;
    if (next->started)
        __builtin_longjmp(next->resume, 1);
    next->started = true;
    getcontext(&first_entry);
    first_entry.uc_stack = {const_cast<void *>(running->stack), 0, running->stack_bytes};
    makecontext(&first_entry, fiber_main, 0);
    setcontext(&first_entry);
}

void give_stack(Fiber *fiber)
{
    char *region = static_cast<char *>(mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (region == MAP_FAILED || mprotect(region + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE))
        violation("no memory for a thread's stack");
    /* Stacks that all began at the same offset in a page would fight over a few cache sets. */
    fiber->stack = region + GUARD_BYTES;
    fiber->stack_bytes = STACK_BYTES - static_cast<size_t>(fiber - fibers) % 64 * 320;
}

__attribute__((noinline, no_sanitize("address"))) void switch_to(Fiber *next)
{
    if (next == running)
        return;
    if (next != host && !next->stack)
        give_stack(next);
    Fiber *self = running;
    self->started = true;
    running = next;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(nullptr, next->stack, next->stack_bytes);
#endif
    if (__builtin_setjmp(self->resume) == 0)
        jump_to(next);
    note_arrival();
}

void run_another()
{
    if (ready.empty()) {
        if (finished_threads < block_meeting.members)
            violation("divergence: threads wait at barriers or warp operations that others skip");
        switch_to(host);
        return;
    }
    std::swap(ready[random_below(static_cast<uint32_t>(ready.size()))], ready.back());
    threadIdx.x = ready.back();
    ready.pop_back();
    switch_to(&fibers[threadIdx.x]);
}

/* A fiber serves the same thread of every block. */
void fiber_main()
{
    note_arrival();
    for (;;) {
        (*body)();
        finished_threads++;
        run_another();
    }
}

/* Returns true to the last to arrive, before any of the others has gone on. */
bool arrive(Meeting &meeting, int line, const char *what)
{
    if (!meeting.waiting.empty() && meeting.line != line)
        violation("divergence: threads meet in %s at lines %d and %d", what, meeting.line, line);
    meeting.line = line;
    meeting.waiting.push_back(threadIdx.x);
    if (meeting.waiting.size() < meeting.members)
        return false;
    ready.insert(ready.end(), meeting.waiting.begin(), meeting.waiting.end());
    meeting.waiting.clear();
    return true;
}

int find_static_shared(dl_phdr_info *program, size_t /* size */, void * /* user */)
{
    for (int i = 0; i < program->dlpi_phnum; i++)
        if (program->dlpi_phdr[i].p_type == PT_TLS && program->dlpi_tls_data)
            static_shared_block = {static_cast<unsigned char *>(program->dlpi_tls_data),
                                   program->dlpi_phdr[i].p_memsz};
    return 1; /* The first object is the program; the libraries are left alone. */
}

void run_block(unsigned threads, size_t shared_bytes)
{
    std::vector<unsigned char> shared(shared_bytes, POISON);
    dynamic_shared_block = shared;
    dl_iterate_phdr(find_static_shared, nullptr);
    std::ranges::fill(static_shared_block, POISON);
    watch_new_block();
    forget_cached_lines();
    block_meeting.members = threads;
    finished_threads = 0;
    for (unsigned warp = 0; warp * LANES < threads; warp++)
        warps[warp].meeting.members = LANES;
    ready.resize(threads);
    std::iota(ready.begin(), ready.end(), 0);
    run_another();
    dynamic_shared_block = {};
}

} // namespace

void run_grid(unsigned blocks, unsigned threads, size_t shared_bytes,
              const std::function<void()> &thread_body)
{
    std::vector<unsigned> order(blocks);
    for (unsigned i = 0; i < blocks; i++) {
        order[i] = i;
        std::swap(order[i], order[random_below(i + 1)]);
    }
    counts.launched_threads += int64_t{blocks} * threads;
    watch_new_grid();
    body = &thread_body;
    gridDim = dim3(blocks);
    blockDim = dim3(threads);
    for (unsigned block : order) {
        blockIdx.x = block;
        run_block(threads, shared_bytes);
    }
}

bool in_kernel()
{
    return running != host;
}

bool is_shared_pointer(const void *address)
{
    auto holds = [=](std::span<unsigned char> block) {
        return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(block.data()) <
               block.size();
    };
    return holds(static_shared_block) || holds(dynamic_shared_block);
}

void *dynamic_shared()
{
    return dynamic_shared_block.data();
}

void barrier(int line)
{
    if (arrive(block_meeting, line, "a barrier"))
        watch_barrier();
    run_another();
}

const uint64_t *meet_in_warp(unsigned mask, uint64_t given, int line, bool orders_memory)
{
    if (mask != ~0U)
        violation("line %d: only warp operations of all 32 lanes are emulated", line);
    Warp &warp = warps[threadIdx.x / LANES];
    uint64_t *values = warp.given[warp.turn];
    values[lane()] = given;
    if (arrive(warp.meeting, line, "a warp operation")) {
        warp.turn ^= 1;
        age_cached_lines();
        if (orders_memory)
            watch_syncwarp();
    }
    run_another();
    return values;
}

void maybe_yield()
{
    if (random_below(2) == 0)
        return;
    ready.push_back(threadIdx.x);
    run_another();
}

} // namespace emulation
