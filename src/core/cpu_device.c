/* The device table of the CPU, where device memory is host memory. */
#include "core/device.h"

#include "core/context.h"

/* The caller may have declared its words as doubles, so this type is exempt
 * from strict aliasing. */
typedef int64_t __attribute__((may_alias)) any_word;

enum { MOST_DIGIT_BITS = 11 }; /* The counts of a radix pass stay in the L1 cache. */

static void copy(hlg_context *context, void *to, const void *from, size_t bytes)
{
    if (!failed(context) && to != from && bytes > 0)
        memcpy(to, from, bytes);
}

static void nothing(hlg_context *context)
{
    (void)context;
}

static void name_range(hlg_context *context, const char *name)
{
    (void)context, (void)name;
}

static void fill(hlg_context *context, void *words, int64_t count, int64_t word)
{
    if (failed(context))
        return;
#pragma omp parallel for simd num_threads(threads_for(context, count / 8))
    for (int64_t i = 0; i < count; i++)
        ((any_word *)words)[i] = word;
}

static void gather(hlg_context *context, void *to, const void *words, const local_index *at,
                   int64_t count)
{
    if (failed(context))
        return;
#pragma omp parallel for num_threads(threads_for(context, count))
    for (int64_t i = 0; i < count; i++)
        ((any_word *)to)[i] = ((const any_word *)words)[at[i]];
}

static void scatter_min(hlg_context *context, void *words, const local_index *at, const void *from,
                        int64_t count)
{
    if (failed(context))
        return;
    for (int64_t i = 0; i < count; i++) {
        any_word *word = (any_word *)words + at[i];
        *word = LESSER(*word, ((const any_word *)from)[i]);
    }
}

static void scan(hlg_context *context, int64_t *counts, int64_t count)
{
    if (failed(context))
        return;
    int64_t sum = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t next = sum + counts[i];
        counts[i] = sum;
        sum = next;
    }
}

/* One pass of a radix sort: a stable counting sort by the digit that starts at bit `shift`. */
static void sort_by_digit(sort_arrays *arrays, int64_t count, int shift, int digit_bits)
{
    const sort_arrays from = *arrays;
    uint64_t mask = (UINT64_C(1) << digit_bits) - 1;
    uint32_t cursors[(1 << MOST_DIGIT_BITS) + 1];
    memset(cursors, 0, (mask + 2) * sizeof *cursors);
    for (int64_t i = 0; i < count; i++)
        cursors[(from.keys[i] >> shift & mask) + 1]++;
    for (uint64_t digit = 0; digit < mask; digit++)
        cursors[digit + 1] += cursors[digit];
    for (int64_t i = 0; i < count; i++) {
        uint32_t at = cursors[from.keys[i] >> shift & mask]++;
        from.spare_keys[at] = from.keys[i];
        if (from.values)
            from.spare_values[at] = from.values[i];
    }
    *arrays = (sort_arrays){from.spare_keys, from.keys, from.spare_values, from.values};
}

static void sort(hlg_context *context, sort_arrays *arrays, int64_t count, int key_bits)
{
    int passes = (int)divide_up(key_bits, MOST_DIGIT_BITS);
    for (int pass = 0; pass < passes && !failed(context); pass++) {
        int digit_bits = (int)divide_up(key_bits, passes);
        sort_by_digit(arrays, count, pass * digit_bits, digit_bits);
    }
}

/* clang-format off */
#pragma omp declare reduction(least : argmin_pair : omp_out = argmin_lesser(omp_out, omp_in)) \
    initializer(omp_priv = argmin_identity())
/* clang-format on */

static argmin_pair argmin(hlg_context *context, const double *values, const int64_t *ids,
                          int64_t count)
{
    argmin_pair best = argmin_identity();
    if (failed(context))
        return best;
#pragma omp parallel for reduction(least : best) num_threads(threads_for(context, count))
    for (int64_t i = 0; i < count; i++)
        best = argmin_lesser(best, argmin_pair_of(values[i], ids ? ids[i] : i));
    return best;
}

const device cpu_device = {
    .name = "cpu",
    .is_host = true,
    .select = nothing,
    .upload = copy,
    .download = copy,
    .copy = copy,
    .wait = nothing,
    .fill = fill,
    .gather = gather,
    .scatter_min = scatter_min,
    .scan = scan,
    .sort = sort,
    .argmin = argmin,
    .name_range = name_range,
    .close = nothing,
};
