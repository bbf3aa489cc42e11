/* An edge source: a file, a generator or anything else that can give its edges twice.
 * The builder counts them first, so that it can place each one straight into its final row. */
#ifndef HLG_GRAPH_SOURCE_H
#define HLG_GRAPH_SOURCE_H

#include "comm/record_exchange.h"
#include "graph/csr.h"
#include "layout/grid_shape.h"
#include "layout/ranges.h"

typedef enum edge_sense {
    EDGES_DIRECTED,
    EDGES_UNDIRECTED,   /* Each is given once, either way round. */
    EDGES_MIRRORED,     /* Undirected, and each is given both ways round. */
    EDGES_LISTED_TWICE, /* Undirected, and each should be given both ways round, but may not be. */
} edge_sense;

typedef struct edge_sink edge_sink;

typedef struct edge_source {
    pool memory; /* Closed by the builder as soon as it has the edges. */
    int64_t vertices;
    edge_sense sense;
    /* For the memory plan: about how many edges all ranks will give, and the bytes of a weight. */
    double edges;
    size_t weight_bytes;
    bool spooled;           /* The edges are held in memory. */
    int64_t declared_edges; /* Optional: the number of distinct edges that a file declares. */

    /* If `ids` is NULL, vertex i has the id first_id + i. Otherwise rank r holds the ids of the
     * vertices from id_starts[r] to before id_starts[r + 1]. */
    int64_t first_id;
    const int64_t *ids, *id_starts;
    /* Optional, [ranks + 1]: the rows whose edges each rank will give, which saves sending them. */
    const int64_t *row_starts;
    part_list parts;    /* Optional: a partition of the vertices in this order. */
    grid_shape lattice; /* Optional: the grid whose places the ids are. */

    /* Passes this rank's share of the edges to emit_edge(). The ranks may share the edges out in
     * any way. It must call no collective, because a record exchange is open. */
    void (*replay)(const struct edge_source *source, edge_sink *sink);
    void *state;
} edge_source;

/* How to turn a source into a graph. */
typedef struct build_choices {
    bool undirected, unweighted, reverse;
    bool planned;               /* This graph is the input of the current memory plan. */
    partition_method partition; /* Block, hash or stored. */
} build_choices;

/* `from` and `to` are vertex numbers of the source; the weight is finite and not negative. */
void emit_edge(edge_sink *sink, int64_t from, int64_t to, double weight);

/* For a progress line: `done` of this rank's `total` edges have been emitted. */
void report_replay(const edge_sink *sink, int64_t done, int64_t total);

/* Fails, with HLG_NO_MEMORY, if the ranks cannot index so many vertices. */
hlg_status check_vertex_count(hlg_context *context, const char *input, int64_t vertices);

/* Reports to the memory plan the size of the graph that the source will make. */
void graph_report_size(const edge_source *source, const build_choices *choices);

/* Collective. *graph is NULL after a failure. */
hlg_status graph_build(edge_source *source, const build_choices *choices, hlg_graph **graph);

#endif
