/* The graph as the search needs it: every edge stored once, at the end that comes first in a
 * degeneracy order. A clique then belongs to its first vertex, its root, and lies within the root's
 * row, which is short however large the graph and its hubs are. */
#ifndef HLG_CLIQUE_ORIENTATION_H
#define HLG_CLIQUE_ORIENTATION_H

#include "clique/orient_math.h"
#include "graph/graph.h"

typedef struct orientation {
    const hlg_graph *graph;
    clique_mode mode;
    /* A GPU that has no room for the graph beside its orientation holds only the latter. The
     * host then makes it, and keeps what is in `made`. */
    bool on_host;
    orient_job made;
    /* If it has no room even for that, each batch fetches its rows from the host's. */
    bool is_spilled;

    const int64_t *offsets;   /* Device: [rows + 1] */
    const global_index *rows; /* Device: each owned vertex's later neighbours, increasing. */
    const int64_t *ids;       /* Device: [rows], or NULL if they count up. */
    int64_t edges;            /* In `rows`. */
    const root_shape *roots;  /* Host: [rows] the owned vertices, in degeneracy order. */
    int64_t longest_row;      /* Over all ranks. */
} orientation;

/* Collective. Builds the orientation. The order of the vertices does not depend on the number of
 * ranks or on the partition. */
hlg_status orient_graph(hlg_graph *graph, clique_mode mode, pool *owner, orientation *result);

/* Sets the device's vertices[starts[count]] to those of the tasks of roots[count]. Both are host
 * arrays. Waits for the device. */
void list_root_vertices(const orientation *oriented, const local_index *roots,
                        const int64_t *starts, int64_t count, global_index *vertices);

/* Collective. Hashes the edges and each vertex's number of later neighbours, independently of the
 * partition. */
uint64_t orientation_fingerprint(const orientation *oriented);

/* Collective. Fills the device's rounds[owned vertices] with the round in which each is peeled off.
 * `ids` is as in orient_job. */
hlg_status peel_cores(const hlg_graph *graph, const int64_t *ids, int64_t *rounds,
                      int64_t *round_count);

#endif
