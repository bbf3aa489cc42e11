/* Building a partitioned mesh from the nodes and cells of a file. */
#ifndef HLG_MESH_BUILD_H
#define HLG_MESH_BUILD_H

#include "mesh/mesh.h"

/* A mesh as a file lists it; any rank may hold any of its nodes and cells. */
typedef struct mesh_source {
    pool memory;
    const char *path;
    list node_ids, points;     /* Of int64_t and of vector3, in the same order. */
    list cells[ELEMENT_KINDS]; /* Of int64_t: each cell's tag, and then its nodes' ids. */
    list names;                /* Of mesh_group, on rank 0. */
    /* If set, the node ids are only positions in an order. Rank r then holds in `labels` the user's
     * ids for the positions from label_starts[r] to label_starts[r + 1]. */
    const int64_t *labels, *label_starts;
    part_list parts;  /* Optional: a partition of the nodes in their order. */
    bool has_volumes; /* The geometric model has volumes, meshed or not. Any rank may set this. */
    bool is_shell;    /* The user wants only the surfaces of those volumes. */
} mesh_source;

/* Collective. Nodes that no cell of the highest dimension uses are left out. */
hlg_status mesh_build(hlg_mesh *mesh, mesh_source *source);

#endif
