#include "graph/editable.h"

#include <math.h>

#include "comm/collective.h"
#include "graph/rows.h"

/* In the first pass, before the weights are allocated, this only counts the row's degree. In the
 * second it stores the arc at the row's cursor. */
static void add_arc(csr *local, global_columns columns, int64_t row, global_index head,
                    double weight)
{
    int64_t at = local->offsets[row + 1]++;
    if (!local->weights.values)
        return;
    set_column(columns, at, head);
    set_weight(local->weights, at, weight);
}

static void add_arcs(const hlg_graph *model, const weighted_arc *more, int64_t count, csr *local,
                     global_columns columns)
{
    const csr *old = &model->local;
    for (int64_t row = 0; row < old->rows; row++)
        for (int64_t arc = old->offsets[row]; arc < old->offsets[row + 1]; arc++)
            if (weight_at(old->weights, arc) < INFINITY)
                add_arc(local, columns, row, graph_global_index(model, old->targets[arc]),
                        weight_at(old->weights, arc));
    for (int64_t i = 0; i < count; i++)
        if (graph_owns(model, more[i].tail))
            add_arc(local, columns, more[i].tail - model->layout.first, more[i].head,
                    more[i].weight);
}

static hlg_status fill_copy(const hlg_graph *model, const weighted_arc *more, int64_t count,
                            hlg_graph *copy)
{
    csr *local = &copy->local;
    local->offsets = TAKE_ZEROED(&copy->memory, int64_t, local->rows + 1);
    TRY(agree(copy->context));
    add_arcs(model, more, count, local, (global_columns){0});
    start_cursors(local);
    global_columns columns = take_global_columns(copy);
    local->weights = (weight_array){WEIGHT_F64, TAKE(&copy->memory, double, local->arcs)};
    TRY(agree(copy->context));
    add_arcs(model, more, count, local, columns);
    merge_parallel_arcs(copy, columns);
    TRY(localize_columns(copy, columns));
    graph_assert_valid(copy);
    return HLG_OK;
}

hlg_status graph_editable_copy(const hlg_graph *model, const weighted_arc *more, int64_t count,
                               hlg_graph **copy)
{
    hlg_context *context = model->context;
    hlg_graph *made = *copy = take_handle(context, sizeof *made);
    if (!made)
        return context->status;
    *made = *model;
    made->memory = pool_open(context);
    made->local = (csr){.rows = model->local.rows};
    made->by_id = NULL;
    made->terrain = NULL;
    if (fill_copy(model, more, count, made) != HLG_OK) {
        hlg_graph_destroy(made);
        *copy = NULL;
    }
    return context->status;
}
