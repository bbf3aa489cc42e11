#include "io/graph/id_list.h"

#include <stdio.h>

#include "comm/public_call.h"
#include "io/graph/named_side_files.h"
#include "io/graph/number_lists.h"

static hlg_status read_and_check(pool *owner, hlg_graph *graph, const char *path, const char *what,
                                 list *ids, list *lines)
{
    TRY(graph->names ? read_listed_names(owner, graph->names, path, ids)
                     : read_listed_ids(owner, path, ids, lines));
    if (ids->count == 0)
        return fail(graph->context, HLG_BAD_INPUT, "%s: no vertex ids", path);
    if (graph->names)
        return HLG_OK;
    int64_t unknown;
    TRY(graph_find_unknown_id(graph, ids->items, ids->count, &unknown));
    if (unknown == ids->count)
        return HLG_OK;
    char role[MESSAGE_BYTES / 2];
    snprintf(role, sizeof role, "%s:%" PRId64 ": %s", path, ((int64_t *)lines->items)[unknown],
             what);
    return graph_refuse_id(graph, ((int64_t *)ids->items)[unknown], role);
}

hlg_status read_id_list(pool *owner, hlg_graph *graph, const char *path, const char *what,
                        list *ids)
{
    list lines = {0};
    phase outer = enter_phase(graph->context, PHASE_READ);
    hlg_status status = read_and_check(owner, graph, path, what, ids, &lines);
    enter_phase(graph->context, outer);
    pool_drop(owner, lines.items);
    return status;
}

hlg_status hlg_graph_read_ids(hlg_graph *graph, const char *path, const int64_t **ids,
                              int64_t *count)
{
    CLEAR_RESULT(ids);
    BEGIN_CALL_ON(graph, graph->layout, path && ids && count);
    list *listed = &graph->lent_id_list;
    listed->count = *count = 0;
    TRY(read_id_list(&graph->memory, graph, path, "id", listed));
    *ids = listed->items;
    *count = listed->count;
    return HLG_OK;
}
