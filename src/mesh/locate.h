/* Finding which of a rank's cells hold, or lie near, each of many points. */
#ifndef HLG_MESH_LOCATE_H
#define HLG_MESH_LOCATE_H

#include "mesh/mesh.h"

/* In parts of a cell: how far past its edge a point may have been rounded. */
#define EDGE_TOLERANCE 1e-6

typedef struct labelled_point {
    vector3 place;
    int64_t label;
} labelled_point;

typedef struct near_cell {
    element_kind kind;
    const local_index *nodes;
    vector3 corners[MOST_NODES];
    double size; /* The longest side of its box. */
    /* Its map, linearised at a place inside. */
    vector3 origin;
    local_frame frame;
} near_cell;

typedef void (*pair_visitor)(void *user, const near_cell *cell, const labelled_point *point);

/* Local. Visits each cell with each point that is within `margin` times its size of its box.
 * Reorders the points, and heeds a stop. */
void visit_near_pairs(const hlg_mesh *mesh, labelled_point *points, int64_t count, double margin,
                      pair_visitor visit, void *user);

/* The shape functions at a place well inside the cell. */
shape_sample sample_centre(element_kind kind);
/* Whether the point is in the cell or on it. If so, sets weights[nodes] to the shape functions
 * there. */
bool cell_holds(const near_cell *cell, vector3 point, double *weights);
/* Returns the distance to the cell's nearest point, and sets weights[nodes] for that. */
double nearest_in_cell(element_kind kind, const vector3 *corners, vector3 point, double *weights);

#endif
