/* The cycle on the CPU: a forward Gauss-Seidel sweep before the correction, and a backward one
 * after it. With A = L + D + U, the first solves (L + D) x = b and leaves the residual -U x, so a
 * level reads its matrix only twice in a cycle.
 *
 * Each thread sweeps a block of rows. Couplings that leave the block, the border, use the values
 * from before the sweep. Where they are large, the diagonal is raised by half of them, which keeps
 * the sweep convergent (Baker, Falgout, Kolev and Yang, 2011).
 *
 * The cycle waits for memory, so an entry is one word: the upper half of the double, and the
 * column. What that rounds off goes to the diagonal. The rows then keep their sums, on which the
 * slow modes depend. */
#include "linsolve/amg/level.h"

#include <math.h>

#include "core/threads.h"

typedef uint64_t packed_entry;

static inline packed_entry pack(double value, uint32_t low)
{
    return (((uint64_t)bits_of(value) + (UINT64_C(1) << 31)) & ~(uint64_t)UINT32_MAX) | low;
}

static inline double value_of(packed_entry entry)
{
    return double_of((int64_t)(entry & ~(uint64_t)UINT32_MAX));
}

/* Two entries at a time, in the vector registers that every 64-bit processor has. */
ALWAYS_INLINE double sum_of(const packed_entry *entries, uint32_t count, const double *x)
{
    typedef packed_entry entry_pair __attribute__((vector_size(16), aligned(8)));
    typedef double double_pair __attribute__((vector_size(16)));
    double_pair sums = {0, 0};
    if (count % 2)
        sums[0] = value_of(*entries) * x[(uint32_t)*entries];
    for (const packed_entry *at = entries + count % 2; at < entries + count; at += 2)
        sums += (double_pair)(*(const entry_pair *)at & ~(uint64_t)UINT32_MAX) *
                (double_pair){x[(uint32_t)at[0]], x[(uint32_t)at[1]]};
    return sums[0] + sums[1];
}

typedef struct border_entry {
    local_index row, column;
    double value;
} border_entry;

typedef struct border_term {
    int64_t row;
    double sum;
} border_term;

typedef struct sweep_block {
    item_range rows;
    /* One array. The rows of L run up from its start, and those of U down from its end. */
    packed_entry *lower, *lower_end, *upper, *upper_end;
    list border; /* Of border_entry, by row. It includes minus what was added to the diagonal. */
    list terms;  /* Of border_term: each border row's product, between two that are in no row. */
} sweep_block;

/* The head of a row of L or U is the number of its entries, and its coupling to the adjacent row.
 * That one is kept apart, since the sweep has its x in a register. */
struct smoother {
    int count;
    sweep_block *blocks;
    packed_entry *lower_heads, *upper_heads;
    double *inverse_diagonal;
};

static void split_row(struct smoother *made, sweep_block *block, const valued_rows *a, int64_t row,
                      pool *owner)
{
    packed_entry *lower = block->lower_end;
    packed_entry *upper = block->upper;
    packed_entry adjacent[2] = {0, 0};
    double diagonal = 0;
    double border = 0;
    for (int64_t at = a->offsets[row]; at < a->offsets[row + 1]; at++) {
        int64_t column = a->targets[at];
        double value = a->values[at];
        if (column == row || value == 0) {
            diagonal += value;
        } else if (column < block->rows.begin || column >= block->rows.end) {
            border += fabs(value);
            list_append(owner, &block->border,
                        &(border_entry){(local_index)row, (local_index)column, value}, 1,
                        sizeof(border_entry));
        } else {
            packed_entry entry = pack(value, (uint32_t)column);
            diagonal += value - value_of(entry);
            *(column == row - 1   ? &adjacent[0]
              : column == row + 1 ? &adjacent[1]
              : column < row      ? lower++
                                  : --upper) = entry;
        }
    }
    if (border > 0) {
        double raise = 3 * border > 2 * diagonal ? border / 2 : 0;
        diagonal += raise;
        list_append(owner, &block->border,
                    &(border_entry){(local_index)row, (local_index)row, -raise}, 1,
                    sizeof(border_entry));
        list_append(owner, &block->terms, &(border_term){row, 0}, 1, sizeof(border_term));
    }
    made->inverse_diagonal[row] = diagonal > 0 ? 1 / diagonal : 0;
    made->lower_heads[row] = pack(value_of(adjacent[0]), (uint32_t)(lower - block->lower_end));
    made->upper_heads[row] = pack(value_of(adjacent[1]), (uint32_t)(block->upper - upper));
    block->lower_end = lower;
    block->upper = upper;
}

static void split_block(struct smoother *made, int nth, const valued_rows *a, pool *owner)
{
    sweep_block block = {.rows = {a->rows * nth / made->count, a->rows * (nth + 1) / made->count}};
    int64_t room = a->offsets[block.rows.end] - a->offsets[block.rows.begin];
    block.lower = block.lower_end = TAKE(owner, packed_entry, room);
    if (!block.lower)
        return;
    block.upper = block.upper_end = block.lower + room;
    list_append(owner, &block.terms, &(border_term){-1, 0}, 1, sizeof(border_term));
    for (int64_t row = block.rows.begin; row < block.rows.end; row++)
        split_row(made, &block, a, row, owner);
    list_append(owner, &block.terms, &(border_term){-1, 0}, 1, sizeof(border_term));
    made->blocks[nth] = block;
}

static void open_smoother(amg_level *level)
{
    pool *owner = &level->smoother_memory;
    hlg_context *context = owner->context;
    const valued_rows *a = &level->matrix;
    pool_close(owner);
    /* All ranks must get the same result from a level that each of them has whole. */
    struct smoother made = {
        .count = level->is_spread || context->ranks == 1 ? threads_for(context, a->rows) : 1};
    made.blocks = TAKE_ZEROED(owner, sweep_block, made.count);
    made.lower_heads = TAKE(owner, packed_entry, a->rows);
    made.upper_heads = TAKE(owner, packed_entry, a->rows);
    made.inverse_diagonal = TAKE(owner, double, a->rows);
    level->smoother = TAKE(owner, struct smoother, 1);
    if (!level->smoother)
        return;
    *level->smoother = made;
#pragma omp parallel for num_threads(made.count)
    for (int nth = 0; nth < made.count; nth++)
        split_block(&made, nth, a, owner);
}

static void multiply_border(const sweep_block *block, const double *x)
{
    const border_entry *entries = block->border.items;
    border_term *term = block->terms.items;
    for (int64_t i = 0; i < block->border.count; i++) {
        if (term->row != entries[i].row)
            (++term)->sum = 0;
        term->sum += entries[i].value * x[entries[i].column];
    }
}

static void sweep_forward(const struct smoother s, const sweep_block *block, const double *b,
                          double *x)
{
    const packed_entry *lower = block->lower;
    double last = 0;
    for (int64_t row = block->rows.begin; row < block->rows.end; row++) {
        packed_entry head = s.lower_heads[row];
        double rest = b[row] - sum_of(lower, (uint32_t)head, x);
        lower += (uint32_t)head;
        x[row] = last =
            rest * s.inverse_diagonal[row] - value_of(head) * s.inverse_diagonal[row] * last;
    }
}

static void find_residual(const struct smoother s, const sweep_block *block, const double *x,
                          double *residual)
{
    const packed_entry *upper = block->upper_end;
    for (int64_t row = block->rows.begin, end = block->rows.end; row < end; row++) {
        packed_entry head = s.upper_heads[row];
        upper -= (uint32_t)head;
        residual[row] =
            -sum_of(upper, (uint32_t)head, x) - value_of(head) * x[row + (row + 1 < end)];
    }
    multiply_border(block, x);
    for (const border_term *term = (border_term *)block->terms.items + 1; term->row >= 0; term++)
        residual[term->row] -= term->sum;
}

static void sweep_backward(const struct smoother s, const sweep_block *block, const double *b,
                           double *x)
{
    const packed_entry *lower = block->lower_end;
    const packed_entry *upper = block->upper;
    const border_term *term = (border_term *)block->terms.items + block->terms.count - 2;
    double last = 0;
    for (int64_t row = block->rows.end - 1, begin = block->rows.begin; row >= begin; row--) {
        packed_entry before = s.lower_heads[row];
        packed_entry after = s.upper_heads[row];
        lower -= (uint32_t)before;
        double rest =
            b[row] - value_of(before) * x[row - (row > begin)] - sum_of(lower, (uint32_t)before, x);
        if (term->row == row)
            rest -= term--->sum;
        rest -= sum_of(upper, (uint32_t)after, x);
        upper += (uint32_t)after;
        x[row] = last =
            rest * s.inverse_diagonal[row] - value_of(after) * s.inverse_diagonal[row] * last;
    }
}

static void smooth(const amg_level *level, smoothing_stage stage, int step)
{
    (void)step;
    if (failed(level->memory.context))
        return;
    const struct smoother *s = level->smoother;
#pragma omp parallel num_threads(s->count)
    {
#pragma omp for
        for (int nth = 0; nth < s->count; nth++)
            if (stage == BEFORE_CORRECTION)
                sweep_forward(*s, &s->blocks[nth], level->rhs, level->solution);
            else
                multiply_border(&s->blocks[nth], level->solution);
#pragma omp for nowait
        for (int nth = 0; nth < (stage == AFTER_CORRECTION ? s->count : 0); nth++)
            sweep_backward(*s, &s->blocks[nth], level->rhs, level->solution);
    }
}

static void subtract_block(const struct smoother s, const sweep_block *block, double weight,
                           const double *x, double *b)
{
    const packed_entry *lower = block->lower;
    const packed_entry *upper = block->upper_end;
    for (int64_t row = block->rows.begin, begin = row, end = block->rows.end; row < end; row++) {
        packed_entry before = s.lower_heads[row];
        packed_entry after = s.upper_heads[row];
        upper -= (uint32_t)after;
        double sum = value_of(before) * x[row - (row > begin)] +
                     sum_of(lower, (uint32_t)before, x) +
                     value_of(after) * x[row + (row + 1 < end)] + sum_of(upper, (uint32_t)after, x);
        lower += (uint32_t)before;
        b[row] -=
            weight * (s.inverse_diagonal[row] > 0 ? sum + x[row] / s.inverse_diagonal[row] : sum);
    }
    multiply_border(block, x);
    for (const border_term *term = (border_term *)block->terms.items + 1; term->row >= 0; term++)
        b[term->row] -= weight * term->sum;
}

static void subtract_product(const amg_level *level, double weight)
{
    if (failed(level->memory.context))
        return;
    const struct smoother *s = level->smoother;
#pragma omp parallel for num_threads(s->count)
    for (int nth = 0; nth < s->count; nth++)
        subtract_block(*s, &s->blocks[nth], weight, level->solution, level->rhs);
}

/* The entries of P and P^T, which packing does not round. They keep their offsets. */
struct transfers {
    const packed_entry *prolongator, *restrictor;
};

/* Packs the entries in the place of the values. */
static const packed_entry *pack_rows(pool *owner, valued_rows *rows)
{
    packed_entry *entries = (packed_entry *)rows->values;
#pragma omp parallel for num_threads(threads_for(owner->context, rows->nonzeros / ITEMS_PER_ARC))
    for (int64_t at = 0; at < rows->nonzeros; at++) {
        packed_entry entry = pack(rows->values[at], rows->targets[at]);
        memcpy(entries + at, &entry, sizeof entry);
    }
    pool_drop(owner, rows->targets);
    rows->targets = NULL;
    rows->values = NULL;
    return entries;
}

static void finish_level(amg_level *level)
{
    level->transfers = TAKE(&level->memory, struct transfers, 1);
    if (level->transfers)
        *level->transfers = (struct transfers){pack_rows(&level->memory, &level->prolongator),
                                               pack_rows(&level->memory, &level->restrictor)};
    if (!level->is_finest) /* The finest level is the caller's, and may be refreshed. */
        rows_drop(&level->memory, &level->matrix);
}

/* y = A x, or y += A x */
ALWAYS_INLINE void transfer(const valued_rows *rows, const packed_entry *entries, const double *x,
                            double *y, bool add)
{
    item_range own = thread_share(rows->rows);
    const int64_t *offsets = rows->offsets;
    for (int64_t row = own.begin; row < own.end; row++) {
        double sum = sum_of(entries + offsets[row], (uint32_t)(offsets[row + 1] - offsets[row]), x);
        y[row] = add ? y[row] + sum : sum;
    }
}

static void restrict_residual(const amg_level *level, double *coarse_rhs)
{
    if (failed(level->memory.context))
        return;
    const struct smoother *s = level->smoother;
#pragma omp parallel num_threads(s->count)
    {
#pragma omp for
        for (int nth = 0; nth < s->count; nth++)
            find_residual(*s, &s->blocks[nth], level->solution, level->spare);
        transfer(&level->restrictor, level->transfers->restrictor, level->spare, coarse_rhs, false);
    }
}

static void prolongate(const amg_level *level, const double *coarse_solution)
{
    if (failed(level->memory.context))
        return;
#pragma omp parallel num_threads(level->smoother->count)
    transfer(&level->prolongator, level->transfers->prolongator, coarse_solution, level->solution,
             true);
}

const amg_kernels CPU_AMG_KERNELS = {
    .smoothing_steps = 1,
    .open_smoother = open_smoother,
    .finish_level = finish_level,
    .smooth = smooth,
    .restrict_residual = restrict_residual,
    .prolongate = prolongate,
    .subtract_product = subtract_product,
};
