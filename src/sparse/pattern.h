/* A matrix's pattern of nonzeros, and which cells contribute to each of its rows. Both back ends
 * compile this. */
#ifndef HLG_SPARSE_PATTERN_H
#define HLG_SPARSE_PATTERN_H

#include "layout/cell_list.h"

/* One rank's rows in CSR form. Columns are local indices and rise within a row, so ghosts
 * come last. Where cells reach into other ranks' rows, a row for each ghost follows the owned
 * ones. `rows` and `nonzeros` count the owned rows only; `all_rows` and `all_nonzeros`
 * include the ghost rows. */
typedef struct sparse_rows {
    int64_t rows, columns, nonzeros;
    int64_t all_rows, all_nonzeros;
    int64_t *offsets;     /* [all_rows + 1] */
    local_index *targets; /* [all_nonzeros] */
} sparse_rows;

typedef struct triplet {
    int64_t row, column;
    double value;
} triplet;

/* An incidence says that a cell contributes to a row. It packs the cell's list, the cell, and the
 * row's node within the cell into one word, which sorts in that order. */
typedef int64_t incidence_entry;

HOST_DEVICE incidence_entry incidence_entry_of(int64_t list_index, int64_t cell, int node)
{
    return list_index << 48 | cell << 5 | node;
}

HOST_DEVICE int incident_list(incidence_entry at)
{
    return (int)(at >> 48);
}

HOST_DEVICE int64_t incident_cell(incidence_entry at)
{
    return (at & ((INT64_C(1) << 48) - 1)) >> 5;
}

HOST_DEVICE int incident_node(incidence_entry at)
{
    return (int)(at & 31);
}

enum { MOST_CELL_LISTS = 1 << 15 };

/* Each row's incidences, in increasing order. Summing in that order gives the same
 * bits every time. */
typedef struct incidence_lists {
    int64_t *starts; /* [all_rows + 1] */
    incidence_entry *entries;
} incidence_lists;

/* The columns that an incidence adds to its row, and the part of cell_list.places that records
 * where in the row they lie. */
typedef struct incident_columns {
    const local_index *columns;
    local_index *places;
    int count;
} incident_columns;

HOST_DEVICE incident_columns columns_of(const cell_list *lists, incidence_entry at)
{
    const cell_list *cells = &lists[incident_list(at)];
    int64_t first = incident_cell(at) * cells->width;
    int64_t first_place =
        cells->are_entries ? incident_cell(at) : (first + incident_node(at)) * cells->width;
    incident_columns found = {cells->nodes + first + cells->are_entries,
                              cells->places ? cells->places + first_place : NULL,
                              cells->are_entries ? 1 : cells->width};
    return found;
}

/* Where the entry is among the nonzeros, or else where it would be. */
HOST_DEVICE int64_t position_in(const sparse_rows *pattern, int64_t row, local_index column)
{
    int64_t begin = pattern->offsets[row];
    return begin +
           indices_below(pattern->targets + begin, pattern->offsets[row + 1] - begin, column);
}

HOST_DEVICE bool has_ghost_columns(const sparse_rows *pattern, int64_t row)
{
    int64_t end = pattern->offsets[row + 1];
    return end > pattern->offsets[row] && pattern->targets[end - 1] >= pattern->rows;
}

#endif
