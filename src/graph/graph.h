/* The partitioned graph: simple, with each undirected edge stored in both of its rows. */
#ifndef HLG_GRAPH_GRAPH_H
#define HLG_GRAPH_GRAPH_H

#include "core/sort.h"
#include "graph/circulant.h"
#include "graph/csr.h"
#include "layout/grid_shape.h"
#include "layout/layout.h"

struct hlg_graph {
    hlg_context *context;
    pool memory;
    input_plan plan; /* If it is a user's input, and not a copy of one. */

    /* The same on every rank. */
    int64_t vertices, edges;
    bool directed;
    bool reversed, unweighted; /* What was done to the input's edges, and so is done to updates. */
    int64_t max_degree, self_loops, parallel_edges;
    int64_t smallest_id, largest_id;
    bool in_id_order; /* Ids rise with the global index. */
    weight_profile weight_profile;
    grid_shape lattice;        /* Of dimension 0 unless the ids are places on a grid. */
    struct terrain *terrain;   /* What the graph was made from, if it was. */
    const circulant *implicit; /* If set, there are no arrays in `local`, and no halo. */

    /* This rank's part, on the host. */
    vertex_layout layout; /* Without ids, a vertex has the id smallest_id + its global index. */
    csr local;
    key_value *by_id; /* [local.rows] (id, local index), made when first needed. */

    /* On the device, once a user has asked for them. */
    csr lent;
    const int64_t *lent_ids;
};

static inline int64_t graph_id(const hlg_graph *graph, local_index vertex)
{
    return graph->layout.ids ? graph->layout.ids[vertex]
                             : graph->smallest_id + graph->layout.first + vertex;
}

static inline bool graph_owns(const hlg_graph *graph, global_index vertex)
{
    return (uint64_t)(vertex - graph->layout.first) < (uint64_t)graph->local.rows;
}

/* Fails if the graph is implicit. */
hlg_status graph_require_edges(const hlg_graph *graph);

/* Of an owned vertex or a ghost. */
static inline global_index graph_global_index(const hlg_graph *graph, local_index vertex)
{
    return vertex < graph->local.rows ? graph->layout.first + vertex
                                      : layout_global_index(&graph->layout, vertex);
}

/* The owned vertex with this id, or NO_LOCAL_INDEX. */
local_index graph_find(hlg_graph *graph, int64_t id);

/* The *found owned vertices among ids[count], in that order; NULL after a failure. */
local_index *graph_find_all(hlg_graph *graph, pool *owner, const int64_t *ids, int64_t count,
                            int64_t *found);

/* Collective. The global indices of ids[count], which all ranks give; NO_GLOBAL_INDEX for others.
 */
hlg_status graph_locate(hlg_graph *graph, const int64_t *ids, int64_t count, global_index *found);

/* Collective. The same for each rank's own list, whose ids are all vertices. */
hlg_status graph_locate_own(const hlg_graph *graph, const int64_t *ids, int64_t count,
                            global_index *found);
/* Where the arc from an owned vertex is stored, or -1. */
int64_t graph_find_arc(const hlg_graph *graph, local_index tail, global_index head);

/* Collective. Fails, calling it a `role`, on the first of ids[count] that no rank owns. */
hlg_status graph_require_ids(hlg_graph *graph, const int64_t *ids, int64_t count, const char *role);

/* Collective. The ids of the owned vertices and the ghosts, [local.columns], or NULL. */
int64_t *graph_column_ids(const hlg_graph *graph, pool *owner);

void graph_assert_valid(const hlg_graph *graph);

extern const input_footprint GRAPH_FOOTPRINT;

#endif
