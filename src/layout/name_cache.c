#include "layout/name_cache.h"

#include "comm/collective.h"
#include "comm/name_exchange.h"

typedef struct name_request {
    int64_t id;
    local_index number; /* In the asking rank's table of wanted ids. */
    int rank;
} name_request;

typedef struct request_list {
    pool *owner;
    list requests; /* Of name_request. */
} request_list;

void name_cache_open(hlg_context *context, const name_dictionary *dictionary, name_cache *cache)
{
    *cache = (name_cache){.dictionary = dictionary, .memory = pool_open(context)};
    cache->wanted = intern_open(&cache->memory);
}

void name_cache_close(name_cache *cache)
{
    pool_close(&cache->memory);
}

void name_cache_want(name_cache *cache, const int64_t *ids, int64_t count)
{
    for (int64_t i = 0; cache->dictionary && i < count && !failed(cache->memory.context); i++)
        if (ids[i] >= 0 && !dictionary_keeps(cache->dictionary, ids[i]))
            intern(&cache->wanted, ids[i]);
}

static void keep_requests(void *user, void *records, int64_t count)
{
    request_list *received = user;
    list_append(received->owner, &received->requests, records, count, sizeof(name_request));
}

static int64_t keep_name(void *user, int64_t number, slice name)
{
    name_cache *cache = user;
    cache->places[number] = names_of(&cache->fetched).count;
    name_list_add(&cache->memory, &cache->fetched, name);
    return 0;
}

hlg_status name_cache_fetch(name_cache *cache)
{
    hlg_context *context = cache->memory.context;
    const name_dictionary *dictionary = cache->dictionary;
    if (!dictionary)
        return HLG_OK;
    cache->places = TAKE(&cache->memory, int64_t, cache->wanted.count);
    request_list received = {.owner = &cache->memory};
    record_exchange asking;
    TRY(record_exchange_open(context, &asking, sizeof(name_request), keep_requests, &received));
    for (local_index number = 0; number < cache->wanted.count; number++) {
        int64_t id = cache->wanted.keys[number];
        int keeper = range_holding(dictionary->starts, context->ranks, id);
        *(name_request *)record_exchange_post(&asking, keeper) =
            (name_request){id, number, context->rank};
    }
    TRY(record_exchange_close(&asking));

    const name_request *requests = received.requests.items;
    name_exchange answering;
    TRY(name_exchange_open(context, &answering, keep_name, cache));
    for (int64_t i = 0; i < received.requests.count; i++)
        name_exchange_post(&answering, requests[i].rank, requests[i].number,
                           dictionary_name(dictionary, requests[i].id));
    pool_drop(&cache->memory, requests);
    return name_exchange_close(&answering);
}

slice cached_name(const name_cache *cache, int64_t id)
{
    if (id < 0 || failed(cache->memory.context))
        return slice_of("");
    if (dictionary_keeps(cache->dictionary, id))
        return dictionary_name(cache->dictionary, id);
    return name_at(names_of(&cache->fetched), cache->places[intern_find(&cache->wanted, id)]);
}
