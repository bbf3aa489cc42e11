/* Choosing which columns of an edge list hold the source, the target and the weight. */
#ifndef HLG_IO_GRAPH_EDGE_COLUMNS_H
#define HLG_IO_GRAPH_EDGE_COLUMNS_H

#include "io/text/table.h"

enum {
    COLUMN_SOURCE,
    COLUMN_TARGET,
    COLUMN_WEIGHT,
    COLUMN_TYPE, /* Gephi's column, which holds "Undirected" for an edge that goes both ways. */
    /* pgRouting's costs of going each way. A negative one means that there is no such edge. */
    COLUMN_FORWARD,
    COLUMN_BACKWARD,
    COLUMN_ROLES
};

/* Fills columns[COLUMN_ROLES] from `wanted`, the --columns option, or else from the header's names
 * or the columns' order. A role that no column has gets NO_COLUMN. Warns of columns that go unused.
 * `unweighted` does not change the choice of source and target. */
hlg_status choose_edge_columns(const text_file *file, const table_layout *layout,
                               const char *wanted, bool unweighted, int64_t *columns);

/* Sets ends[2] to the columns that choose_edge_columns() would take as source and target, without a
 * message. Where that would refuse the file, they are only a guess. */
void find_end_columns(const table_layout *layout, const char *wanted, int64_t *ends);

#endif
