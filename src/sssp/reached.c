/* The list of a rank's reached vertices. After a local search only they leave the device. */
#include "sssp/private.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/public_call.h"

static hlg_status list_reached(hlg_sssp *sssp, pool *scratch)
{
    sssp_engine *engine = sssp->engine;
    const double *on_device = engine->search.problem.distances;
    row_set touched = touched_rows(engine);
    const local_index *rows = pool_to_host(scratch, touched.rows, touched.count, sizeof *rows);
    const double *distances =
        touched.rows
            ? engine_read_words(engine, on_device, touched, TAKE(scratch, double, touched.count))
            : pool_to_host(scratch, on_device, touched.count, sizeof *distances);
    TRY(agree(sssp->context));
    reached_list reached = {0};
    for (int64_t i = 0; i < touched.count; i++)
        reached.count += distances[i] < INFINITY;
    key_value *spare = TAKE(scratch, key_value, reached.count);
    reached.places = TAKE(&sssp->answer, key_value, reached.count);
    reached.ids = TAKE(&sssp->answer, int64_t, reached.count);
    reached.distances = TAKE(&sssp->answer, double, reached.count);
    TRY(agree(sssp->context));

    for (int64_t i = 0, next = 0; i < touched.count; i++)
        if (distances[i] < INFINITY)
            reached.places[next++] =
                (key_value){graph_id(sssp->graph, rows ? rows[i] : (local_index)i), i};
    sort_by_key(reached.places, spare, reached.count);
    for (int64_t i = 0; i < reached.count; i++) {
        reached.ids[i] = reached.places[i].key;
        reached.distances[i] = distances[reached.places[i].value];
    }
    sssp->reached = reached;
    return HLG_OK;
}

hlg_status sssp_need_reached(hlg_sssp *sssp, bool parents)
{
    pool scratch = pool_open(sssp->context);
    hlg_status status = sssp->reached.ids ? HLG_OK : list_reached(sssp, &scratch);
    pool_close(&scratch);
    if (status != HLG_OK || !parents || sssp->reached.parents)
        return status;
    row_set touched = touched_rows(sssp->engine);
    int64_t *copy = engine_read_words(sssp->engine, sssp->device_parents, touched,
                                      TAKE(&sssp->answer, int64_t, touched.count));
    TRY(agree(sssp->context));
    sssp->reached.parents = copy;
    return HLG_OK;
}

hlg_status hlg_sssp_reached(hlg_sssp *sssp, const int64_t **ids, const double **distances,
                            int64_t *count)
{
    BEGIN_CALL_ON(sssp, sssp->graph->layout, ids && distances && count);
    TRY(sssp_require_solved(sssp));
    TRY(sssp_need_reached(sssp, false));
    *ids = sssp->reached.ids;
    *distances = sssp->reached.distances;
    *count = sssp->reached.count;
    return HLG_OK;
}
