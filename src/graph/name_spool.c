#include "graph/name_spool.h"

#include "comm/collective.h"
#include "comm/name_exchange.h"
#include "layout/dictionary.h"

typedef struct piece_edge {
    local_index from, to; /* Numbers in the piece's set of names. */
    double weight;
} piece_edge;

struct name_spool {
    edge_source *source;
    spool *edges;       /* Their ends are tickets. */
    name_set collected; /* The names that hash to this rank. */

    name_set piece;
    list piece_edges; /* Of piece_edge. */
    list tickets;     /* Of int64_t, for each name of the piece. */
};

name_spool *name_spool_open(edge_source *source)
{
    pool *memory = &source->memory;
    spool *edges = spool_open(source);
    name_spool *names = TAKE(memory, name_spool, 1);
    if (names)
        *names = (name_spool){.source = source,
                              .edges = edges,
                              .collected = name_set_open(memory),
                              .piece = name_set_open(memory)};
    return names;
}

int64_t name_spool_vertex(name_spool *names, slice name)
{
    return name_set_add(&names->piece, name);
}

int64_t name_spool_piece_names(const name_spool *names)
{
    return names_of(&names->piece.names).count;
}

void name_spool_edge(name_spool *names, int64_t from, int64_t to, double weight)
{
    piece_edge *added = EXTEND(&names->source->memory, &names->piece_edges, piece_edge, 1);
    if (added)
        *added = (piece_edge){(local_index)from, (local_index)to, weight};
}

void name_spool_flush(void *user)
{
    name_spool *names = user;
    hlg_context *context = names->source->memory.context;
    name_array piece = names_of(&names->piece.names);
    names->tickets.count = 0;
    int64_t *tickets = EXTEND(&names->source->memory, &names->tickets, int64_t, piece.count);
    name_exchange exchange;
    if (name_exchange_open(context, &exchange, take_ticket, &names->collected) != HLG_OK)
        return;
    exchange.receiver = &names->collected;
    name_exchange_keep_answers(&exchange, tickets);
    for (int64_t k = 0; k < piece.count; k++) {
        /* After a rare collision of hashes two ranks may collect one name, which does no harm. */
        uint64_t hash = (uint64_t)names->piece.hashes.keys[k];
        name_exchange_post(&exchange, (int)(hash % (uint64_t)context->ranks), k, name_at(piece, k));
    }
    name_exchange_close(&exchange);

    const piece_edge *edges = names->piece_edges.items;
    for (int64_t i = 0; i < names->piece_edges.count && !failed(context); i++)
        spool_edge(names->edges, tickets[edges[i].from], tickets[edges[i].to], edges[i].weight);
    names->piece_edges.count = 0;
    name_set_clear(&names->piece);
}

static hlg_status number_tickets(void *user, int64_t *tickets, int64_t count)
{
    name_spool *names = user;
    edge_source *source = names->source;
    pool *memory = &source->memory;
    int64_t own_count = names_of(&names->collected.names).count;
    int64_t *ids = name_set_seal(&names->collected);
    source->names = dictionary_build(memory, &names->collected.names, ids);
    if (!source->names)
        return memory->context->status;
    source->vertices = dictionary_size(source->names);
    hlg_status status = redeem_tickets(memory->context, ids, own_count, tickets, count);
    pool_drop(memory, ids);
    return status;
}

hlg_status name_spool_finish(name_spool *names)
{
    return spool_finish_numbering(names->edges, number_tickets, names);
}
