/* The pattern on the CPU, by count, scan and fill: first of each row's incidences, then of its
 * columns. To find a row's distinct columns, a thread marks them in a dense array of its own. */
#include "sparse/kernels.h"

#include <stdlib.h>

#include "core/context.h"
#include "core/device.h"
#include "core/sort.h"

enum { ROWS_PER_TASK = 1024, INSERTION_LIMIT = 96 };

/* Advances each row's cursor once for each of its incidences. Unless `entries` is NULL, also stores
 * the incidence at the cursor. */
static void spread_incidence(const cell_list *lists, int count, int64_t *cursors,
                             incidence_entry *entries)
{
    for (int l = 0; l < count; l++) {
        const cell_list cells = lists[l];
        int per_cell = cells.are_entries ? 1 : cells.width;
        for (int64_t cell = 0; cell < cells.count; cell++)
            for (int node = 0; node < per_cell; node++) {
                int64_t at = cursors[cells.nodes[cell * cells.width + node]]++;
                if (entries)
                    entries[at] = incidence_entry_of(l, cell, node);
            }
    }
}

static void sort_columns(local_index *columns, int64_t count)
{
    if (count > INSERTION_LIMIT) {
        qsort(columns, (size_t)count, sizeof *columns, compare_local_indices);
        return;
    }
    for (int64_t i = 1; i < count; i++) {
        local_index column = columns[i];
        int64_t at = i;
        for (; at > 0 && columns[at - 1] > column; at--)
            columns[at] = columns[at - 1];
        columns[at] = column;
    }
}

/* Returns the number of distinct columns in a row, and lists them unless `distinct` is NULL. A
 * column's mark is 1 plus the last row in which it was found, so marks never need clearing. */
ALWAYS_INLINE int64_t mark_columns(const cell_list *lists, const incidence_lists *incidence,
                                   int64_t row, local_index *marks, local_index *distinct)
{
    local_index mark = (local_index)row + 1;
    int64_t count = 0;
    for (int64_t t = incidence->starts[row]; t < incidence->starts[row + 1]; t++) {
        incident_columns incident = columns_of(lists, incidence->entries[t]);
        for (int j = 0; j < incident.count; j++) {
            local_index column = incident.columns[j];
            if (distinct && marks[column] != mark)
                distinct[count] = column;
            count += marks[column] != mark;
            marks[column] = mark;
        }
    }
    return count;
}

static void fill_row(const cell_list *lists, const incidence_lists *incidence,
                     const sparse_rows *pattern, int64_t row, local_index *marks,
                     local_index *places)
{
    local_index *columns = pattern->targets + pattern->offsets[row];
    int64_t count = mark_columns(lists, incidence, row, marks, columns);
    sort_columns(columns, count);
    for (int64_t place = 0; place < count; place++)
        places[columns[place]] = (local_index)place;
    for (int64_t t = incidence->starts[row]; t < incidence->starts[row + 1]; t++) {
        incident_columns incident = columns_of(lists, incidence->entries[t]);
        for (int j = 0; incident.places && j < incident.count; j++)
            incident.places[j] = places[incident.columns[j]];
    }
}

/* Stores each row's length in its offset or, once the targets are allocated, fills the rows. */
static void visit_rows(hlg_context *context, const cell_list *lists,
                       const incidence_lists *incidence, const sparse_rows *pattern)
{
    if (failed(context))
        return;
#pragma omp parallel num_threads(threads_for(context, incidence->starts[pattern->all_rows]))
    {
        pool scratch = pool_open(context);
        local_index *marks = TAKE_ZEROED(&scratch, local_index, 2 * pattern->columns);
#pragma omp for schedule(dynamic, ROWS_PER_TASK)
        for (int64_t row = 0; row < pattern->all_rows; row++) {
            if (marks && pattern->targets)
                fill_row(lists, incidence, pattern, row, marks, marks + pattern->columns);
            else if (marks)
                pattern->offsets[row] = mark_columns(lists, incidence, row, marks, NULL);
        }
        pool_close(&scratch);
    }
}

void cpu_build_pattern(pool *owner, const cell_list *lists, int count, sparse_rows *pattern,
                       incidence_lists *incidence)
{
    hlg_context *context = owner->context;
    int64_t rows = pattern->all_rows;
    pattern->offsets = TAKE_ZEROED(owner, int64_t, rows + 1);
    incidence->starts = TAKE_ZEROED(owner, int64_t, rows + 2);
    if (!incidence->starts)
        return;
    int64_t *cursors = incidence->starts + 1; /* Each ends as the start of the next row. */
    spread_incidence(lists, count, cursors, NULL);
    cpu_device.scan(context, cursors, rows + 1);
    incidence->entries = TAKE(owner, incidence_entry, cursors[rows]);
    if (!incidence->entries)
        return;
    spread_incidence(lists, count, cursors, incidence->entries);

    visit_rows(context, lists, incidence, pattern);
    cpu_device.scan(context, pattern->offsets, rows + 1);
    pattern->nonzeros = pattern->offsets[pattern->rows];
    pattern->all_nonzeros = pattern->offsets[rows];
    pattern->targets = TAKE(owner, local_index, pattern->all_nonzeros);
    visit_rows(context, lists, incidence, pattern);
}
