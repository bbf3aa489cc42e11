/* An edge's two ends are stored in 32 bits each. While the ids are small, an end is the id itself,
 * and a bitmap records which ids occur. Once an id is negative or too large for that, all ids are
 * interned in a hash table, and an end is its id's number there. spool_finish() numbers the ids of
 * all ranks through a directory, and translates the ends into those vertex numbers. */
#include "graph/spool.h"

#include <math.h>

#include "comm/collective.h"
#include "core/intern.h"
#include "core/marks.h"
#include "core/vectors.h"
#include "graph/graph.h"
#include "layout/directory.h"

/* Edges are kept in blocks of about piece_bytes, so that each can have its own weight type. */
typedef struct spool_block {
    int64_t count;
    local_index *ends; /* [2 count] */
    weight_array weights;
} spool_block;

struct spool {
    edge_source *source;
    /* The vertices are consecutive ids that were known in advance. */
    bool numbered;
    /* Whether an edge's ends are numbers in id_table. The table's keys are ids until spool_finish()
     * turns them into vertex numbers. */
    bool interned;
    intern_table id_table;
    mark_set marks; /* The ids that occur, while the ends are still the ids themselves. */

    list blocks; /* Of spool_block. */
    int64_t count;

    int64_t block_capacity;
    int64_t filled;      /* The edges of the next block, held as given in keys and weights. */
    int64_t *keys;       /* [2 block_capacity] */
    double *weights;     /* [block_capacity] */
    size_t weight_bytes; /* The widest weight of any block. */
    int64_t least_key, largest_key;
};

static void replay(const edge_source *source, edge_sink *sink)
{
    const spool *edges = source->state;
    const int64_t *vertex_of = edges->interned ? edges->id_table.keys : NULL;
    const spool_block *blocks = edges->blocks.items;
    for (int64_t b = 0; b < edges->blocks.count; b++) {
        report_replay(sink, b, edges->blocks.count);
        for (int64_t i = 0; i < blocks[b].count; i++) {
            local_index from = blocks[b].ends[2 * i];
            local_index to = blocks[b].ends[2 * i + 1];
            emit_edge(sink, vertex_of ? vertex_of[from] : from, vertex_of ? vertex_of[to] : to,
                      weight_at(blocks[b].weights, i));
        }
    }
}

spool *spool_open(edge_source *source)
{
    pool *memory = &source->memory;
    int64_t capacity = divide_up(memory->context->tuning.piece_bytes, 32);
    spool *edges = TAKE(memory, spool, 1);
    int64_t *keys = TAKE(memory, int64_t, 2 * capacity);
    double *weights = TAKE(memory, double, capacity);
    if (!weights)
        return NULL;
    *edges = (spool){
        .source = source,
        .id_table = intern_open(memory),
        .block_capacity = capacity,
        .keys = keys,
        .weights = weights,
        .least_key = INT64_MAX,
        .largest_key = INT64_MIN,
    };
    source->replay = replay;
    source->state = edges;
    return edges;
}

spool *spool_open_numbered(edge_source *source, int64_t vertices, int64_t first_id)
{
    spool *edges = spool_open(source);
    source->vertices = vertices;
    source->first_id = first_id;
    if (edges) {
        edges->numbered = true;
        edges->interned = vertices > source->memory.context->tuning.narrow_vertices;
    }
    return edges;
}

/* Reports to the memory plan the whole file's size, extrapolated from the part read so far. */
static void forecast(const spool *edges)
{
    const edge_source *source = edges->source;
    hlg_context *context = source->memory.context;
    if (context->measures.fraction_read == 0 || !context->plan)
        return;
    double factor = context->ranks / context->measures.fraction_read;
    double lines = factor * (double)edges->count;
    double span = (double)edges->largest_key - (double)edges->least_key + 1;
    problem_size size = {
        .vertices = edges->numbered
                        ? (double)source->vertices
                        : fmin(span, factor * (double)(edges->id_table.count + edges->marks.count)),
        .arcs = source->sense == EDGES_UNDIRECTED || context->plan->undirected ? 2 * lines : lines,
        .weight_bytes = (double)edges->weight_bytes,
        .lines = lines,
        .stores_ids = !edges->numbered,
    };
    size.suits_cold_arcs = suits_cold_arcs(&source->lattice, size.arcs / size.vertices);
    plan_expect(context, size);
    /* Later lines may be longer, as where ids rise, but hardly twice as long. */
    plan_require_room_to_load(context, 0.5);
}

ALWAYS_INLINE void number_ends(const spool_block *block, mark_set marks)
{
    for (int64_t i = 0; i < 2 * block->count; i++)
        block->ends[i] = (local_index)mark_number(&marks, block->ends[i]);
}

WITH_VECTORS static void number_ends_with_vectors(const spool_block *block, mark_set marks)
{
    number_ends(block, marks);
}

/* Replaces each end by its number among the marks, and then by table[end]. Either step is skipped
 * if its argument is NULL. */
static void translate_ends(spool *edges, const mark_set *marks, const int64_t *table)
{
    const spool_block *blocks = edges->blocks.items;
    for (int64_t b = 0; b < edges->blocks.count; b++) {
        if (marks && HAS_VECTORS())
            number_ends_with_vectors(&blocks[b], *marks);
        else if (marks)
            number_ends(&blocks[b], *marks);
        for (int64_t i = 0; table && i < 2 * blocks[b].count; i++)
            blocks[b].ends[i] = (local_index)table[blocks[b].ends[i]];
    }
}

static void start_interning(spool *edges)
{
    pool *memory = &edges->source->memory;
    const int64_t *ids = marks_list(memory, &edges->marks);
    for (int64_t i = 0; ids && i < edges->marks.count; i++)
        intern(&edges->id_table, ids[i]);
    translate_ends(edges, &edges->marks, NULL);
    pool_drop(memory, ids);
    pool_drop(memory, edges->marks.words.items);
    edges->marks = (mark_set){0};
    edges->interned = true;
}

/* Records that keys[count] occur, and sets ends[count] to their 32-bit forms. */
static void take_keys(spool *edges, const int64_t *keys, int64_t count, local_index *ends)
{
    pool *memory = &edges->source->memory;
    const struct tuning *tuning = &memory->context->tuning;
    int64_t least = edges->least_key;
    int64_t largest = edges->largest_key;
    for (int64_t i = 0; i < count; i++) {
        ends[i] = (local_index)keys[i];
        least = LESSER(least, keys[i]);
        largest = GREATER(largest, keys[i]);
    }
    edges->least_key = least;
    edges->largest_key = largest;
    if (count == 0)
        return;
    /* The bitmap takes a byte for four ids. It may grow to four pieces plus half the memory
     * of the edges. */
    int64_t markable = LESSER(16 * (tuning->piece_bytes + edges->count), tuning->narrow_vertices);
    if (!edges->numbered && !edges->interned &&
        (edges->least_key < 0 || edges->largest_key >= markable))
        start_interning(edges);
    if (edges->interned)
        intern_all(&edges->id_table, keys, count, ends);
    else if (!edges->numbered && marks_reserve(memory, &edges->marks, largest))
        mark_all(&edges->marks, ends, count);
}

static weight_kind narrowest_kind(const double *weights, int64_t count)
{
    weight_profile profile = {.least = INFINITY, .count = count};
    for (int64_t i = 0; i < count; i++) {
        profile.least = LESSER(profile.least, weights[i]);
        profile.most = GREATER(profile.most, weights[i]);
        profile.fractional |= is_fractional(weights[i]);
    }
    return kind_of_weights(&profile);
}

static void seal_block(spool *edges)
{
    pool *memory = &edges->source->memory;
    spool_block sealed = {.count = edges->filled};
    edges->filled = 0;
    sealed.weights.kind = narrowest_kind(edges->weights, sealed.count);
    if (sealed.weights.kind != WEIGHT_UNIT)
        sealed.weights.values = pool_take(memory, sealed.count, weight_bytes(sealed.weights.kind));
    sealed.ends = TAKE(memory, local_index, 2 * sealed.count);
    if (!sealed.ends)
        return;
    for (int64_t i = 0; i < sealed.count; i++)
        set_weight(sealed.weights, i, edges->weights[i]);
    take_keys(edges, edges->keys, 2 * sealed.count, sealed.ends);
    spool_block *slot = EXTEND(memory, &edges->blocks, spool_block, 1);
    if (slot)
        *slot = sealed;
    edges->weight_bytes = GREATER(edges->weight_bytes, weight_bytes(sealed.weights.kind));
    forecast(edges);
}

void spool_edge(spool *edges, int64_t from_id, int64_t to_id, double weight)
{
    if (edges->filled == edges->block_capacity)
        seal_block(edges);
    int64_t at = edges->filled++;
    edges->keys[2 * at] = from_id - edges->source->first_id;
    edges->keys[2 * at + 1] = to_id - edges->source->first_id;
    edges->weights[at] = weight;
    edges->count++;
}

void spool_vertex(spool *edges, int64_t id)
{
    take_keys(edges, &(int64_t){id - edges->source->first_id}, 1, &(local_index){0});
}

int64_t spool_total(const spool *edges)
{
    return sum_over_ranks(edges->source->memory.context, edges->count);
}

static hlg_status number_ids(void *user, int64_t *keys, int64_t count)
{
    edge_source *source = user;
    directory ids;
    TRY(directory_build(&source->memory, keys, count, keys, &ids));
    source->vertices = ids.starts[source->memory.context->ranks];
    source->ids = ids.ids;
    source->id_starts = ids.starts;
    return HLG_OK;
}

hlg_status spool_finish(spool *edges)
{
    return spool_finish_numbering(edges, number_ids, edges->source);
}

hlg_status spool_finish_numbering(spool *edges, key_numbering number_keys, void *user)
{
    edge_source *source = edges->source;
    hlg_context *context = source->memory.context;
    seal_block(edges);
    intern_seal(&edges->id_table);
    source->edges = (double)spool_total(edges);
    source->weight_bytes = (size_t)max_over_ranks(context, (int64_t)edges->weight_bytes);
    source->spooled = true;
    if (edges->numbered)
        return agree(context);

    int64_t *keys =
        edges->interned ? edges->id_table.keys : marks_list(&source->memory, &edges->marks);
    TRY(number_keys(user, keys, edges->id_table.count + edges->marks.count));
    /* If the vertex numbers fit 32 bits, the ends hold them directly and no table is needed. */
    bool narrow = source->vertices <= context->tuning.narrow_vertices;
    bool numbers_are_vertices =
        number_keys == number_ids && !edges->interned && edges->marks.count == source->vertices;
    translate_ends(edges, edges->interned ? NULL : &edges->marks,
                   narrow && !numbers_are_vertices ? keys : NULL);
    edges->interned = !narrow;
    edges->id_table.keys = keys;
    if (narrow)
        pool_drop(&source->memory, keys);
    return HLG_OK;
}
