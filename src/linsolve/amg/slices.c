#include "linsolve/amg/slices.h"

#include <math.h>

#include "core/context.h"

enum {
    /* Larger windows would pad less on unstructured meshes, but sweep them in a worse order. */
    WINDOW_ROWS = 256,
    LENGTH_CLASSES = 64,
    /* A row and the next are usually coupled, so the rows of a slice lie up to this far apart. Each
     * lane then sweeps as many rows in their order. Strides from 6 up converge alike. */
    LONGEST_STRIDE = 12,
};

/* Lengths below 16 have a class each, and longer ones eight for each doubling. */
static uint8_t length_class(int64_t length)
{
    int shift = bit_width((uint64_t)length >> 4);
    return (uint8_t)LESSER(8 * shift + (length >> shift), LENGTH_CLASSES - 1);
}

/* A stable counting sort of a window's rows. */
static void sort_by_class(const uint8_t *classes, int count, uint8_t *order)
{
    uint16_t starts[LENGTH_CLASSES + 1] = {0};
    uint8_t former[WINDOW_ROWS];
    memcpy(former, order, sizeof former);
    for (int i = 0; i < count; i++)
        starts[classes[i] + 1]++;
    for (int each = 0; each < LENGTH_CLASSES; each++)
        starts[each + 1] += starts[each];
    for (int i = 0; i < count; i++)
        order[starts[classes[former[i]]]++] = former[i];
}

/* Deals a window's rows to slices by their lengths and, if they will be split, then by the lengths
 * of their lower parts. */
static void order_window(const valued_rows *a, int64_t first, int count, bool splits,
                         row_slice *slices)
{
    uint8_t whole[WINDOW_ROWS] = {0};
    uint8_t lower[WINDOW_ROWS] = {0};
    uint8_t order[WINDOW_ROWS] = {0};
    for (int i = 0; i < count; i++) {
        const int64_t *range = a->offsets + first + i;
        local_index below = 0;
        for (int64_t at = range[0]; splits && at < range[1]; at++)
            below += a->targets[at] < (local_index)(first + i);
        whole[i] = length_class(range[1] - range[0]);
        lower[i] = length_class(below);
        order[i] = (uint8_t)i;
    }
    if (splits)
        sort_by_class(lower, count, order);
    sort_by_class(whole, count, order);
    for (int i = 0, stride; i < count; i += SLICE_ROWS * stride) {
        for (stride = 1; splits && stride < LONGEST_STRIDE; stride++) {
            int last = i + SLICE_ROWS * (stride + 1) - 1;
            if (last >= count || whole[order[last]] != whole[order[i]] ||
                lower[order[last]] != lower[order[i]])
                break;
        }
        for (int nth = i; nth < i + stride; nth++, slices++)
            for (int lane = 0; lane < SLICE_ROWS; lane++) {
                int at = nth + lane * stride;
                slices->rows[lane] = (local_index)(first + order[at < count ? at : nth]);
            }
    }
}

static sliced_rows order_rows(pool *owner, const valued_rows *a, item_range rows, bool splits)
{
    sliced_rows made = {.count = (rows.end - rows.begin + SLICE_ROWS - 1) / SLICE_ROWS};
    made.slices = TAKE(owner, row_slice, made.count);
    if (!made.slices)
        return (sliced_rows){0};
    for (int64_t first = rows.begin; first < rows.end; first += WINDOW_ROWS)
        order_window(a, first, (int)LESSER(rows.end - first, WINDOW_ROWS), splits,
                     made.slices + (first - rows.begin) / SLICE_ROWS);
    return made;
}

/* Returns the end of a list of steps, after which there is room for `more`; NULL after a failure.
 * The padding is not known in advance but is small, so the list grows by little. */
ALWAYS_INLINE slice_step *make_room(pool *owner, list *steps, int64_t more)
{
    if (steps->count + more >= steps->capacity) {
        int64_t capacity = steps->count + more + (steps->count + more) / 8 + 1;
        void *moved = pool_resize(owner, steps->items, capacity, sizeof(slice_step));
        if (!moved)
            return NULL;
        *steps = (list){moved, steps->count, capacity};
    }
    return (slice_step *)steps->items + steps->count;
}

/* A lane that repeats the first row has no entries. */
ALWAYS_INLINE item_range entries_of(const valued_rows *a, const row_slice *each, int lane)
{
    local_index row = each->rows[lane];
    return (item_range){a->offsets[row], a->offsets[row + (lane == 0 || row != each->rows[0])]};
}

ALWAYS_INLINE int64_t longest_row(const valued_rows *a, const row_slice *each)
{
    int64_t longest = 0;
    for (int lane = 0; lane < SLICE_ROWS; lane++)
        longest = GREATER(longest, entries_of(a, each, lane).end - entries_of(a, each, lane).begin);
    return longest;
}

ALWAYS_INLINE void put_entry(slice_step **cursor, int lane, local_index column, double value)
{
    slice_step *step = (*cursor)++;
    step->values[lane] = value;
    step->columns[lane] = column;
}

/* Pads each lane from its end to that of the longest, and returns the width. */
ALWAYS_INLINE uint32_t pad(slice_step *steps, slice_step *const *ends)
{
    if (ends[0] == ends[1] && ends[1] == ends[2] && ends[2] == ends[3])
        return (uint32_t)(ends[0] - steps);
    int longest = 0;
    for (int lane = 1; lane < SLICE_ROWS; lane++)
        longest = ends[lane] > ends[longest] ? lane : longest;
    for (int lane = 0; lane < SLICE_ROWS; lane++)
        for (slice_step *step = ends[lane]; step < ends[longest];)
            put_entry(&step, lane, step->columns[longest], 0);
    return (uint32_t)(ends[longest] - steps);
}

/* The entries that a row has in BORDER_PART include its diagonal. This takes that out, and returns
 * it raised as cpu_cycle.c explains. */
ALWAYS_INLINE double take_diagonal(slice_step *steps, slice_step **end, int lane, local_index row)
{
    double diagonal = 0;
    double border = 0;
    slice_step *kept = steps;
    for (const slice_step *step = steps; step < *end; step++)
        if (step->columns[lane] == row) {
            diagonal = step->values[lane];
        } else if (step->values[lane] != 0) {
            border += fabs(step->values[lane]);
            put_entry(&kept, lane, step->columns[lane], step->values[lane]);
        }
    if (border > 0 && 3 * border > 2 * diagonal) {
        diagonal += border / 2;
        put_entry(&kept, lane, row, -border / 2);
    }
    *end = kept;
    return diagonal;
}

/* `places` has the slice of each of the thread's rows, and then one more for any other column. An
 * entry's part is as good as random, so it is chosen without a branch. Zeros go to the border, to
 * be dropped there. */
static bool split_slice(pool *owner, const valued_rows a, item_range rows, local_index *places,
                        local_index nth, sliced_rows *made)
{
    row_slice *each = made->slices + nth;
    int64_t room = longest_row(&a, each) + 1;
    slice_step *steps[SLICE_PARTS];
    for (int part = 0; part < SLICE_PARTS; part++)
        if (!(steps[part] = make_room(owner, &made->steps[part], room)))
            return false;
    local_index count = (local_index)(rows.end - rows.begin);
    places[count] = nth;
    slice_step *ends[SLICE_PARTS][SLICE_ROWS];
    for (int lane = 0; lane < SLICE_ROWS; lane++) {
        slice_step *cursors[] = {steps[0], steps[1], steps[2]};
        item_range entries = entries_of(&a, each, lane);
        for (int64_t at = entries.begin; at < entries.end; at++) {
            local_index column = a.targets[at];
            local_index own = bits_of(a.values[at]) ? column - (local_index)rows.begin : count;
            local_index place = places[LESSER(own, count)];
            put_entry(&cursors[(place >= nth) + (place > nth)], lane, column, a.values[at]);
        }
        double diagonal =
            take_diagonal(steps[BORDER_PART], &cursors[BORDER_PART], lane, each->rows[lane]);
        ((double *)&made->diagonals[nth])[lane] = diagonal;
        ((double *)&made->inverses[nth])[lane] = diagonal > 0 ? 1 / diagonal : 0;
        for (int part = 0; part < SLICE_PARTS; part++)
            ends[part][lane] = cursors[part];
    }
    for (int part = 0; part < SLICE_PARTS; part++)
        made->steps[part].count += each->widths[part] = pad(steps[part], ends[part]);
    return true;
}

sliced_rows slice_matrix(pool *owner, const valued_rows *matrix, item_range rows)
{
    sliced_rows made = order_rows(owner, matrix, rows, true);
    if (made.count == 0)
        return made;
    int64_t count = rows.end - rows.begin;
    int64_t couplings = GREATER(matrix->offsets[rows.end] - matrix->offsets[rows.begin] - count, 0);
    make_room(owner, &made.steps[LOWER_PART], couplings / 2 / SLICE_ROWS);
    make_room(owner, &made.steps[UPPER_PART], couplings / 2 / SLICE_ROWS);
    made.diagonals = TAKE(owner, slice_vector, made.count);
    made.inverses = TAKE(owner, slice_vector, made.count);
    local_index *places = TAKE(owner, local_index, count + 1);
    bool has_room = places != NULL;
    for (local_index nth = 0; has_room && nth < made.count; nth++)
        for (int lane = 0; lane < SLICE_ROWS; lane++)
            places[made.slices[nth].rows[lane] - rows.begin] = nth;
    for (local_index nth = 0; has_room && nth < made.count; nth++)
        has_room = split_slice(owner, *matrix, rows, places, nth, &made);
    pool_drop(owner, places);
    for (list *steps = made.steps; has_room && steps < made.steps + SLICE_PARTS; steps++) {
        steps->items = pool_resize(owner, steps->items, steps->count, sizeof(slice_step));
        has_room = steps->items != NULL;
    }
    return has_room ? made : (sliced_rows){0};
}

sliced_transfer slice_transfer(pool *owner, const valued_rows *matrix, item_range rows)
{
    const valued_rows a = *matrix;
    sliced_rows order = order_rows(owner, &a, rows, false);
    int64_t total = 0;
    for (int64_t nth = 0; nth < order.count; nth++)
        total += order.slices[nth].widths[LOWER_PART] =
            (uint32_t)longest_row(&a, order.slices + nth);
    transfer_step *steps = TAKE(owner, transfer_step, total);
    sliced_transfer made = {steps ? order.count : 0, order.slices, steps};
    for (int64_t nth = 0; nth < made.count; nth++) {
        const row_slice *each = made.slices + nth;
        for (int lane = 0; lane < SLICE_ROWS; lane++) {
            item_range entries = entries_of(&a, each, lane);
            for (int64_t step = 0, at = entries.begin; step < each->widths[LOWER_PART];
                 step++, at++) {
                steps[step].values[lane] = at < entries.end ? (float)a.values[at] : 0;
                steps[step].columns[lane] = a.targets[LESSER(at, a.nonzeros - 1)];
            }
        }
        steps += each->widths[LOWER_PART];
    }
    return made;
}
