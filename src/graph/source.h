/* An edge source: a file, a generator or anything else that can give its edges twice.
 * The builder counts them first, so that it can place each one straight into its final row. */
#ifndef HLG_GRAPH_SOURCE_H
#define HLG_GRAPH_SOURCE_H

#include "comm/record_exchange.h"
#include "graph/build_math.h"
#include "layout/grid_shape.h"
#include "layout/ranges.h"

typedef enum edge_sense {
    EDGES_DIRECTED,
    EDGES_UNDIRECTED,   /* Each is given once, either way round. */
    EDGES_MIRRORED,     /* Undirected, and each is given both ways round. */
    EDGES_LISTED_TWICE, /* Undirected, and each should be given both ways round, but may not be. */
} edge_sense;

typedef struct edge_sink edge_sink;

typedef struct edge_source edge_source;

/* Edges that a pass computes on the device. The items from `begin` to before `end` are this rank's,
 * and each fills `edges_per_item` places of a batch. */
typedef struct drawn_edges {
    int64_t begin, end, edges_per_item;
    /* Optional, and local. Called once, to put what draw() needs on the device. */
    void (*prepare)(edge_source *source);
    /* Fills the device's batch from its start. */
    void (*draw)(const edge_source *source, pass_range items, edge *batch);
} drawn_edges;

/* The CSR rows of a file, which the builder reads straight into place if they are canonical. */
typedef struct stored_rows {
    const int64_t *offsets; /* Host: of the rows that edge_source.row_starts gives this rank. */
    bool wide_columns;
    weight_kind weights;
    /* Reads `count` arcs, from the file's arc `first` on, in those types and unchecked. */
    void (*read)(const edge_source *source, int64_t first, int64_t count, void *columns,
                 void *weights);
} stored_rows;

struct edge_source {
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
    /* Optional: the names of the ids. The graph shares it, and whoever set it releases it. */
    struct name_dictionary *names;
    double name_bytes; /* For the memory plan, until `names` is set: at most how long all are. */
    /* Optional, [ranks + 1]: the rows whose edges each rank will give, which saves sending them. */
    const int64_t *row_starts;
    part_list parts;    /* Optional: a partition of the vertices in this order. */
    grid_shape lattice; /* Optional: the grid whose places the ids are. */

    /* A source has either `replay` or `drawn.draw`. The ranks may share the edges out in any way.
     * replay() passes this rank's share to emit_edge(). It must call no collective, because a
     * shuffle is open. */
    void (*replay)(const edge_source *source, edge_sink *sink);
    drawn_edges drawn;
    void *state;
    const hlg_graph *model; /* Optional: a graph whose graph_rows() the source reads. */
    stored_rows stored;     /* Optional. */
    /* Optional, for EDGES_MIRRORED. Records the failure that the edges are not mirrored. */
    void (*refuse_unmirrored)(const edge_source *source);
};

/* How to turn a source into a graph. */
typedef struct build_choices {
    bool undirected, unweighted, reverse;
    bool planned;               /* This graph is the input of the current memory plan. */
    partition_method partition; /* Block, hash or stored. */
} build_choices;

/* `from` and `to` are vertex numbers of the source; the weight is finite and not negative. */
void emit_edge(edge_sink *sink, int64_t from, int64_t to, double weight);

/* Sets drawn.begin and drawn.end to this rank's even share of `items`. */
void share_drawn_items(edge_source *source, int64_t items, int64_t edges_per_item);

/* For a progress line: `done` of this rank's `total` edges have been emitted. */
void report_replay(const edge_sink *sink, int64_t done, int64_t total);

/* Fails, with HLG_NO_MEMORY, if the ranks cannot index so many vertices. */
hlg_status check_vertex_count(hlg_context *context, const char *input, int64_t vertices);

/* Reports to the memory plan the size of the graph that the source will make. */
void graph_report_size(const edge_source *source, const build_choices *choices);

/* Collective. *graph is NULL after a failure. */
hlg_status graph_build(edge_source *source, const build_choices *choices, hlg_graph **graph);

#endif
