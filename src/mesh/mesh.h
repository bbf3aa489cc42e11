/* The partitioned mesh, on the host. A cell belongs to the owner of its lowest vertex in the
 * partition's order. A stencil grid is a mesh with no cells and no stored points. */
#ifndef HLG_MESH_MESH_H
#define HLG_MESH_MESH_H

#include "layout/grid_shape.h"
#include "layout/layout.h"
#include "layout/numbering.h"
#include "mesh/element.h"

enum { LONGEST_GROUP_NAME = 255, NO_TAG = 0 };

/* A physical group. Tags repeat across dimensions. */
typedef struct mesh_group {
    int dimension;
    int64_t tag, cells;
    char name[LONGEST_GROUP_NAME + 1];
    bool has_detached_cells; /* The file also gives it cells with a node outside the mesh. */
} mesh_group;

/* A rank's cells of one kind. Every cell is listed once for each group that it is in. For cells of
 * the mesh's own dimension, the repeats follow the distinct cells, and count in `listed` but not in
 * `cells.count`. */
typedef struct mesh_block {
    cell_list cells;
    int64_t listed;
    int64_t *tags;      /* [listed], or NULL if no cell has a tag. */
    int64_t *originals; /* [listed - cells.count] the cell that each repeat stands for. */
} mesh_block;

struct hlg_mesh {
    hlg_context *context;
    pool memory;
    int dimension;
    int64_t vertices, cells;
    list groups; /* Of mesh_group, the same on every rank. */
    bool is_grid, is_stencil;
    grid_shape grid;

    vertex_layout layout;
    input_plan plan;
    vector3 *points; /* [owned + ghosts] */
    mesh_block blocks[ELEMENT_KINDS];
    cell_list expected; /* Entries in this rank's rows that only other ranks' cells may have. */

    /* These two are set for a stencil that is not in id order. Its layout.ids cover
     * the ghosts too. */
    local_index *neighbours; /* [owned x 2 dimension] by side; NO_LOCAL_INDEX outside the grid. */
    hlg_mesh *in_id_order; /* The same grid in id order, on which results are probed and written. */
};

static inline int64_t mesh_columns(const hlg_mesh *mesh)
{
    return mesh->layout.halo.owned + mesh->layout.halo.ghosts;
}

static inline global_index mesh_global_index(const hlg_mesh *mesh, local_index vertex)
{
    return layout_global_index(&mesh->layout, vertex);
}

/* Returns the group with this dimension and tag, or NULL. */
mesh_group *mesh_group_of(const hlg_mesh *mesh, int dimension, int64_t tag);

/* The coordinates of an owned vertex or a ghost. */
vector3 mesh_point(const hlg_mesh *mesh, local_index vertex);
/* Collective. The bounding box of the mesh. */
void mesh_bounds(const hlg_mesh *mesh, vector3 *low, vector3 *high);
/* Sets corners[width] to the coordinates of all nodes of a cell, mid-edge nodes included. */
void mesh_gather_points(const hlg_mesh *mesh, const cell_list *cells, int64_t cell,
                        vector3 *corners);

typedef void (*cell_visitor)(void *user, element_kind kind, const global_index *nodes);
/* Visits this rank's cells of the mesh's dimension; for a stencil, the boxes between vertices. */
void mesh_visit_cells(const hlg_mesh *mesh, cell_visitor visit, void *user);

/* mesh.c, for the two builders. */
hlg_mesh *mesh_open(hlg_context *context);
/* Collective. Gives each rank a range of the vertices: whole parts if layout.parts suits the number
 * of ranks, and otherwise an even share. */
hlg_status mesh_partition(hlg_mesh *mesh, int64_t vertices);
/* Collective. Once the blocks are filled, makes the halo, counts the cells and the groups, and
 * allocates the points. */
hlg_status mesh_close_blocks(hlg_mesh *mesh, node_numbering *numbering);

void mesh_assert_valid(const hlg_mesh *mesh);

extern const input_footprint STENCIL_FOOTPRINT;
extern const input_footprint MESH_FOOTPRINT;

#endif
