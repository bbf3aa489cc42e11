#include "graph/vertex_weights.h"

#include <stdarg.h>
#include <stdio.h>

#include "comm/record_exchange.h"
#include "core/number.h"
#include "graph/names.h"

typedef struct weight_entry {
    int64_t vertex; /* The id; on the way to its owner, the local index there. */
    int64_t weight, place;
} weight_entry;

void listing_open(hlg_context *context, const char *origin, const char *array,
                  weight_listing *listing)
{
    *listing = (weight_listing){.memory = pool_open(context),
                                .origin = origin,
                                .array = array,
                                .complaint_place = INT64_MAX};
}

void listing_close(weight_listing *listing)
{
    pool_close(&listing->memory);
    listing->entries = (list){0};
}

void listing_complain(weight_listing *listing, int64_t place, const char *format, ...)
{
    if (place >= listing->complaint_place)
        return;
    char cause[MESSAGE_BYTES / 4];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    listing->complaint_place = place;
    if (listing->array)
        snprintf(listing->complaint, sizeof listing->complaint, "%s: %s[%" PRId64 "]: %s",
                 listing->origin, listing->array, place, cause);
    else
        snprintf(listing->complaint, sizeof listing->complaint, "%s:%" PRId64 ": %s",
                 listing->origin, place, cause);
}

void listing_absorb_failure(weight_listing *listing)
{
    hlg_context *context = listing->memory.context;
    if (context->status != HLG_BAD_INPUT)
        return;
    listing->complaint_place = -1;
    memcpy(listing->complaint, context->message, sizeof listing->complaint);
    context->message[0] = '\0';
    clear_failure(context);
}

static vertex_label label_of(const weight_listing *listing, int64_t id)
{
    vertex_label label = {"this vertex"};
    if (!listing->is_named)
        snprintf(label.text, sizeof label.text, "vertex %" PRId64, id);
    return label;
}

static void complain_of_weight(weight_listing *listing, int64_t place, int64_t id, slice weight)
{
    if (slice_is_empty(weight))
        listing_complain(listing, place, "the weight of %s is missing", label_of(listing, id).text);
    else
        listing_complain(listing, place,
                         "%s weighs '%.*s', but a vertex weight is a whole number from 1 to 2^53",
                         label_of(listing, id).text, QUOTED(weight));
}

void listing_add(weight_listing *listing, int64_t place, int64_t id, int64_t weight)
{
    char digits[NUMBER_BYTES];
    if (weight < 1 || weight > LARGEST_VERTEX_WEIGHT) {
        complain_of_weight(listing, place, id, (slice){digits, format_integer(digits, weight)});
        return;
    }
    weight_entry *entry = EXTEND(&listing->memory, &listing->entries, weight_entry, 1);
    if (entry)
        *entry = (weight_entry){id, weight, place};
}

void listing_add_text(weight_listing *listing, int64_t place, int64_t id, slice weight)
{
    int64_t value;
    if (parse_integer(weight, &value))
        listing_add(listing, place, id, value);
    else
        complain_of_weight(listing, place, id, weight);
}

static bool has_complaint(const weight_listing *listing)
{
    return listing->complaint_place < INT64_MAX;
}

/* Collective. Gives every rank the earliest complaint of any. */
static hlg_status share_complaint(weight_listing *listing)
{
    hlg_context *context = listing->memory.context;
    int64_t earliest = listing->complaint_place;
    TRY(agree_on_minima(context, &earliest, 1));
    if (earliest == INT64_MAX)
        return HLG_OK;
    int holder = (int)min_over_ranks(context, listing->complaint_place == earliest ? context->rank
                                                                                   : INT32_MAX);
    broadcast(context, listing->complaint, sizeof listing->complaint, holder);
    listing->complaint_place = earliest;
    return HLG_OK;
}

/* Collective. Returns each entry's global index, which is NO_GLOBAL_INDEX if its id is not a
 * vertex. Returns NULL after a failure. */
static global_index *locate_entries(weight_listing *listing, const hlg_graph *graph)
{
    const weight_entry *entries = listing->entries.items;
    global_index *found = TAKE(&listing->memory, global_index, listing->entries.count);
    for (int64_t i = 0; found && i < listing->entries.count; i++)
        found[i] = entries[i].vertex;
    return graph_locate_own(graph, found, listing->entries.count, found) == HLG_OK ? found : NULL;
}

static void complain_of_unknown_ids(weight_listing *listing, const global_index *found)
{
    const weight_entry *entries = listing->entries.items;
    for (int64_t i = 0; i < listing->entries.count; i++)
        if (found[i] == NO_GLOBAL_INDEX)
            listing_complain(listing, entries[i].place, "%" PRId64 " is not a vertex of the graph",
                             entries[i].vertex);
}

typedef struct weighing {
    weight_listing *listing;
    const hlg_graph *graph;
    /* [local.rows] each vertex's earliest entry so far. The weight is 0 while it has none. */
    int64_t *weights, *places;
    int64_t unlisted; /* The number of vertices, on all ranks, that no entry names. */
} weighing;

/* Since each vertex keeps its earliest entry, the first entry that contradicts an earlier one is
 * found in whatever order they arrive. */
static void receive_entries(void *user, void *records, int64_t count)
{
    const weighing *job = user;
    for (const weight_entry *entry = records; count-- > 0; entry++) {
        int64_t row = entry->vertex;
        weight_entry kept = {row, job->weights[row], job->places[row]};
        bool is_earliest = kept.weight == 0 || entry->place < kept.place;
        const weight_entry *earlier = is_earliest ? entry : &kept;
        const weight_entry *later = is_earliest ? &kept : entry;
        if (kept.weight != 0 && kept.weight != entry->weight)
            listing_complain(job->listing, later->place,
                             "%s weighs %" PRId64 " here, but %" PRId64 " earlier; list it once",
                             label_of(job->listing, graph_id(job->graph, (local_index)row)).text,
                             later->weight, earlier->weight);
        job->weights[row] = earlier->weight;
        job->places[row] = earlier->place;
    }
}

/* Collective. */
static hlg_status send_to_owners(weighing *job, const global_index *found)
{
    const vertex_layout *layout = &job->graph->layout;
    const weight_entry *entries = job->listing->entries.items;
    record_exchange exchange;
    TRY(record_exchange_open(layout->context, &exchange, sizeof *entries, receive_entries, job));
    for (int64_t i = 0; i < job->listing->entries.count; i++) {
        if (found[i] == NO_GLOBAL_INDEX)
            continue;
        int owner = layout_owner(layout, found[i]);
        *(weight_entry *)record_exchange_post(&exchange, owner) =
            (weight_entry){found[i] - layout->starts[owner], entries[i].weight, entries[i].place};
    }
    return record_exchange_close(&exchange);
}

/* Collective. Gives the unlisted vertices the weight 1, and checks the sum of all weights. */
static void complete_weights(weighing *job)
{
    weight_listing *listing = job->listing;
    int64_t sum = 0;
    for (int64_t row = 0; row < job->graph->local.rows; row++) {
        job->unlisted += job->weights[row] == 0;
        job->weights[row] = GREATER(job->weights[row], 1);
        sum = LESSER(sum + job->weights[row], VERTEX_WEIGHT_SUM_LIMIT);
    }
    /* The ranks' sums are added in two halves, which cannot overflow. */
    int64_t totals[] = {sum >> 32, sum & UINT32_MAX, job->unlisted};
    sums_over_ranks(job->graph->context, totals, COUNT_OF(totals));
    job->unlisted = totals[2];
    if (has_complaint(listing) || totals[0] + (totals[1] >> 32) < VERTEX_WEIGHT_SUM_LIMIT >> 32)
        return;
    listing->complaint_place = 0;
    snprintf(listing->complaint, sizeof listing->complaint,
             "%s: the vertex weights add up to 2^62 or more; scale them down", listing->origin);
}

/* Collective. Fills job->weights, in the listing's memory. Afterwards all ranks have the same
 * complaint, if any. */
static hlg_status weigh_vertices(weighing *job, bool allows_unknown_ids)
{
    weight_listing *listing = job->listing;
    const global_index *found = locate_entries(listing, job->graph);
    TRY(job->graph->context->status);
    if (!allows_unknown_ids)
        complain_of_unknown_ids(listing, found);
    job->weights = TAKE_ZEROED(&listing->memory, int64_t, job->graph->local.rows);
    job->places = TAKE_ZEROED(&listing->memory, int64_t, job->graph->local.rows);
    TRY(send_to_owners(job, found));
    TRY(share_complaint(listing));
    complete_weights(job);
    return HLG_OK;
}

/* Collective. An array that the graph has already is reused, so pointers to it stay valid. */
static hlg_status keep_weights(hlg_graph *graph, const int64_t *weights)
{
    int64_t *kept = graph->vertex_weights ? graph->vertex_weights
                                          : TAKE(&graph->memory, int64_t, graph->local.rows);
    TRY(agree(graph->context));
    graph->vertex_weights = memcpy(kept, weights, (size_t)graph->local.rows * sizeof *kept);
    graph->vertex_weights_fault = NULL;
    return HLG_OK;
}

/* Collective. */
static hlg_status keep_fault(hlg_graph *graph, const char *complaint)
{
    size_t bytes = strlen(complaint) + 1;
    char *kept = TAKE(&graph->memory, char, (int64_t)bytes);
    TRY(agree(graph->context));
    graph->vertex_weights_fault = memcpy(kept, complaint, bytes);
    return HLG_OK;
}

hlg_status graph_adopt_file_weights(hlg_graph *graph, weight_listing *listing)
{
    int64_t is_empty = listing->entries.count == 0 && !has_complaint(listing);
    TRY(agree_on_minima(graph->context, &is_empty, 1));
    if (is_empty)
        return HLG_OK;
    weighing job = {.listing = listing, .graph = graph};
    TRY(weigh_vertices(&job, false));
    return has_complaint(listing) ? keep_fault(graph, listing->complaint)
                                  : keep_weights(graph, job.weights);
}

hlg_status listing_check(weight_listing *listing, const hlg_graph *graph)
{
    const global_index *found = locate_entries(listing, graph);
    TRY(graph->context->status);
    complain_of_unknown_ids(listing, found);
    pool_drop(&listing->memory, found);
    TRY(share_complaint(listing));
    return has_complaint(listing) ? fail(graph->context, HLG_BAD_INPUT, "%s", listing->complaint)
                                  : HLG_OK;
}

hlg_status graph_adopt_given_weights(hlg_graph *graph, weight_listing *listing)
{
    weighing job = {.listing = listing, .graph = graph};
    TRY(weigh_vertices(&job, true));
    if (has_complaint(listing))
        return fail(graph->context, HLG_BAD_INPUT, "%s", listing->complaint);
    TRY(keep_weights(graph, job.weights));
    graph->vertex_weights_were_given = true;
    if (job.unlisted > 0)
        notify(graph->context, HLG_EVENT_NOTE,
               "%s: %" PRId64 " of the %" PRId64 " vertices are not listed, and weigh 1",
               listing->origin, job.unlisted, graph->vertices);
    return HLG_OK;
}

hlg_status graph_copy_vertex_weights(const hlg_graph *model, hlg_graph *copy)
{
    copy->vertex_weights_were_given = model->vertex_weights_were_given;
    if (!model->vertex_weights)
        return model->vertex_weights_fault ? keep_fault(copy, model->vertex_weights_fault) : HLG_OK;
    weight_listing listing;
    listing_open(copy->context, "the graph", NULL, &listing);
    for (local_index row = 0; row < model->local.rows; row++)
        listing_add(&listing, row, graph_id(model, row), model->vertex_weights[row]);
    weighing job = {.listing = &listing, .graph = copy};
    if (weigh_vertices(&job, true) == HLG_OK)
        keep_weights(copy, job.weights);
    listing_close(&listing);
    return copy->context->status;
}

hlg_status graph_require_vertex_weights(const hlg_graph *graph)
{
    if (graph->vertex_weights)
        return HLG_OK;
    if (graph->vertex_weights_fault)
        return fail(graph->context, HLG_BAD_INPUT,
                    "%s; mend the file, or give other weights with --vertex-weights FILE",
                    graph->vertex_weights_fault);
    return fail(graph->context, HLG_BAD_INPUT,
                "the graph has no vertex weights; give lines VERTEX WEIGHT with --vertex-weights "
                "FILE, or use a DIMACS, METIS or HDF5 file that has them");
}

hlg_status hlg_graph_set_vertex_weights(hlg_graph *graph, int64_t count, const int64_t *ids,
                                        const int64_t *weights)
{
    BEGIN_CALL_ON(graph, graph->layout, is_array(ids, count) && is_array(weights, count));
    hlg_context *context = graph->context;
    TRY(graph_require_edges(graph));
    int64_t first = sum_over_earlier_ranks(context, count);
    weight_listing listing;
    listing_open(context, __func__, "all ranks' weights", &listing);
    listing.is_named = graph->names;
    for (int64_t i = 0; i < count; i++)
        listing_add(&listing, first + i, ids[i], weights[i]);
    if (listing_check(&listing, graph) == HLG_OK)
        graph_adopt_given_weights(graph, &listing);
    listing_close(&listing);
    return context->status;
}
