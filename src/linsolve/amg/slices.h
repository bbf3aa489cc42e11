/* The CPU's layout of multigrid's matrices: sliced ELLPACK with sorted windows (Kreutzer, Hager,
 * Wellein, Fehske and Bishop, 2014).
 *
 * A product in CSR spends most of its time at the ends of short rows, where a branch is
 * mispredicted and a sum is awaited. So four rows of about the same length make a slice, and are
 * multiplied side by side. Only rows within a small window are reordered, which keeps the vectors
 * in the cache. */
#ifndef HLG_LINSOLVE_AMG_SLICES_H
#define HLG_LINSOLVE_AMG_SLICES_H

#include "core/threads.h"
#include "sparse/valued_rows.h"

enum { SLICE_ROWS = 4 };

/* One entry of each row of a slice. A row that has run out has the value 0, and the column of
 * another row's entry. */
typedef struct slice_step {
    _Alignas(16) double values[SLICE_ROWS];
    local_index columns[SLICE_ROWS];
} slice_step;

/* A square matrix is split by where an entry's column lies: in an earlier slice, in the same slice
 * or outside the thread's rows, or in a later slice. The diagonal is kept apart. */
typedef enum slice_part { LOWER_PART, BORDER_PART, UPPER_PART, SLICE_PARTS } slice_part;

typedef struct row_slice {
    local_index rows[SLICE_ROWS]; /* A last slice that is not full repeats its first row. */
    uint32_t widths[SLICE_PARTS]; /* In steps. */
} row_slice;

/* A number for each row of a slice, in the vector registers that every 64-bit processor has. */
typedef double double_pair __attribute__((vector_size(16), may_alias));
typedef struct slice_vector {
    double_pair low, high;
} slice_vector;

/* One thread's rows of a square matrix. */
typedef struct sliced_rows {
    int64_t count;
    row_slice *slices;
    list steps[SLICE_PARTS];            /* Of slice_step, slice after slice. */
    slice_vector *diagonals, *inverses; /* [count] D and D^-1 */
} sliced_rows;

/* The same for P or P^T, whose entries are exact as floats. All count as LOWER_PART. */
typedef struct transfer_step {
    float values[SLICE_ROWS];
    local_index columns[SLICE_ROWS];
} transfer_step;

typedef struct sliced_transfer {
    int64_t count;
    row_slice *slices;
    transfer_step *steps;
} sliced_transfer;

/* After a failure the results are empty. */
sliced_rows slice_matrix(pool *owner, const valued_rows *matrix, item_range rows);
sliced_transfer slice_transfer(pool *owner, const valued_rows *matrix, item_range rows);

ALWAYS_INLINE slice_vector slice_load(const double *x, const local_index *at)
{
    return (slice_vector){{x[at[0]], x[at[1]]}, {x[at[2]], x[at[3]]}};
}

/* The first row is stored last, since the others may repeat it. */
ALWAYS_INLINE void slice_store(double *x, const local_index *at, slice_vector values)
{
    x[at[3]] = values.high[1];
    x[at[2]] = values.high[0];
    x[at[1]] = values.low[1];
    x[at[0]] = values.low[0];
}

/* sums + factor * terms */
ALWAYS_INLINE slice_vector slice_add(slice_vector sums, double factor, slice_vector terms)
{
    return (slice_vector){sums.low + factor * terms.low, sums.high + factor * terms.high};
}

/* The processor's own prefetching stops at each page. Asking this far ahead saves a third. */
enum { PREFETCHED_STEPS = 64 };

typedef enum step_direction { DOWN = -1, UP = 1 } step_direction;

/* Adds the product of the next `width` steps with x to the sums, and moves the cursor over them.
 * Going down, the cursor points behind its step. */
ALWAYS_INLINE slice_vector add_steps(slice_vector sums, const slice_step **cursor,
                                     step_direction direction, uint32_t width, const double *x)
{
    for (const slice_step *end = *cursor + direction * (int64_t)width; *cursor != end;
         *cursor += direction) {
        const slice_step *step = *cursor - (direction == DOWN);
        __builtin_prefetch(step + (int64_t)direction * PREFETCHED_STEPS);
        slice_vector gathered = slice_load(x, step->columns);
        sums.low += *(const double_pair *)step->values * gathered.low;
        sums.high += *(const double_pair *)(step->values + 2) * gathered.high;
    }
    return sums;
}

ALWAYS_INLINE slice_vector slice_times(slice_vector a, slice_vector b)
{
    return (slice_vector){a.low * b.low, a.high * b.high};
}

#endif
