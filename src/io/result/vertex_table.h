/* Results with a row for each vertex, written in id order whatever the partition. */
#ifndef HLG_IO_RESULT_VERTEX_TABLE_H
#define HLG_IO_RESULT_VERTEX_TABLE_H

#include "graph/graph.h"

typedef enum column_kind {
    COLUMN_INTEGER,
    COLUMN_REAL,
    COLUMN_VERTEX, /* Ids, for which a named graph has names. */
    /* Likewise, but left empty in CSV where the last real column before it is infinite. */
    COLUMN_VERTEX_IF_FINITE,
} column_kind;

typedef struct vertex_column {
    const char *name;
    column_kind kind;
    const void *words; /* Host: [owned vertices] of int64_t or double. */
} vertex_column;

enum { MOST_VERTEX_COLUMNS = 4 };

/* Collective. Writes each rank's rows, in rank order, to a .csv or to /result of an .h5. */
hlg_status write_result_table(const hlg_graph *graph, const char *path, int64_t rows,
                              const vertex_column *columns, int count);

/* Collective. Like write_result_table(), but sorts the rows of all ranks by ids[rows], which become
 * the first column, "vertex". */
hlg_status write_table_by_id(hlg_context *context, const char *path, const int64_t *ids,
                             int64_t rows, const vertex_column *columns, int count);
/* Collective. Like write_table_by_id(), with a row for each vertex that the rank owns. */
hlg_status write_vertex_table(const hlg_graph *graph, const char *path,
                              const vertex_column *columns, int count);

#endif
