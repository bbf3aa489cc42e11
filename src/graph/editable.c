#include "graph/editable.h"

#include <math.h>

#include "comm/collective.h"
#include "comm/host_work.h"
#include "graph/rows.h"

/* In the first pass, before the weights are allocated, this only counts the row's degree. In the
 * second it stores the arc at the row's cursor. */
static void add_arc(csr *local, index_array columns, int64_t row, global_index head, double weight)
{
    int64_t at = local->offsets[row + 1]++;
    if (!local->weights.values)
        return;
    set_index(columns, at, head);
    set_weight(local->weights, at, weight);
}

static void add_arcs(const hlg_graph *model, const weighted_arc *more, int64_t count, csr *local,
                     index_array columns)
{
    const csr *old = &model->local;
    for (int64_t row = 0; row < old->rows; row++)
        for (int64_t arc = old->offsets[row]; arc < old->offsets[row + 1]; arc++)
            if (weight_at(old->weights, arc) < INFINITY)
                add_arc(local, columns, row, graph_head(model, arc), weight_at(old->weights, arc));
    for (int64_t i = 0; i < count; i++)
        if (graph_owns(model, more[i].tail))
            add_arc(local, columns, more[i].tail - model->layout.first, more[i].head,
                    more[i].weight);
}

static hlg_status fill_copy(const hlg_graph *model, const weighted_arc *more, int64_t count,
                            hlg_graph *copy)
{
    hlg_context *context = copy->context;
    draft_rows draft = {.rows.rows = model->local.rows};
    csr *rows = &draft.rows;
    rows->offsets = TAKE_ZEROED(&copy->memory, int64_t, rows->rows + 2);
    TRY(agree(context));
    add_arcs(model, more, count, rows, (index_array){0});
    rows->arcs = counts_to_offsets(context, rows->offsets + 1, rows->rows);
    take_draft_arcs(copy, &draft, WEIGHT_F64);
    TRY(agree(context));
    add_arcs(model, more, count, rows, draft.columns);
    merge_parallel_arcs(copy, &draft);
    TRY(localize_columns(copy, &draft));
    graph_assert_valid(copy);
    return HLG_OK;
}

hlg_status graph_editable_copy(const hlg_graph *model, const weighted_arc *more, int64_t count,
                               hlg_graph **copy)
{
    hlg_context *context = model->context;
    *copy = NULL;
    TRY(graph_need_host_rows(model));
    hlg_graph *made = *copy = take_handle(context, sizeof *made);
    if (!made)
        return context->status;
    *made = *model;
    made->memory = pool_open(context);
    made->by_id = NULL;
    made->lent_ids = NULL;
    made->lent_id_list = (list){0};
    made->lent_names = (name_list){0};
    made->names = dictionary_share(model->names);
    made->terrain = NULL;
    made->symmetry = NULL;
    made->stays_on_device = false;
    work_place before = begin_host_work(context, true);
    fill_copy(model, more, count, made);
    end_host_work(context, before);
    if (failed(context)) {
        hlg_graph_destroy(made);
        *copy = NULL;
    }
    return context->status;
}
