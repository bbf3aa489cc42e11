/* The passes that turn edges into CSR rows, and those that check rows which were stored. */
#ifndef HLG_GRAPH_BUILD_MATH_H
#define HLG_GRAPH_BUILD_MATH_H

#include "graph/csr.h"
#include "layout/columns.h"
#include "layout/ranges.h"

/* Its ends are vertex numbers of the source, and its weight is finite and not negative. */
typedef struct edge {
    int64_t from, to;
    double weight;
} edge;

/* As `from`, marks a place in a batch that holds no edge. */
enum { NO_EDGE = -1 };

/* A record of the shuffle. While the degrees are counted, only the row is sent. */
typedef struct arc_record {
    global_index row, column;
    double weight;
} arc_record;

/* A batch of edges, each of which makes one record, or two if `mirror` is set. */
typedef struct edge_job {
    const edge *edges;
    void *records;
    int64_t vertices;
    bool mirror, reverse, unweighted, hashed;
} edge_job;

enum { LOOPS_COUNTED = FIRST_FREE_SUM, SIGNED_HASHES };

/* An arc and its reverse have the same hash with opposite signs. So the sum over all arcs is 0 if
 * every arc has a reverse of the same weight. */
PASS int64_t signed_hash(uint64_t from, uint64_t to, double weight)
{
    const uint64_t odd = UINT64_C(0xd1342543de82ef95);
    uint64_t hash =
        mix(LESSER(from, to) * GOLDEN_STEP + GREATER(from, to) + (uint64_t)bits_of(weight) * odd);
    return (int64_t)(from < to ? hash : -hash);
}

/* Returns an edge as an arc between global indices. A loop gives no arc. */
PASS arc_record arc_of_edge(const edge_job *job, edge given)
{
    arc_record arc = {NO_GLOBAL_INDEX, NO_GLOBAL_INDEX, 0};
    if (given.from == NO_EDGE || given.from == given.to)
        return arc;
    arc.row = job->reverse ? given.to : given.from;
    arc.column = job->reverse ? given.from : given.to;
    arc.weight = job->unweighted ? 1 : given.weight + 0.0; /* The sum turns -0 into 0. */
    if (job->hashed) {
        arc.row = hashed_position(arc.row, job->vertices);
        arc.column = hashed_position(arc.column, job->vertices);
    }
    return arc;
}

PASS void list_arc_rows(const edge_job *job, pass_item *item)
{
    edge given = job->edges[item->index];
    arc_record arc = arc_of_edge(job, given);
    global_index *rows = (global_index *)job->records + (item->index << job->mirror);
    rows[job->mirror] = arc.column;
    rows[0] = arc.row;
    if (arc.row == NO_GLOBAL_INDEX) {
        tally_add(item, LOOPS_COUNTED, given.from != NO_EDGE);
        return;
    }
    tally_weight(item, arc.weight);
    if (!job->mirror)
        tally_add(item, SIGNED_HASHES,
                  signed_hash((uint64_t)arc.row, (uint64_t)arc.column, arc.weight));
}

PASS void list_arcs(const edge_job *job, pass_item *item)
{
    arc_record arc = arc_of_edge(job, job->edges[item->index]);
    arc_record reverse = {arc.column, arc.row, arc.weight};
    arc_record *records = (arc_record *)job->records + (item->index << job->mirror);
    records[0] = arc;
    if (job->mirror)
        records[1] = reverse;
}

/* Records that have arrived at the owner of their rows. */
typedef struct arrival_job {
    const void *records;
    int64_t count;
    global_index first;
    int64_t *cursors; /* [rows] each row's degree so far, or the place of its next arc. */
    int64_t arcs;
    index_array columns;
    weight_array weights;
} arrival_job;

/* A row's cursor is prefetched this many arcs ahead, and the place that it points to half as
 * many. */
enum { PREFETCH_DISTANCE = 32 };

PASS void count_arc(const arrival_job *job, pass_item *item)
{
    const global_index *row = (const global_index *)job->records + item->index;
    if (item->index + PREFETCH_DISTANCE < job->count && row[PREFETCH_DISTANCE] != NO_GLOBAL_INDEX)
        PREFETCH(&job->cursors[row[PREFETCH_DISTANCE] - job->first]);
    if (*row != NO_GLOBAL_INDEX)
        pass_increment(item, &job->cursors[*row - job->first]);
}

PASS void prefetch_places(const arrival_job *job, const arc_record *arc)
{
#ifndef __cplusplus
    if (arc[PREFETCH_DISTANCE].row != NO_GLOBAL_INDEX)
        PREFETCH(&job->cursors[arc[PREFETCH_DISTANCE].row - job->first]);
    if (arc[PREFETCH_DISTANCE / 2].row == NO_GLOBAL_INDEX || !job->columns.narrow)
        return;
    int64_t soon = job->cursors[arc[PREFETCH_DISTANCE / 2].row - job->first];
    PREFETCH(&job->columns.narrow[soon]);
    if (job->weights.values)
        PREFETCH((char *)job->weights.values + (size_t)soon * weight_bytes(job->weights.kind));
#endif
    (void)job, (void)arc;
}

PASS void place_arc(const arrival_job *job, pass_item *item)
{
    const arc_record *arc = (const arc_record *)job->records + item->index;
    if (item->index + PREFETCH_DISTANCE < job->count)
        prefetch_places(job, arc);
    if (arc->row == NO_GLOBAL_INDEX)
        return;
    int64_t at = pass_increment(item, &job->cursors[arc->row - job->first]);
    if (at >= job->arcs) /* The input has changed since it was counted. */
        return;
    set_index(job->columns, at, arc->column);
    set_weight(job->weights, at, arc->weight);
}

/* Rows that are read from a file, and a piece of them as the file has it. */
typedef struct stored_job {
    int64_t *offsets, rows;
    index_array columns;
    weight_array weights;
    global_index first;
    int64_t vertices, first_arc; /* `first_arc` is the file's number for this rank's first arc. */
    int64_t begin;               /* The piece's first arc. */
    index_array read_columns;
    weight_array read_weights;
} stored_job;

PASS void rebase_offset(const stored_job *job, pass_item *item)
{
    job->offsets[item->index] -= job->first_arc;
}

/* A column that is out of range is stored as the number of vertices. */
PASS void store_column(const stored_job *job, pass_item *item)
{
    uint64_t column = (uint64_t)index_at(job->read_columns, item->index);
    set_index(job->columns, job->begin + item->index,
              (global_index)LESSER(column, (uint64_t)job->vertices));
}

PASS void profile_read_weight(const stored_job *job, pass_item *item)
{
    tally_weight(item, weight_at(job->read_weights, item->index) + 0.0);
}

PASS void store_weight(const stored_job *job, pass_item *item)
{
    set_weight(job->weights, job->begin + item->index,
               weight_at(job->read_weights, item->index) + 0.0);
}

enum { IRREGULAR_ARCS = FIRST_FREE_SUM };

/* In canonical form, each row's columns rise and are in range, and none is the row itself. */
PASS void check_stored_arc(const stored_job *job, pass_item *item)
{
    int64_t arc = item->index;
    global_index row = job->first + item->row;
    global_index column = index_at(job->columns, arc);
    global_index previous = arc > job->offsets[item->row] ? index_at(job->columns, arc - 1) : -1;
    tally_add(item, IRREGULAR_ARCS,
              (column <= previous) | (column >= job->vertices) | (column == row));
    tally_add(item, SIGNED_HASHES,
              signed_hash((uint64_t)row, (uint64_t)column, weight_at(job->weights, arc)));
}

#define BUILD_PASSES(X, T)                                                                         \
    X(T, list_arc_rows, edge_job, PASS_TALLIES)                                                    \
    X(T, list_arcs, edge_job, 0)                                                                   \
    X(T, count_arc, arrival_job, 0)                                                                \
    X(T, place_arc, arrival_job, 0)                                                                \
    X(T, rebase_offset, stored_job, 0)                                                             \
    X(T, store_column, stored_job, 0)                                                              \
    X(T, profile_read_weight, stored_job, PASS_TALLIES)                                            \
    X(T, store_weight, stored_job, 0)                                                              \
    X(T, check_stored_arc, stored_job, PASS_OVER_ROWS | PASS_TALLIES)
DECLARE_PASSES(build_passes, BUILD_PASSES)

#endif
