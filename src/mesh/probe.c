/* Probes: finding the cell that holds each point, and interpolating the vertices' values there. */
#include "mesh/locate.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "mesh/probe.h"

/* As a fraction of a cell: how far outside the mesh a probe may lie, since flat facets only
 * approximate a curved body. This is enough for a circle of eight edges. */
static const double FACET_TOLERANCE = 0.11;

typedef struct probe_search {
    const hlg_mesh *mesh;
    mesh_probe *probes;
    /* The bits of each probe's distance from this rank's cells; infinite until a cell is found. */
    int64_t *distances;
} probe_search;

bool locate_in_grid(const grid_shape *grid, vector3 point, mesh_probe *probe)
{
    const double coordinates[3] = {point.x, point.y, point.z};
    *probe = (mesh_probe){.count = 1, .weights = {1}};
    for (int axis = 0; axis < 3; axis++) {
        double at = coordinates[axis] / grid->spacing[axis];
        int64_t last = grid->extents[axis] - 1;
        if (!(at >= -EDGE_TOLERANCE && at <= (double)last + EDGE_TOLERANCE))
            return false;
        if (last == 0)
            continue;
        int64_t below = LESSER((int64_t)at, last - 1);
        for (int i = 0; i < probe->count; i++) {
            probe->vertices[i] += below * grid_stride(grid, axis);
            probe->vertices[probe->count + i] = probe->vertices[i] + grid_stride(grid, axis);
            probe->weights[probe->count + i] = probe->weights[i] * (at - (double)below);
            probe->weights[i] -= probe->weights[probe->count + i];
        }
        probe->count *= 2;
    }
    return true;
}

static void keep_probe(const probe_search *search, const near_cell *cell, int64_t index,
                       const double *weights, double distance)
{
    mesh_probe *probe = &search->probes[index];
    search->distances[index] = bits_of(distance);
    probe->count = ELEMENT_TYPES[cell->kind].nodes;
    for (int node = 0; node < probe->count; node++) {
        probe->vertices[node] = mesh_global_index(search->mesh, cell->nodes[node]);
        probe->weights[node] = weights[node];
    }
}

static void try_inside(void *user, const near_cell *cell, const labelled_point *point)
{
    const probe_search *search = user;
    double weights[MOST_NODES];
    if (search->distances[point->label] != 0 && cell_holds(cell, point->place, weights))
        keep_probe(search, cell, point->label, weights, 0);
}

static void try_nearby(void *user, const near_cell *cell, const labelled_point *point)
{
    const probe_search *search = user;
    double weights[MOST_NODES] = {0};
    double distance = nearest_in_cell(cell->kind, cell->corners, point->place, weights);
    if (distance <= FACET_TOLERANCE * cell->size &&
        bits_of(distance) < search->distances[point->label])
        keep_probe(search, cell, point->label, weights, distance);
}

/* Collective. Searches for the probes that no rank has found inside a cell. Updates least[count],
 * the bits of each probe's least distance over all ranks. */
static hlg_status search_probes(probe_search *search, const vector3 *points, int64_t count,
                                bool nearby, int64_t *least)
{
    const hlg_mesh *mesh = search->mesh;
    pool scratch = pool_open(mesh->context);
    labelled_point *wanted = TAKE(&scratch, labelled_point, count);
    int64_t missing = 0;
    for (int64_t i = 0; wanted && i < count; i++)
        if (mesh->is_stencil)
            search->distances[i] =
                locate_in_grid(&mesh->grid, points[i], &search->probes[i]) ? 0 : least[i];
        else if (least[i] != 0)
            wanted[missing++] = (labelled_point){points[i], i};
    visit_near_pairs(mesh, wanted, missing, nearby ? FACET_TOLERANCE : EDGE_TOLERANCE,
                     nearby ? try_nearby : try_inside, search);
    pool_close(&scratch);
    TRY(agree(mesh->context));
    memcpy(least, search->distances, (size_t)count * sizeof *least);
    minima_over_ranks(mesh->context, least, count);
    return HLG_OK;
}

static hlg_status locate_all(probe_search *search, const vector3 *points, int64_t count,
                             pool *scratch)
{
    hlg_context *context = scratch->context;
    search->distances = TAKE(scratch, int64_t, count);
    int64_t *least = TAKE(scratch, int64_t, count);
    TRY(agree(context));
    for (int64_t i = 0; i < count; i++)
        least[i] = search->distances[i] = bits_of(INFINITY);
    TRY(search_probes(search, points, count, false, least));
    if (!search->mesh->is_grid)
        TRY(search_probes(search, points, count, true, least));

    int64_t farthest = 0;
    for (int64_t i = 0; i < count; i++)
        farthest = least[i] > least[farthest] ? i : farthest;
    vector3 at = points[farthest];
    if (least[farthest] == bits_of(INFINITY))
        return fail(context, HLG_BAD_INPUT, "the probe at (%g, %g, %g) is outside the mesh", at.x,
                    at.y, at.z);
    if (least[farthest] > 0)
        notify(
            context, HLG_EVENT_NOTE,
            "probes just outside the mesh take its nearest point; the farthest, at (%g, %g, %g), "
            "is %.2g away",
            at.x, at.y, at.z, double_of(least[farthest]));

    int64_t *finders = least;
    for (int64_t i = 0; i < count; i++)
        finders[i] = search->distances[i] == least[i] ? context->rank : context->ranks;
    minima_over_ranks(context, finders, count);
    for (int64_t i = 0; i < count; i++)
        search->probes[i].count = finders[i] == context->rank ? search->probes[i].count : 0;
    return HLG_OK;
}

hlg_status mesh_locate_probes(const hlg_mesh *mesh, const vector3 *points, int64_t count,
                              mesh_probe *probes)
{
    pool scratch = pool_open(mesh->context);
    hlg_status status =
        count > 0 ? locate_all(&(probe_search){mesh, probes, NULL}, points, count, &scratch)
                  : HLG_OK;
    pool_close(&scratch);
    return status;
}

hlg_status mesh_read_probes(const hlg_mesh *mesh, const double *values, const mesh_probe *probes,
                            int64_t count, double *readings)
{
    pool scratch = pool_open(mesh->context);
    int64_t *words = TAKE(&scratch, int64_t, count * MOST_NODES);
    int64_t total = 0;
    for (int64_t p = 0; words && p < count; p++)
        for (int node = 0; node < probes[p].count; node++)
            words[total++] = probes[p].vertices[node];
    hlg_status status =
        fetch_words(mesh->context, mesh->layout.starts, values, words, total, words);
    for (int64_t p = 0; status == HLG_OK && words && p < count; p++) {
        readings[p] = 0;
        for (int node = 0; node < probes[p].count; node++)
            readings[p] += probes[p].weights[node] * double_of(*words++);
    }
    pool_close(&scratch);
    return status;
}
