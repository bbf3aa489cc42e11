#include "io/graph/name_queries.h"

#include "comm/collective.h"

typedef struct name_range {
    int64_t begin, end;
} name_range;

typedef struct line_query {
    int64_t line;
    int count;
    name_range readings[MOST_READINGS]; /* The chosen one is moved to the front. */
} line_query;

/* Returns the current line, or NULL if it is another rank's. */
static line_query *own_line(const name_queries *queries)
{
    const hlg_context *context = queries->file->context;
    return (queries->lines - 1) % context->ranks == context->rank && !failed(context)
               ? (line_query *)queries->own.items + queries->own.count - 1
               : NULL;
}

void queries_add_line(name_queries *queries, int64_t line)
{
    const hlg_context *context = queries->file->context;
    if (queries->lines++ % context->ranks == context->rank)
        list_append(&queries->file->memory, &queries->own, &(line_query){.line = line}, 1,
                    sizeof(line_query));
    queries_add_reading(queries);
}

void queries_add_reading(name_queries *queries)
{
    line_query *query = own_line(queries);
    int64_t next = names_of(&queries->names).count;
    if (query)
        query->readings[query->count++] = (name_range){next, next};
}

void queries_add_name(name_queries *queries, slice name)
{
    line_query *query = own_line(queries);
    if (!query)
        return;
    name_list_add(&queries->file->memory, &queries->names, name);
    query->readings[query->count - 1].end++;
}

/* Chooses the first reading of only vertices, and returns -1. If there is none, it returns the
 * first unknown name of the reading that has the most vertices. */
static int64_t choose_reading(line_query *query, const int64_t *found)
{
    int64_t unknown = query->readings[0].begin;
    int64_t most_known = -1;
    for (int r = 0; r < query->count; r++) {
        name_range reading = query->readings[r];
        int64_t known = 0;
        int64_t missing = -1;
        for (int64_t k = reading.end; k-- > reading.begin;) {
            known += found[k] != NO_SUCH_NAME;
            missing = found[k] == NO_SUCH_NAME ? k : missing;
        }
        if (missing < 0 && known > 0) {
            query->readings[0] = reading;
            return -1;
        }
        if (missing >= 0 && known > most_known) {
            most_known = known;
            unknown = missing;
        }
    }
    return unknown;
}

/* Collective. */
static hlg_status choose_readings(name_queries *queries, const int64_t *found)
{
    hlg_context *context = queries->file->context;
    line_query *own = queries->own.items;
    int64_t line = INT64_MAX;
    int64_t unknown = -1;
    bool is_first = false;
    for (int64_t i = 0; i < queries->own.count && unknown < 0; i++) {
        unknown = choose_reading(&own[i], found);
        line = unknown < 0 ? line : own[i].line;
        is_first = i == 0 && context->rank == 0;
    }
    if (min_over_ranks(context, line) == line && unknown >= 0) {
        slice name = name_at(names_of(&queries->names), unknown);
        const char *advice = "";
        if (opens_quote(name))
            advice = "; a quoted cell must end on its own line";
        else if (is_first)
            advice = "; if this line is a header or a title, make it a comment with '# '";
        text_fail(queries->file, line, "'%.*s' is not a vertex of the graph%s", QUOTED_NAME(name),
                  advice);
    }
    return agree(context);
}

hlg_status queries_answer(name_queries *queries, pool *owner, list *ids)
{
    hlg_context *context = owner->context;
    name_array names = names_of(&queries->names);
    int64_t *found = TAKE(&queries->file->memory, int64_t, names.count);
    int64_t *starts = TAKE_ZEROED(&queries->file->memory, int64_t, queries->lines + 1);
    TRY(dictionary_find(queries->dictionary, names, found));
    TRY(choose_readings(queries, found));

    const line_query *own = queries->own.items;
    for (int64_t i = 0; i < queries->own.count; i++)
        starts[i * context->ranks + context->rank + 1] =
            own[i].readings[0].end - own[i].readings[0].begin;
    sums_over_ranks(context, starts, queries->lines + 1);
    for (int64_t line = 0; line < queries->lines; line++)
        starts[line + 1] += starts[line];

    int64_t first = ids->count;
    extend_with_zeros(owner, ids, first + starts[queries->lines]);
    TRY(agree(context));
    int64_t *all = (int64_t *)ids->items + first;
    for (int64_t i = 0; i < queries->own.count; i++) {
        int64_t at = starts[i * context->ranks + context->rank];
        for (int64_t k = own[i].readings[0].begin; k < own[i].readings[0].end; k++)
            all[at++] = found[k];
    }
    sums_over_ranks(context, all, starts[queries->lines]);
    return HLG_OK;
}
