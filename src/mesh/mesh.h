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

/* grid_mesh.c */
/* Collective. */
hlg_status mesh_build_grid(hlg_mesh *mesh, const grid_shape *shape);
vector3 grid_point(const grid_shape *grid, global_index vertex);
void visit_grid_cells(const grid_shape *grid, grid_element element, global_index begin,
                      global_index end, cell_visitor visit, void *user);

/* The column of an owned vertex's neighbour in a stencil, or NO_LOCAL_INDEX. */
local_index stencil_neighbour(const hlg_mesh *mesh, local_index vertex, int side);

/* build.c. A mesh as a file lists it; any rank may hold any of its nodes and cells. */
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

/* size.c. All collective. They report a mesh's size to the memory plan: from a grid's shape, from
 * the length of a file, or from what was read. */
void mesh_report_grid_size(hlg_context *context, const grid_shape *grid);
void mesh_report_file_size(hlg_context *context, const char *path);
void mesh_report_size(const mesh_source *source);

/* boundary.c. Collective. Finds the faces that only one cell has, and appends their nodes to
 * faces[kind], which are lists of local_index. */
hlg_status mesh_find_outer_faces(const hlg_mesh *mesh, pool *owner, list *faces);

/* pieces.c. Collective. Raises each of marks[columns] to the greatest mark in its connected piece
 * of the mesh. Marks must not be negative. */
hlg_status mesh_spread_marks(const hlg_mesh *mesh, int64_t *marks);
/* joints.c. Collective. Refuses a mesh whose parts overlap, or touch without sharing nodes. */
hlg_status mesh_check_joined(const hlg_mesh *mesh);

/* probe.c. The value at a point between vertices is a weighted sum of the vertices' values. */
typedef struct mesh_probe {
    int count; /* 0 on all ranks but one. */
    global_index vertices[MOST_NODES];
    double weights[MOST_NODES];
} mesh_probe;

/* Collective. Finds probes[count] for the points that all ranks give, or refuses one that is
 * outside. */
hlg_status mesh_locate_probes(const hlg_mesh *mesh, const vector3 *points, int64_t count,
                              mesh_probe *probes);
/* Local. Sets the weights of multilinear interpolation. Returns false outside the grid. */
bool locate_in_grid(const grid_shape *grid, vector3 point, mesh_probe *probe);
/* Collective. Sets readings[count] from values[owned vertices], for each rank's own probes[count].
 * A probe with no vertices reads 0. */
hlg_status mesh_read_probes(const hlg_mesh *mesh, const double *values, const mesh_probe *probes,
                            int64_t count, double *readings);

void mesh_assert_valid(const hlg_mesh *mesh);

extern const input_footprint STENCIL_FOOTPRINT;
extern const input_footprint MESH_FOOTPRINT;

#endif
