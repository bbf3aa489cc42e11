/* Finding cells that are flat or folded, by the Jacobian at their quadrature points. */
#include "mesh/degenerate.h"

#include "core/context.h"

/* A cell is flat, but for rounding, if its area or volume is below this fraction of the square or
 * cube of its size. */
static const double FLATTEST = 1e-14;

bool cell_is_degenerate(const element_type *type, const reference_element *reference,
                        const vector3 *corners)
{
    double squared_size = 0;
    for (int node = 1; node < type->nodes; node++) {
        vector3 edge = plus_scaled(corners[node], corners[0], -1);
        squared_size = fmax(squared_size, dot(edge, edge));
    }
    double least = FLATTEST * squared_size * (type->dimension == 3 ? sqrt(squared_size) : 1);
    local_frame first = {0};
    for (int point = 0; point < (type->nodes == type->dimension + 1 ? 1 : reference->points);
         point++) {
        local_frame frame =
            frame_at_sample(type->nodes, type->dimension, corners, &reference->at[point]);
        first = point == 0 ? frame : first;
        double agreement = type->dimension == 3 ? frame.measure * first.measure
                                                : dot(frame.duals[2], first.duals[2]);
        if (!(fabs(frame.measure) > least && agreement > 0))
            return true;
    }
    return false;
}

void mesh_check_cells(const hlg_mesh *mesh, element_kind kind, const char *path)
{
    const cell_list *cells = &mesh->blocks[kind].cells;
    vector3 corners[MOST_NODES] = {{0}};
    reference_element reference;
    make_reference_element(kind, &reference);
    for (int64_t cell = 0; cell < cells->count && !failed(mesh->context); cell++) {
        mesh_gather_points(mesh, cells, cell, corners);
        if (!cell_is_degenerate(&ELEMENT_TYPES[kind], &reference, corners))
            continue;
        local_index lowest = NO_LOCAL_INDEX; /* Owned, since the cell is. */
        for (int node = 0; node < cells->width; node++)
            lowest = LESSER(lowest, cells->nodes[cell * cells->width + node]);
        vector3 at = mesh->points[lowest];
        fail(mesh->context, HLG_BAD_INPUT,
             "%s: a %s at node %" PRId64
             " (%g, %g, %g) is degenerate: it is flat, or folded over itself",
             path, ELEMENT_TYPES[kind].name, mesh->layout.ids[lowest], at.x, at.y, at.z);
    }
}
