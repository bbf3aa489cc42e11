/* The steps between the cells of a terrain, and their costs. Both back ends compile this. */
#ifndef HLG_GRAPH_TERRAIN_MATH_H
#define HLG_GRAPH_TERRAIN_MATH_H

#include <math.h>

#include "core/base.h"

enum { COMPASS_POINTS = 8 };

/* The steps to a cell's eight neighbours are numbered in the order of the neighbours' ids. */
HOST_DEVICE int compass_x(int point)
{
    return (point + point / 4) % 3 - 1;
}

HOST_DEVICE int compass_y(int point)
{
    return (point + point / 4) / 3 - 1;
}

HOST_DEVICE bool is_water(double cell)
{
    return bits_of(cell) < 0;
}

/* The step's length times the mean cost of its cells, to the same bits on every back end. */
HOST_DEVICE double step_cost(double from, double to, bool diagonal)
{
    double half_length = diagonal ? 0.70710678118654752440 : 0.5;
#ifdef __CUDA_ARCH__
    return __dmul_rn(fabs(from) + fabs(to), half_length); /* Never fused with a later sum. */
#else
    return (fabs(from) + fabs(to)) * half_length;
#endif
}

/* The cost of a step from `cell` in a raster of that width, or infinity if it cannot be taken. */
HOST_DEVICE double step_from(const double *cell, int64_t width, int dx, int dy)
{
    const double touched[] = {*cell, cell[dx], cell[dy * width], cell[dx + dy * width]};
    for (size_t i = 0; i < COUNT_OF(touched); i++)
        if (isinf(touched[i]) || is_water(touched[i]) != is_water(*cell))
            return INFINITY;
    return step_cost(*cell, touched[3], dx != 0 && dy != 0);
}

#endif
