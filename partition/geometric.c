/* The geometric order follows a Hilbert curve. Each vertex's position is rounded to a cell of a
 * fine grid, and the vertices are sorted by their cells' distance along the curve (Skilling, 2004).
 * Any stretch of the curve is compact, so one order serves every number of ranks, and neighbours
 * also lie close together in a rank's own memory. */
#include "partition/order.h"

#include <float.h>
#include <math.h>

#include "comm/collective.h"
#include "core/device.h"

typedef struct curve {
    int dimension, bits; /* Bits along each axis. */
    int axes[3];         /* The axes along which the vertices are spread. */
    double low[3], scale;
} curve;

/* By Skilling's method (Programming the Hilbert curve, 2004): undo each level's turn and mirror
 * image, and read the interleaved bits as a Gray code. */
static int64_t distance_along(const curve *shape, uint32_t *cell)
{
    uint64_t gray = 0;
    for (int level = shape->bits - 1; level >= 0; level--) {
        uint32_t finer = (UINT32_C(1) << level) - 1;
        for (int axis = 0; axis < shape->dimension; axis++) {
            uint32_t upper = cell[axis] >> level & 1;
            uint32_t swapped = (cell[0] ^ cell[axis]) & finer & (upper - 1);
            cell[0] ^= swapped | (finer & -upper);
            cell[axis] ^= swapped;
            gray = 2 * gray + upper;
        }
    }
    for (int shift = 1; shift < 64; shift *= 2)
        gray ^= gray >> shift;
    return (int64_t)gray;
}

/* Collective. Lays the curve through a cube round all vertices; a flat mesh gets a square. */
static curve fit_curve(hlg_context *context, int64_t count, vertex_placer place, const void *user)
{
    double least[6] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
    for (local_index vertex = 0; vertex < count; vertex++) {
        double at[3];
        place(user, vertex, at);
        for (int i = 0; i < 6; i++)
            least[i] = fmin(least[i], i < 3 ? at[i] : -at[i - 3]);
    }
    all_reduce(context, least, 6, AS_DOUBLE, REDUCE_MIN);

    curve shape = {.low = {least[0], least[1], least[2]}};
    double side = DBL_MIN;
    for (int axis = 0; axis < 3; axis++) {
        side = fmax(side, -least[3 + axis] - least[axis]);
        if (-least[3 + axis] > least[axis])
            shape.axes[shape.dimension++] = axis;
    }
    shape.bits =
        LESSER(bits_for_keys(sum_over_ranks(context, count)) / GREATER(shape.dimension, 1), 20);
    shape.scale = ldexp(1, shape.bits) / side;
    return shape;
}

hlg_status geometric_order(pool *owner, int64_t count, vertex_placer place, const void *user,
                           vertex_order *order)
{
    hlg_context *context = owner->context;
    *order = (vertex_order){.positions = TAKE(owner, global_index, count)};
    TRY(agree(context));
    curve shape = fit_curve(context, count, place, user);
    double last_cell = ldexp(1, shape.bits) - 1;
#pragma omp parallel for num_threads(threads_for(context, count))
    for (int64_t vertex = 0; vertex < count; vertex++) {
        double at[3];
        uint32_t cell[3] = {0};
        place(user, (local_index)vertex, at);
        for (int i = 0; i < shape.dimension; i++)
            cell[i] = (uint32_t)fmin((at[shape.axes[i]] - shape.low[shape.axes[i]]) * shape.scale,
                                     last_cell);
        order->positions[vertex] = distance_along(&shape, cell);
    }
    return order_by_keys(context, order->positions, count);
}
