/* Finding which of a rank's cells hold, or lie near, each of many points. */
#ifndef HLG_MESH_LOCATE_H
#define HLG_MESH_LOCATE_H

#include "mesh/mesh.h"

/* As a fraction of a cell: how far past its edge a point may have been rounded. */
#define EDGE_TOLERANCE 1e-6

typedef struct labelled_point {
    vector3 place;
    int64_t label;
} labelled_point;

typedef struct near_cell {
    element_kind kind;
    const local_index *nodes;
    vector3 corners[MOST_NODES];
    double size; /* The longest side of its bounding box. */
    /* Its map, linearised at a place inside. */
    vector3 origin;
    local_frame frame;
} near_cell;

typedef void (*pair_visitor)(void *user, const near_cell *cell, const labelled_point *point);

/* Local. Calls `visit` for each cell and each point in the cell's bounding box, widened by `margin`
 * times the cell's size. Reorders the points, and calls stop_if_due(). */
void visit_near_pairs(const hlg_mesh *mesh, labelled_point *points, int64_t count, double margin,
                      pair_visitor visit, void *user);

/* The shape functions at a place well inside the cell. */
shape_sample sample_centre(element_kind kind);
/* Whether the point is in the cell or on it. If so, sets weights[nodes] to the shape functions
 * there. */
bool cell_holds(const near_cell *cell, vector3 point, double *weights);
/* Returns the distance to the cell's nearest point, and sets weights[nodes] to the shape
 * functions there. */
double nearest_in_cell(element_kind kind, const vector3 *corners, vector3 point, double *weights);

#endif
