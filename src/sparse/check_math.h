/* The passes that examine a matrix; see checks.h. */
#ifndef HLG_SPARSE_CHECK_MATH_H
#define HLG_SPARSE_CHECK_MATH_H

#include <math.h>

#include "core/random.h"
#include "layout/columns.h"
#include "sparse/valued_rows.h"

/* The most by which two sums of the same terms in different orders may differ, relative to the
 * diagonal or to the entry, whichever is larger. */
#define SYMMETRY_TOLERANCE 1e-12

enum { ROWS_BALANCED, ROWS_COUPLED, ROWS_DOMINANCE, DOMINANCE_BITS = 30 };

/* An entry of the transpose, on its way to the owner of its row. */
typedef struct mirror_entry {
    global_index row, column;
    double value;
} mirror_entry;

typedef struct matrix_check {
    valued_rows matrix; /* Its rows are sorted. */
    column_map map;
    mirror_entry *mirrored;
    int64_t first_entry;
    const double *load, *inverse_diagonal;
    double *own_value; /* If set, the pass only looks up the entry that `mirrored` stands for. */
} matrix_check;

PASS void survey_row(const matrix_check *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    double sum = 0;
    double magnitude = 0;
    for (int64_t at = a->offsets[item->index]; at < a->offsets[item->index + 1]; at++) {
        sum += a->values[at];
        magnitude += fabs(a->values[at]);
    }
    bool is_coupled = fabs(sum) < magnitude && magnitude < INFINITY;
    tally_add(item, ROWS_BALANCED, 20 * fabs(sum) < magnitude);
    tally_add(item, ROWS_COUPLED, is_coupled);
    tally_add(item, ROWS_DOMINANCE,
              is_coupled ? (int64_t)(fabs(sum) / magnitude * (1 << DOMINANCE_BITS)) : 0);
}

/* The tallies are the keys of the greatest load over the root of the diagonal, and of the greatest
 * negated one. */
PASS void survey_load(const matrix_check *job, pass_item *item)
{
    const valued_rows *a = &job->matrix;
    int64_t row = item->index;
    int64_t at = a->offsets[row];
    while (at < a->offsets[row + 1] && (a->values[at] == 0 || a->targets[at] == row))
        at++;
    if (at == a->offsets[row + 1])
        return;
    double load = job->load[row] * sqrt(job->inverse_diagonal[row]);
    tally_min(item, 0, extreme_key(load));
    tally_min(item, 1, extreme_key(-load));
}

/* The tally is 0 if each entry has the same bits as its mirror image. Otherwise it is as good as
 * random. */
PASS void hash_mirrored(const matrix_check *job, pass_item *item)
{
    uint64_t row = (uint64_t)(job->map.first + item->row);
    uint64_t column = (uint64_t)global_column(&job->map, job->matrix.targets[item->index]);
    uint64_t value = (uint64_t)bits_of(job->matrix.values[item->index]);
    uint64_t hash = draw(draw(LESSER(row, column), GREATER(row, column)), value);
    tally_add(item, 0, (int64_t)(hash * (uint64_t)((row > column) - (row < column))));
}

PASS double stored_value(const valued_rows *a, int64_t row, local_index column)
{
    int64_t begin = a->offsets[row];
    int64_t at = begin + indices_below(a->targets + begin, a->offsets[row + 1] - begin, column);
    return at < a->offsets[row + 1] && a->targets[at] == column ? a->values[at] : 0;
}

PASS void mirror_stored_entry(const matrix_check *job, pass_item *item)
{
    mirror_entry made = {global_column(&job->map, job->matrix.targets[item->index]),
                         job->map.first + item->row, job->matrix.values[item->index]};
    job->mirrored[item->index - job->first_entry] = made;
}

PASS void compare_with_mirror(const matrix_check *job, pass_item *item)
{
    const column_map *map = &job->map;
    mirror_entry given = job->mirrored[item->index];
    int64_t row = given.row - map->first;
    local_index column = local_column(map, given.column);
    bool is_known = column < job->matrix.columns && global_column(map, column) == given.column;
    double own = is_known ? stored_value(&job->matrix, row, column) : 0;
    if (job->own_value)
        *job->own_value = own;
    else if (own != given.value &&
             !(fabs(own - given.value) <=
               SYMMETRY_TOLERANCE *
                   fmax(fabs(own), fabs(stored_value(&job->matrix, row, (local_index)row)))))
        tally_min(item, 0, item->index);
}

#define MATRIX_CHECK_PASSES(X, T)                                                                  \
    X(T, survey_row, matrix_check, PASS_TALLIES)                                                   \
    X(T, survey_load, matrix_check, PASS_TALLIES)                                                  \
    X(T, hash_mirrored, matrix_check, PASS_OVER_ROWS | PASS_TALLIES)                               \
    X(T, mirror_stored_entry, matrix_check, PASS_OVER_ROWS)                                        \
    X(T, compare_with_mirror, matrix_check, PASS_TALLIES)
DECLARE_PASSES(matrix_check_passes, MATRIX_CHECK_PASSES)

#endif
