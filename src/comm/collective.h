/* Small collectives on host values, over MPI. They carry control, never bulk data. */
#ifndef HLG_COMM_COLLECTIVE_H
#define HLG_COMM_COLLECTIVE_H

#include "comm/self_check.h"

/* Collective. If any rank has failed, all take the status and message of the lowest such rank. */
hlg_status agree(hlg_context *context);

enum { REDUCTION_WORDS = 8 };

/* Collective. Does what agree() does and, in the same reduction, replaces each of words[count] by
 * its minimum over the ranks. `count` is at most REDUCTION_WORDS. */
hlg_status agree_on_minima(hlg_context *context, int64_t *words, int count);

/* Collective. Returns zeroed memory for an object, to be freed with free(). Returns NULL on every
 * rank if any rank has failed. */
void *take_handle(hlg_context *context, size_t bytes);

typedef enum value_type { AS_BYTE, AS_INT64, AS_UINT64, AS_DOUBLE, AS_LONG_DOUBLE } value_type;
typedef enum reduce_op { REDUCE_MIN, REDUCE_MAX, REDUCE_SUM, REDUCE_AND, REDUCE_OR } reduce_op;

/* All that follow are collective. The first six make the MPI calls, and count them. */

/* Both replace each of values[count] by its reduction over the ranks. The second does so only
 * on rank 0. */
void all_reduce(hlg_context *context, void *values, int64_t count, value_type type,
                reduce_op combine);
void reduce_to_first_rank(hlg_context *context, void *values, int count, value_type type,
                          reduce_op combine);
/* Sets earlier[count] to the combination of the lower ranks' own[count]. Rank 0's is left alone.
 * `count` is at most REDUCTION_WORDS. */
void exclusive_scan(hlg_context *context, const int64_t *own, int64_t *earlier, int count,
                    reduce_op combine);
/* Fills items[ranks], of which each rank has set its own. */
void all_gather(hlg_context *context, void *items, size_t item_bytes);
/* Sends sent[r] to rank r, and receives that rank's item into received[r]. The two arrays may
 * be the same. */
void all_to_all(hlg_context *context, const void *sent, void *received, size_t item_bytes);
void broadcast(hlg_context *context, void *data, size_t bytes, int root);

int64_t sum_over_ranks(hlg_context *context, int64_t value);
int64_t min_over_ranks(hlg_context *context, int64_t value);
int64_t max_over_ranks(hlg_context *context, int64_t value);
int64_t sum_over_earlier_ranks(hlg_context *context, int64_t value);
/* Returns the sum over the ranks modulo 2^64. */
uint64_t hash_over_ranks(hlg_context *context, uint64_t value);
/* Replaces each of the int64_t words[count] by its minimum over the ranks. */
void minima_over_ranks(hlg_context *context, void *words, int64_t count);
/* Both replace each item by its sum over the ranks. */
void sums_over_ranks(hlg_context *context, int64_t *words, int64_t count);
void real_sums_over_ranks(hlg_context *context, double *values, int count);
/* Fills starts[ranks + 1] with the running sum of every rank's `count`. */
void gather_starts(hlg_context *context, int64_t count, int64_t *starts);

/* Prepares an all-to-all exchange. out_starts[ranks + 1] says where this rank's items for each rank
 * start. Sets in_starts[ranks + 1] to where the items received from each rank will start. */
void transpose_starts(hlg_context *context, const int64_t *out_starts, int64_t *in_starts);
/* The least and the greatest of all ranks' values[count]. */
void range_over_ranks(hlg_context *context, const double *values, int64_t count, double *low,
                      double *high);

/* Each call gives its place in the source to the self-checks. */
#ifndef HLG_DEFINING_COLLECTIVES
#define agree(context) agree(HERE(context))
#define agree_on_minima(context, ...) agree_on_minima(HERE(context), __VA_ARGS__)
#define all_reduce(context, ...) all_reduce(HERE(context), __VA_ARGS__)
#define reduce_to_first_rank(context, ...) reduce_to_first_rank(HERE(context), __VA_ARGS__)
#define exclusive_scan(context, ...) exclusive_scan(HERE(context), __VA_ARGS__)
#define all_gather(context, ...) all_gather(HERE(context), __VA_ARGS__)
#define all_to_all(context, ...) all_to_all(HERE(context), __VA_ARGS__)
#define broadcast(context, ...) broadcast(HERE(context), __VA_ARGS__)
#define take_handle(context, ...) take_handle(HERE(context), __VA_ARGS__)
#define sum_over_ranks(context, ...) sum_over_ranks(HERE(context), __VA_ARGS__)
#define min_over_ranks(context, ...) min_over_ranks(HERE(context), __VA_ARGS__)
#define max_over_ranks(context, ...) max_over_ranks(HERE(context), __VA_ARGS__)
#define sum_over_earlier_ranks(context, ...) sum_over_earlier_ranks(HERE(context), __VA_ARGS__)
#define hash_over_ranks(context, ...) hash_over_ranks(HERE(context), __VA_ARGS__)
#define minima_over_ranks(context, ...) minima_over_ranks(HERE(context), __VA_ARGS__)
#define sums_over_ranks(context, ...) sums_over_ranks(HERE(context), __VA_ARGS__)
#define real_sums_over_ranks(context, ...) real_sums_over_ranks(HERE(context), __VA_ARGS__)
#define gather_starts(context, ...) gather_starts(HERE(context), __VA_ARGS__)
#define transpose_starts(context, ...) transpose_starts(HERE(context), __VA_ARGS__)
#define range_over_ranks(context, ...) range_over_ranks(HERE(context), __VA_ARGS__)
#endif

/* The start of part `part` when `total` items are dealt evenly into `parts`. */
static inline int64_t even_start(int64_t total, int part, int parts)
{
    return total / parts * part + total % parts * part / parts;
}

/* The part that holds item `at` when `total` items are dealt in that way. */
static inline int even_part(int64_t total, int64_t at, int parts)
{
    return (int)((((__int128_t)at + 1) * parts - 1) / total);
}

#endif
