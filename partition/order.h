/* New orders of the vertices, and moving a graph or a mesh into one. */
#ifndef HLG_PARTITION_ORDER_H
#define HLG_PARTITION_ORDER_H

#include "graph/graph.h"

typedef struct partition_request {
    partition_method method;
    int parts; /* The number of parts to store, or 0 if the partition serves only this run. */
} partition_request;

extern const hlg_option_group PARTITION_OPTIONS, PARTS_OPTIONS;

partition_request partition_read_request(hlg_context *context, const hlg_options *options);

typedef struct vertex_order {
    global_index *positions; /* [owned vertices] each one's global index in the new order. */
    part_list parts;         /* Empty if the order may be cut anywhere. */
} vertex_order;

/* How many bits a key of order_by_keys() may have. */
int bits_for_keys(int64_t vertices);
/* Collective. Replaces each rank's keys[count] by their positions in the sorted order of all ranks'
 * keys. Equal keys keep their order. */
hlg_status order_by_keys(hlg_context *context, int64_t *keys, int64_t count);
/* Collective. Whether some rank has so many ghosts that a better order is worth looking for. */
bool halos_are_large(hlg_context *context, const halo *ghosts);

/* Sets place[3] to an owned vertex's coordinates. */
typedef void (*vertex_placer)(const void *user, local_index vertex, double *place);
/* Collective. Orders the vertices along a Hilbert curve through their coordinates. */
hlg_status geometric_order(pool *owner, int64_t count, vertex_placer place, const void *user,
                           vertex_order *order);

/* A build may leave Scotch out. A request for it then fails with refuse_absent_scotch(). */
extern const bool SCOTCH_IS_BUILT_IN;
hlg_status refuse_absent_scotch(hlg_context *context);
/* Collective. Returns whether Scotch is built in, and every rank is likely to have the memory that
 * scotch_order() needs, and few enough vertices and arcs for it. */
bool scotch_has_room(const hlg_graph *graph);
/* Collective. Cuts an undirected graph into parts. The positions are returned for the vertices
 * that starts[ranks + 1] gives this rank, which may differ from the graph's own ranges. Parts
 * that are to be stored are each ordered by finer cuts, so that the order also serves other
 * numbers of ranks. */
hlg_status scotch_order(pool *owner, const hlg_graph *graph, const int64_t *starts,
                        partition_request request, vertex_order *order);

/* Collective. Sets *has_small_cuts to whether the graph is like a map or a mesh. */
hlg_status partition_probe_locality(const hlg_graph *graph, bool *has_small_cuts);

/* Collective. These replace a graph or a mesh that is in its input's order by one that is
 * partitioned as requested. After a failure the caller must still destroy the handle. */
hlg_status partition_graph(hlg_graph **graph, partition_request request);
hlg_status partition_mesh(hlg_mesh **mesh, partition_request request);

#endif
