/* Short tables that every rank reads whole: agents, goals, events, updates and vertex weights. */
#ifndef HLG_IO_GRAPH_RECORDS_H
#define HLG_IO_GRAPH_RECORDS_H

#include "graph/graph.h"
#include "graph/terrain.h"
#include "graph/vertex_weights.h"
#include "io/text/column_names.h"
#include "io/text/labels.h"

/* What a header may call the vertex at which an agent starts or a goal lies. */
#define POSITION_NAMES VERTEX_NAMES "id goal" SOURCE_NAMES

enum { MOST_RECORD_COLUMNS = 4 };

typedef enum record_kind {
    RECORD_INTEGER,
    RECORD_COST,   /* A number that is not negative, or inf. */
    RECORD_VERTEX, /* An id or, in a named graph, a name, for which the record gets the id. */
} record_kind;

typedef struct record_column {
    const char *what;
    const char *names; /* What a header may call it. */
    record_kind kind;
} record_column;

/* The columns that a table must have. */
typedef struct record_form {
    const char *line; /* For messages, such as "TICK X Y COST". */
    int count;
    record_column columns[MOST_RECORD_COLUMNS];
} record_form;

typedef struct record {
    int64_t words[MOST_RECORD_COLUMNS]; /* A cost is held as its bits. */
    int64_t line;
} record;

extern const record_form EDGE_UPDATE_FORM;

/* Collective. Fills a list of record. Under a header the columns may come in any order. `names`
 * is the dictionary of the graph, or NULL. */
hlg_status read_records(pool *owner, const name_dictionary *names, const char *path,
                        const record_form *form, list *records);

/* Where the labels of a table's optional column `group` go. */
typedef struct record_groups {
    label_table *labels;
    bool has_name; /* Set if a header names the column. Otherwise it is the last, if it is there. */
} record_groups;

/* Collective. Works as read_records() does, but says nothing about a table without rows. The word
 * after the form's columns gets the number of each row's group, or 0. */
hlg_status read_grouped_records(pool *owner, const name_dictionary *names, const char *path,
                                const record_form *form, record_groups *groups, list *records);
/* Collective. Sets *cells to whether a table's rows are positions X Y, by its header or else by its
 * first row. A pipe, which cannot be read twice, is left alone. */
hlg_status table_lists_cells(hlg_context *context, const char *path, bool *cells);

/* Collective. Reads the table of lines VERTEX WEIGHT that is the listing's origin, and lists this
 * rank's share of them. */
hlg_status read_vertex_weight_table(weight_listing *listing, const name_dictionary *names);

/* Collective. Replaces the vertex id in words[column] of each record by its global index. */
hlg_status locate_recorded_vertices(hlg_graph *graph, const char *path, const list *records,
                                    int column);

/* Replaces the x in words[column] of each record by the id of the cell (x, y), where y is the next
 * word. */
hlg_status locate_recorded_cells(const terrain *land, const char *path, const list *records,
                                 int column);
/* The end of the run of records, from `first` on, that have the same first word. */
int64_t end_of_batch(const list *records, int64_t first);

#endif
