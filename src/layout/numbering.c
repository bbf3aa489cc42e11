#include "layout/numbering.h"

#include "comm/record_exchange.h"

node_numbering numbering_open(pool *scratch, const int64_t *starts)
{
    int rank = scratch->context->rank;
    return (node_numbering){starts, starts[rank], starts[rank + 1] - starts[rank],
                            intern_open(scratch)};
}

typedef struct expected_entries {
    node_numbering *numbering;
    pool *owner;
    list entries; /* Of local_index, two to an entry. */
} expected_entries;

static void expect_entries(void *user, void *records, int64_t count)
{
    expected_entries *incoming = user;
    local_index *entries = EXTEND(incoming->owner, &incoming->entries, local_index, 2 * count);
    for (int64_t i = 0; entries && i < 2 * count; i++)
        entries[i] = number_node(incoming->numbering, ((const global_index *)records)[i]);
}

static void post_ghost_entries(const node_numbering *numbering, const cell_list *cells,
                               record_exchange *exchange)
{
    hlg_context *context = exchange->memory.context;
    int coupled_rows = cells->are_entries ? 1 : cells->width;
    for (int64_t cell = 0; cell < cells->count && !failed(context); cell++) {
        const local_index *nodes = cells->nodes + cell * cells->width;
        for (int i = 0; i < coupled_rows; i++) {
            if (nodes[i] < numbering->owned)
                continue;
            global_index row = numbered_node(numbering, nodes[i]);
            int owner = range_holding(numbering->starts, context->ranks, row);
            for (int j = cells->are_entries; j < cells->width; j++) {
                global_index *entry = record_exchange_post(exchange, owner);
                entry[0] = row;
                entry[1] = numbered_node(numbering, nodes[j]);
            }
        }
    }
}

static void renumber(cell_list *cells, int64_t owned, const local_index *renumbered)
{
    for (int64_t i = 0; i < cells->count * cells->width; i++)
        if (cells->nodes[i] >= owned)
            cells->nodes[i] = renumbered[cells->nodes[i] - owned];
}

hlg_status numbering_close(node_numbering *numbering, pool *owner, cell_list *const *lists,
                           int coupling, int count, cell_list *expected, halo *ghosts)
{
    hlg_context *context = owner->context;
    expected_entries incoming = {.numbering = numbering, .owner = owner};
    record_exchange exchange;
    TRY(record_exchange_open(context, &exchange, 2 * sizeof(global_index), expect_entries,
                             &incoming));
    for (int l = 0; l < coupling && context->ranks > 1; l++)
        post_ghost_entries(numbering, lists[l], &exchange);
    TRY(record_exchange_close(&exchange));
    *expected = (cell_list){incoming.entries.count / 2, 2, true, incoming.entries.items, NULL};

    const local_index *renumbered = intern_sort_ghosts(&numbering->ghosts, numbering->owned);
    if (numbering->owned + numbering->ghosts.count > INT32_MAX) /* cuSPARSE's columns are signed. */
        fail(context, HLG_NO_MEMORY,
             "one rank's memory cannot index over 2^31 rows and ghosts; use more ranks");
    for (int l = 0; renumbered && numbering->ghosts.count > 0 && l <= count; l++)
        renumber(l < count ? lists[l] : expected, numbering->owned, renumbered);
    return halo_build(owner, numbering->starts, numbering->ghosts.keys, numbering->ghosts.count,
                      ghosts);
}
