/* The partitioned graph. It is simple, and stores each undirected edge in the rows of both ends.
 *
 * Each rank holds the CSR rows of its own range of vertices, with 64-bit offsets and 32-bit local
 * columns. No rank holds an array whose size is that of the whole graph. In a graph without
 * locality nearly every vertex would be a ghost of every rank, so such a graph gets its halo only
 * when some work asks for it. Until then its arcs to other ranks are cold (csr.h). */
#ifndef HLG_GRAPH_GRAPH_H
#define HLG_GRAPH_GRAPH_H

#include "comm/host_work.h"
#include "core/sort.h"
#include "graph/circulant.h"
#include "graph/csr.h"
#include "layout/dictionary.h"
#include "layout/grid_shape.h"
#include "layout/layout.h"

struct hlg_graph {
    hlg_context *context;
    pool memory;
    input_plan plan; /* The memory plan, if this is a user's input and not a copy of one. */

    /* The same on every rank. */
    int64_t vertices, edges;
    bool directed;
    bool reversed, unweighted; /* Applied to the input's edges, and so to updates too. */
    int64_t max_degree, self_loops, parallel_edges;
    int64_t smallest_id, largest_id;
    bool in_id_order; /* Ids rise with the global index. */
    weight_profile weight_profile;
    name_dictionary *names;    /* NULL unless the vertices have names. */
    grid_shape lattice;        /* Of dimension 0 unless the ids are places on a grid. */
    struct terrain *terrain;   /* The raster that the graph was made from, or NULL. */
    const circulant *implicit; /* If set, there are no arrays in `local`, and no halo. */
    /* If set, the edges are exactly this circulant's, whose vertices are the ids and not the global
     * indices. Weights need not share its symmetry. In an implicit graph it equals `implicit`. */
    const circulant *symmetry;
    const char *vertex_weights_fault; /* Why those of the graph's file are unusable, or NULL. */
    bool vertex_weights_were_given;   /* They come from the user, not from the graph's file. */

    /* The mean degree of the vertex at the end of a random arc, which in a skewed graph is far
     * above the mean over vertices. */
    double typical_degree;

    /* This rank's part. */
    vertex_layout layout; /* Without ids, a vertex has the id smallest_id + its global index. */
    /* The rows, on the host and on the device. Both always have the sizes. On a GPU only the one on
     * which the graph was built has arrays, until the functions below are called for the other. */
    csr local, on_device;
    int64_t columns_with_halo;
    int64_t *vertex_weights; /* Host: [local.rows], or NULL on all ranks; see vertex_weights.h. */
    key_value *by_id;        /* [local.rows] (id, local index), made when first needed. */
    const int64_t *lent_ids; /* Device: made by the first call of hlg_graph_device_csr(). */
    list lent_id_list;       /* Of int64_t: what hlg_graph_read_ids() has read last. */
    name_list lent_names;    /* What hlg_graph_names() has found last. */
    bool stays_on_device;    /* A solver or the user has kept pointers into `on_device`. */
    bool is_spilled;         /* On some rank, `on_device` may point to the host's arcs. */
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

/* Collective. These give graph->local, or graph->on_device, its arrays if it has none. The graph
 * counts as constant, since they only add a copy. */
hlg_status graph_need_host_rows(const hlg_graph *graph);
hlg_status graph_need_device_rows(const hlg_graph *graph);
/* Collective. As graph_need_device_rows(), for a solver that keeps pointers into the rows and takes
 * `reserve` bytes besides. A GPU without room for both gets the arcs spilled. */
hlg_status graph_lend_to_solver(hlg_graph *graph, size_t reserve);
/* Collective. Gives the graph its halo, unless it has one. A solver that is using the cold rows
 * keeps them. */
hlg_status graph_need_halo(const hlg_graph *graph);
/* Collective. Moves the rows to the host to make room on a GPU, unless someone is using them. */
hlg_status graph_leave_device(hlg_graph *graph);
/* Returns the rows for the context's present device, which is the CPU during host work. */
const csr *graph_rows(const hlg_graph *graph);
/* Collective. Sets the GPU aside, as begin_host_work() does, if the rows are not on it or are
 * spilled. */
work_place graph_begin_work(const hlg_graph *graph);
/* Gives the graph the rows that have just been built on that device. */
void graph_set_rows(hlg_graph *graph, csr rows);

/* Whether such a graph leaves its arcs cold, on ranks that would have more ghosts than rows. */
bool suits_cold_arcs(const grid_shape *lattice, double typical_degree);

/* Fails if the graph is implicit. */
hlg_status graph_require_edges(const hlg_graph *graph);

/* Returns whether the graph came with vertex weights, even unusable ones. */
static inline bool graph_has_vertex_weights(const hlg_graph *graph)
{
    return graph->vertex_weights || graph->vertex_weights_fault;
}

/* Fails, on all ranks alike, unless the graph has usable vertex weights. */
hlg_status graph_require_vertex_weights(const hlg_graph *graph);

/* Collective. Gives a stored graph its own copy of `symmetry`, unless that is NULL. */
hlg_status graph_keep_symmetry(hlg_graph *graph, const circulant *symmetry);

/* Returns the global index of the head of one of the host's arcs. */
static inline global_index graph_head(const hlg_graph *graph, int64_t arc)
{
    local_index target = graph->local.targets[arc];
    return target < graph->local.rows      ? graph->layout.first + target
           : target < graph->local.columns ? layout_global_index(&graph->layout, target)
                                           : cold_head(&graph->local, arc, target);
}

/* Returns the owned vertex with this id, or NO_LOCAL_INDEX. */
local_index graph_find(hlg_graph *graph, int64_t id);

/* Returns the local indices of those of ids[count] that this rank owns, in the order given, and
 * sets *found to their number. Returns NULL after a failure. */
local_index *graph_find_all(hlg_graph *graph, pool *owner, const int64_t *ids, int64_t count,
                            int64_t *found);

/* Collective. Sets found[count] to the global indices of ids[count], which all ranks give. An id
 * that is not a vertex gets NO_GLOBAL_INDEX. */
hlg_status graph_locate(hlg_graph *graph, const int64_t *ids, int64_t count, global_index *found);

/* Collective. Works as graph_locate() does, but each rank gives its own ids. The two arrays may be
 * the same. */
hlg_status graph_locate_own(const hlg_graph *graph, const int64_t *ids, int64_t count,
                            global_index *found);
/* Returns the index of the arc from the owned vertex `tail` to `head`, or -1 if there is none. */
int64_t graph_find_arc(const hlg_graph *graph, local_index tail, global_index head);

/* Collective. Sets *position to that of the first of ids[count] that no rank owns, or to `count` if
 * all are vertices. */
hlg_status graph_find_unknown_id(hlg_graph *graph, const int64_t *ids, int64_t count,
                                 int64_t *position);
/* Fails because the id is not a vertex. `role` is what the message calls that id. */
hlg_status graph_refuse_id(const hlg_graph *graph, int64_t id, const char *role);
/* Collective. Refuses the first of ids[count] that no rank owns. */
hlg_status graph_require_ids(hlg_graph *graph, const int64_t *ids, int64_t count, const char *role);

/* Collective. Returns the [local.columns] ids of the owned vertices and the ghosts, or NULL
 * after a failure. */
int64_t *graph_column_ids(const hlg_graph *graph, pool *owner);

/* Collective. The same on the device. Returns NULL also if the ids need no array, because there
 * is one rank and column c has the id smallest_id + c. */
const int64_t *graph_device_ids(const hlg_graph *graph, pool *owner);

/* Collective under self-checks. */
void graph_assert_valid(const hlg_graph *graph);

extern const input_footprint GRAPH_FOOTPRINT;

#endif
