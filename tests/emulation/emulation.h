/* Forced into each .cu file, so that g++ compiles it unchanged against the real CUDA headers.
 * docs/testing.md says what the emulation can and cannot see. */
#ifndef HLG_EMULATION_H
#define HLG_EMULATION_H

#include <cuda_runtime.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <numeric>
#include <tuple>

#undef __shared__
#undef __grid_constant__
#undef __launch_bounds__
/* The only thread-local data in the program, which lets each block poison all of it. */
#define __shared__ static thread_local
#define __grid_constant__
#define __launch_bounds__(...)

#define BACKEND_NAME "cuda-emulated"
#define LAUNCH_KERNEL(kernel, blocks, threads, shared_bytes, stream, ...)                          \
    emulation::launch(kernel, blocks, threads, shared_bytes, stream, __VA_ARGS__)
#define DYNAMIC_SHARED(type, name)                                                                 \
    type *const name = static_cast<type *>(emulation::dynamic_shared())
#define RACING(word) emulation::as_volatile(word)
#define MAY_BE_SPILLED(word) emulation::through_link(word)
#define SPILLED_BYTES_READ() emulation::take_spilled_bytes_read()
#define NOTE_APPEND() emulation::note_append()
#define NOTE_COUNTER_ATOMIC(counter) emulation::note_counter_atomic(counter)
#define NOTE_COLOURING(steps, busy) emulation::note_colouring(steps, busy, __LINE__)

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace emulation
{

constexpr int LANES = 32;

/* Whether loads and stores are checked: from the start, if the program was compiled for it. */
extern bool watching;

/* Prints the broken rule and aborts. */
[[noreturn]] void violation(const char *format, ...) __attribute__((format(printf, 1, 2)));

void queue_kernel(unsigned blocks, unsigned threads, size_t shared_bytes, cudaStream_t stream,
                  std::function<void()> thread_body);
void refuse_host_pointers(const void *argument, size_t bytes);
void *dynamic_shared();

/* Each may let other threads of the block run. `line` tells call sites apart. */
void barrier(int line);
void maybe_yield();
void note_append();
void note_counter_atomic(const void *counter);
void note_colouring(int steps, int busy, int line);
void watch_atomic();
void watch_fence();
/* Waits for all lanes, and returns what each gave. Valid until this lane's next but one call. */
const uint64_t *meet_in_warp(unsigned mask, uint64_t given, int line, bool orders_memory = false);

/* Returns the host's address for one in mapped host memory, and counts the traffic. Any other
 * address is returned as it is. */
void *follow_mapping(const void *address);
/* Returns that traffic since the last call. */
int64_t take_spilled_bytes_read();

template <typename Value>
Value &through_link(Value &word)
{
    return *static_cast<Value *>(follow_mapping(&word));
}

template <typename Value>
volatile Value &as_volatile(Value &word)
{
    return word;
}

template <typename Value>
void check_argument(Value value)
{
#if __has_builtin(__builtin_clear_padding)
    __builtin_clear_padding(&value);
    refuse_host_pointers(&value, sizeof value);
#else
    (void)value;
#endif
}

template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), unsigned blocks, unsigned threads, size_t shared_bytes,
            cudaStream_t stream, Arguments... arguments)
{
    static_assert((sizeof(Parameters) + ... + 0) <= 4096, "kernel parameters are limited to 4 KiB");
    std::tuple<Parameters...> copied(arguments...);
    std::apply([](auto... each) { (check_argument(each), ...); }, copied);
    queue_kernel(blocks, threads, shared_bytes, stream, [=] { std::apply(kernel, copied); });
}

inline int lane()
{
    return static_cast<int>(threadIdx.x % LANES);
}

template <typename Value>
Value shuffle(unsigned mask, Value value, int from, int line)
{
    static_assert(sizeof value == 4 || sizeof value == 8, "shuffles move 4 or 8 bytes");
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    std::memcpy(&value, &meet_in_warp(mask, bits, line)[from & (LANES - 1)], sizeof value);
    return value;
}

inline unsigned lanes_giving(const uint64_t *given, uint64_t value)
{
    unsigned lanes = 0;
    for (int other = 0; other < LANES; other++)
        lanes |= static_cast<unsigned>(given[other] == value) << other;
    return lanes;
}

template <typename Value, typename Update>
Value atomically(Value *word, Update update)
{
    if (reinterpret_cast<uintptr_t>(word) % sizeof(Value) != 0)
        violation("a misaligned atomic");
    maybe_yield();
    Value before = as_volatile(*word);
    as_volatile(*word) = update(before);
    watch_atomic();
    maybe_yield();
    return before;
}

} // namespace emulation

#define CALL_SITE int line = __builtin_LINE()

inline void __threadfence()
{
    emulation::watch_fence();
}

inline void __syncthreads(CALL_SITE)
{
    emulation::barrier(line);
}

inline void __syncwarp(unsigned mask = ~0U, CALL_SITE)
{
    emulation::meet_in_warp(mask, 0, line, true);
}

inline unsigned __ballot_sync(unsigned mask, int predicate, CALL_SITE)
{
    return emulation::lanes_giving(emulation::meet_in_warp(mask, predicate != 0, line), 1);
}

inline int __any_sync(unsigned mask, int predicate, CALL_SITE)
{
    return __ballot_sync(mask, predicate, line) != 0;
}

inline unsigned __match_any_sync(unsigned mask, long long value, CALL_SITE)
{
    auto bits = static_cast<uint64_t>(value);
    return emulation::lanes_giving(emulation::meet_in_warp(mask, bits, line), bits);
}

template <typename Value>
Value __shfl_sync(unsigned mask, Value value, int from, CALL_SITE)
{
    return emulation::shuffle(mask, value, from, line);
}

template <typename Value>
Value __shfl_xor_sync(unsigned mask, Value value, int flip, CALL_SITE)
{
    return emulation::shuffle(mask, value, emulation::lane() ^ flip, line);
}

template <typename Value>
Value __shfl_up_sync(unsigned mask, Value value, int reach, CALL_SITE)
{
    int own = emulation::lane();
    return emulation::shuffle(mask, value, own >= reach ? own - reach : own, line);
}

inline unsigned __reduce_add_sync(unsigned mask, unsigned value, CALL_SITE)
{
    const uint64_t *given = emulation::meet_in_warp(mask, value, line);
    return static_cast<unsigned>(std::reduce(given, given + emulation::LANES));
}

inline unsigned __reduce_max_sync(unsigned mask, unsigned value, CALL_SITE)
{
    const uint64_t *given = emulation::meet_in_warp(mask, value, line);
    return static_cast<unsigned>(*std::max_element(given, given + emulation::LANES));
}

inline int __clz(int bits)
{
    return std::countl_zero(static_cast<unsigned>(bits));
}

inline int __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}

inline int __ffsll(long long bits)
{
    return __builtin_ffsll(bits);
}

inline int __ffs(int bits)
{
    return __builtin_ffs(bits);
}

/* The operand takes the word's type, as with CUDA's overloads. */
#define EMULATED_ATOMIC(name, result)                                                              \
    template <typename Value>                                                                      \
    Value name(Value *word, std::common_type_t<Value> operand)                                     \
    {                                                                                              \
        return emulation::atomically(word,                                                         \
                                     [=]([[maybe_unused]] Value old) -> Value { return result; }); \
    }

EMULATED_ATOMIC(atomicAdd, old + operand)
EMULATED_ATOMIC(atomicMin, operand < old ? operand : old)
EMULATED_ATOMIC(atomicMax, operand > old ? operand : old)
EMULATED_ATOMIC(atomicInc, old >= operand ? 0 : old + 1)
EMULATED_ATOMIC(atomicOr, old | operand)
EMULATED_ATOMIC(atomicAnd, (old & operand))

template <typename Value>
Value atomicCAS(Value *word, std::common_type_t<Value> expected, std::common_type_t<Value> operand)
{
    return emulation::atomically(word, [=](Value old) { return old == expected ? operand : old; });
}

#endif
