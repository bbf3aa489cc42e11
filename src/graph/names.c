#include "graph/names.h"

#include <stdio.h>

#include "layout/name_lookup.h"

hlg_status check_name_starts(hlg_context *context, name_array names)
{
    for (int64_t k = 0; k < names.count; k++)
        if (names.starts[k] < 0 || names.starts[k + 1] < names.starts[k] ||
            (names.starts[k + 1] > 0 && !names.text))
            return fail(context, HLG_BAD_INPUT,
                        "name %" PRId64 " of rank %d does not lie within the text", k,
                        context->rank);
    return HLG_OK;
}

hlg_status graph_name_subgraph(const name_dictionary *whole, const int64_t *ids, hlg_graph *part)
{
    hlg_context *context = part->context;
    pool scratch = pool_open(context);
    name_list kept = {0};
    for (int64_t i = 0; i < part->vertices; i++)
        if (dictionary_keeps(whole, ids[i]))
            name_list_add(&scratch, &kept, dictionary_name(whole, ids[i]));
    part->names = dictionary_build(&scratch, &kept, TAKE(&scratch, int64_t, names_of(&kept).count));
    pool_close(&scratch);
    TRY(context->status);

    for (int64_t row = 0; part->layout.ids && row < part->local.rows; row++)
        part->layout.ids[row] = values_below(ids, part->vertices, part->layout.ids[row]);
    part->smallest_id = 0;
    part->largest_id = part->vertices - 1;
    pool_drop(&part->memory, part->by_id);
    part->by_id = NULL;
    return HLG_OK;
}

vertex_label graph_label(const hlg_graph *graph, int64_t id)
{
    vertex_label label;
    if (graph->names && dictionary_keeps(graph->names, id)) {
        slice name = dictionary_name(graph->names, id);
        snprintf(label.text, sizeof label.text, "'%.*s'", QUOTED_NAME(name));
    } else {
        snprintf(label.text, sizeof label.text, "%" PRId64 "%s", id,
                 graph->names ? " (counting the names in byte order, from 0)" : "");
    }
    return label;
}

static hlg_status require_names(const hlg_graph *graph)
{
    return graph->names
               ? HLG_OK
               : fail(graph->context, HLG_BAD_INPUT, "the graph's vertices have ids, not names");
}

hlg_status hlg_graph_find_names(hlg_graph *graph, int64_t count, const int64_t *starts,
                                const char *text, int64_t *ids)
{
    BEGIN_CALL_ON(graph, graph->layout, is_array(starts, count) && is_array(ids, count));
    TRY(require_names(graph));
    check_name_starts(graph->context, (name_array){count, starts, text});
    return dictionary_find(graph->names, (name_array){count, starts, text ? text : ""}, ids);
}

static void lend_name(void *user, slice name)
{
    hlg_graph *graph = user;
    name_list_add(&graph->memory, &graph->lent_names, name);
}

hlg_status hlg_graph_names(hlg_graph *graph, int64_t count, const int64_t *ids,
                           const int64_t **starts, const char **text)
{
    CLEAR_RESULT(starts);
    CLEAR_RESULT(text);
    BEGIN_CALL_ON(graph, graph->layout, is_array(ids, count) && starts && text);
    hlg_context *context = graph->context;
    TRY(require_names(graph));
    for (int64_t i = 0; i < count && !failed(context); i++)
        if (ids[i] < 0 || ids[i] >= graph->vertices)
            graph_refuse_id(graph, ids[i], "the id");

    name_list *lent = &graph->lent_names;
    lent->starts.count = lent->text.count = 0;
    TRY(visit_names(graph->names, ids, count, lend_name, graph));
    static const int64_t NO_NAMES[] = {0};
    *starts = count > 0 ? lent->starts.items : NO_NAMES;
    *text = count > 0 ? lent->text.items : "";
    return HLG_OK;
}
