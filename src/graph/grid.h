/* Reading a "grid:" input. */
#ifndef HLG_GRAPH_GRID_H
#define HLG_GRAPH_GRID_H

#include "graph/generator_spec.h"
#include "layout/grid_shape.h"

hlg_status read_grid_shape(const generator_spec *given, grid_shape *shape);

#endif
