/* New orders of the vertices, and moving a graph or a mesh into one. */
#ifndef HLG_PARTITION_ORDER_H
#define HLG_PARTITION_ORDER_H

#include "graph/graph.h"

typedef struct partition_request {
    partition_method method;
    int parts; /* Of a partition that is to be stored; 0 for one that serves only this run. */
} partition_request;

extern const hlg_option_group PARTITION_OPTIONS, PARTS_OPTIONS;

partition_request partition_read_request(hlg_context *context, const hlg_options *options);

typedef struct vertex_order {
    global_index *positions; /* [owned vertices] where each goes. */
    part_list parts;         /* None if the order may be cut anywhere. */
} vertex_order;

/* order.c */
/* How many bits a key of order_by_keys() may have. */
int bits_for_keys(int64_t vertices);
/* Collective. Replaces each rank's keys[count] by their places among all. Ties keep their order. */
hlg_status order_by_keys(hlg_context *context, int64_t *keys, int64_t count);
/* Collective. Whether some rank has so many ghosts that a better order is worth looking for. */
bool halos_are_large(hlg_context *context, const halo *ghosts);

/* geometric.c. Collective. Orders the vertices along a Hilbert curve through their places. */
typedef void (*vertex_placer)(const void *user, local_index vertex, double *place);
hlg_status geometric_order(pool *owner, int64_t count, vertex_placer place, const void *user,
                           vertex_order *order);

/* scotch.c */
/* Collective. Whether every rank is likely to have what scotch_order() takes. */
bool scotch_has_room(const hlg_graph *graph);
/* Collective. Cuts an undirected graph into parts, for ranks that own the ranges `starts` of its
 * vertices. Parts that are to be stored are each ordered by finer cuts, so that the order also
 * serves other numbers of ranks. */
hlg_status scotch_order(pool *owner, const hlg_graph *graph, const int64_t *starts,
                        partition_request request, vertex_order *order);

/* locality.c. Collective. Whether the graph is like a map or a mesh, which has small cuts. */
hlg_status partition_probe_locality(const hlg_graph *graph, bool *local);

/* migrate_graph.c and migrate_mesh.c. Collective. Replace the graph or the mesh, which is in its
 * input's order, by one partitioned as wished. After a failure it is still there to be destroyed.
 */
hlg_status partition_graph(hlg_graph **graph, partition_request request);
hlg_status partition_mesh(hlg_mesh **mesh, partition_request request);

#endif
