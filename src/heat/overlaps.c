/* Finding the sides that the heat through each facet counts for.
 *
 * A facet may be in several sides, "all" among them, and a fixed one is also the face of a cell or
 * two. These listings of one facet may lie on different ranks. So each is sent to the owner of the
 * facet's lowest corner, where they meet. A listing through which heat enters is then told of every
 * other side that the facet is in. */
#include "heat/results.h"

#include "comm/collective.h"
#include "core/sort.h"
#include "heat/elements.h"

enum { MOST_CORNERS = 4 };

typedef struct facet_listing {
    global_index corners[MOST_CORNERS]; /* Increasing, and then NO_GLOBAL_INDEX. */
    int32_t rank;
    int32_t side;       /* NO_GROUP for the face of a cell. */
    int16_t list, face; /* The kind of a facet; or the part of a cell, and which face it is. */
    local_index item;   /* Its place among the side's facets of that kind, or the cell. */
} facet_listing;

/* The answer to a listing, with its words in the order by which answers are sorted. */
typedef union facet_match {
    struct {
        int64_t rule_side, kind, side, item;
    } open;
    struct {
        int64_t part, face, cell, side;
    } fixed;
} facet_match;

typedef struct facet_answer {
    facet_match match;
    int64_t is_fixed;
} facet_answer;

typedef struct facet_search {
    heat_run *run;
    share_plan *shares;
    record_exchange exchange;
    list listings;    /* Of facet_listing: those that meet on this rank. */
    list open, fixed; /* Of facet_match. */
} facet_search;

static const list *parts_of(const hlg_heat *heat)
{
    return &((const element_parts *)heat->parts)->parts;
}

static const element_part *part_at(const hlg_heat *heat, int64_t index)
{
    return ((element_part **)parts_of(heat)->items)[index];
}

static void post_listing(facet_search *search, element_kind kind, const local_index *nodes,
                         facet_listing listing)
{
    const hlg_mesh *mesh = search->run->heat->mesh;
    listing.rank = mesh->context->rank;
    for (int corner = 0; corner < MOST_CORNERS; corner++) {
        global_index vertex = corner < ELEMENT_TYPES[kind].corners
                                  ? mesh_global_index(mesh, nodes[corner])
                                  : NO_GLOBAL_INDEX;
        int at = corner;
        for (; at > 0 && listing.corners[at - 1] > vertex; at--)
            listing.corners[at] = listing.corners[at - 1];
        listing.corners[at] = vertex;
    }
    *(facet_listing *)record_exchange_post(
        &search->exchange, layout_owner(&mesh->layout, listing.corners[0])) = listing;
}

/* A side's facets are numbered as in the parts of its rules. counts[sides] is scratch space. */
static void post_facets(facet_search *search, element_kind kind, local_index *counts)
{
    const hlg_heat *heat = search->run->heat;
    const mesh_block *block = &heat->mesh->blocks[kind];
    const list *outer = &((const element_parts *)heat->parts)->outer[kind];
    int width = ELEMENT_TYPES[kind].nodes;
    facet_listing listing = {.list = (int16_t)kind};
    memset(counts, 0, (size_t)heat->report->sides * sizeof *counts);
    for (int64_t i = 0; block->tags && i < block->listed; i++) {
        if (i == 0 || block->tags[i] != block->tags[i - 1])
            listing.side = (int32_t)group_of_tag(heat, heat->mesh->dimension - 1, block->tags[i]);
        if (listing.side == NO_GROUP)
            continue;
        listing.item = counts[listing.side]++;
        post_listing(search, kind, block->cells.nodes + i * width, listing);
    }
    listing.side = (int32_t)heat->report->all_sides;
    for (int64_t i = 0; i < outer->count / width; i++) {
        listing.item = (local_index)i;
        post_listing(search, kind, (const local_index *)outer->items + i * width, listing);
    }
}

/* Posts the faces whose nodes are all fixed. */
static void post_faces(facet_search *search, int64_t part_index)
{
    const hlg_heat *heat = search->run->heat;
    const element_part *part = part_at(heat, part_index);
    const element_face *faces = ELEMENT_TYPES[part->kind].faces;
    for (int64_t cell = 0; cell < part->cells.count; cell++) {
        const local_index *nodes = part->cells.nodes + cell * part->cells.width;
        int fixed = 0;
        for (int node = 0; node < part->cells.width; node++)
            fixed += heat->dirichlet_rule[nodes[node]] != 0;
        for (int face = 0; fixed >= heat->mesh->dimension && faces[face].kind != ELEMENT_POINT;
             face++) {
            local_index on_face[MOST_FACE_NODES] = {0};
            bool is_fixed = true;
            for (int node = 0; node < ELEMENT_TYPES[faces[face].kind].nodes; node++) {
                on_face[node] = nodes[faces[face].nodes[node]];
                is_fixed &= heat->dirichlet_rule[on_face[node]] != 0;
            }
            if (is_fixed)
                post_listing(search, faces[face].kind, on_face,
                             (facet_listing){.side = NO_GROUP,
                                             .list = (int16_t)part_index,
                                             .face = (int16_t)face,
                                             .item = (local_index)cell});
        }
    }
}

static void receive_listings(void *user, void *records, int64_t count)
{
    facet_search *search = user;
    list_append(search->shares->scratch, &search->listings, records, count, sizeof(facet_listing));
}

static void receive_answers(void *user, void *records, int64_t count)
{
    facet_search *search = user;
    for (const facet_answer *answer = records; count-- > 0; answer++)
        list_append(search->shares->scratch, answer->is_fixed ? &search->fixed : &search->open,
                    &answer->match, 1, sizeof answer->match);
}

/* Answers the listings from `first` to before `end`, which are all of one facet. */
static void answer_facet(facet_search *search, const facet_listing *first, const facet_listing *end)
{
    const reported_group *sides = search->run->heat->report->groups;
    bool is_fixed = false;
    for (const facet_listing *each = first; each < end; each++)
        is_fixed |= each->side != NO_GROUP && sides[each->side].is_fixed;
    for (const facet_listing *asker = first; asker < end; asker++) {
        bool is_face = asker->side == NO_GROUP;
        if (is_face ? !is_fixed : !sides[asker->side].is_open)
            continue;
        for (const facet_listing *other = first; other < end; other++) {
            if (other->side == NO_GROUP || other->side == asker->side)
                continue;
            facet_answer *answer = record_exchange_post(&search->exchange, asker->rank);
            *answer = (facet_answer){
                is_face
                    ? (facet_match){.fixed = {asker->list, asker->face, asker->item, other->side}}
                    : (facet_match){.open = {asker->side, asker->list, other->side, asker->item}},
                is_face};
        }
    }
}

/* Collective. Fills search->open and search->fixed. */
static hlg_status exchange_listings(facet_search *search)
{
    const hlg_heat *heat = search->run->heat;
    hlg_context *context = heat->context;
    local_index *counts = TAKE(search->shares->scratch, local_index, heat->report->sides);
    TRY(record_exchange_open(context, &search->exchange, sizeof(facet_listing), receive_listings,
                             search));
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        if (ELEMENT_TYPES[kind].dimension == heat->mesh->dimension - 1)
            post_facets(search, (element_kind)kind, counts);
    for (int64_t i = 0; heat->dirichlet_rule && i < parts_of(heat)->count; i++)
        if (!part_at(heat, i)->side_rule)
            post_faces(search, i);
    TRY(record_exchange_close(&search->exchange));

    facet_listing *listings = search->listings.items;
    int64_t count = search->listings.count;
    sort_by_leading_words(context, listings, count, sizeof *listings, MOST_CORNERS);
    TRY(record_exchange_open(context, &search->exchange, sizeof(facet_answer), receive_answers,
                             search));
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && memcmp(listings[first].corners, listings[end].corners,
                                     sizeof listings->corners) == 0)
            end++;
        answer_facet(search, listings + first, listings + end);
    }
    return record_exchange_close(&search->exchange);
}

/* Returns the end of the run of matches that have the same first `words` words as that at `first`.
 */
static int64_t end_of_run(const list *matches, int64_t first, size_t words)
{
    const facet_match *match = matches->items;
    int64_t end = first;
    while (end < matches->count && memcmp(&match[first], &match[end], words * sizeof(int64_t)) == 0)
        end++;
    return end;
}

/* Adds to a side the inflow of each rule on another side, through the facets that both have. */
static void add_overlap(facet_search *search, const facet_match *matches, int64_t count)
{
    heat_run *run = search->run;
    local_index *items = TAKE(search->shares->scratch, local_index, count);
    for (int64_t i = 0; items && i < count; i++)
        items[i] = (local_index)matches[i].open.item;
    patch overlap = {.kind = PATCH_CELLS,
                     .group = matches->open.side,
                     .items = keep_on_device(run, items, count, sizeof *items),
                     .count = count};
    for (int64_t i = 0; i < parts_of(run->heat)->count; i++) {
        const element_part *part = part_at(run->heat, i);
        overlap.load = &part->terms.load;
        overlap.transfer = &part->terms.transfer;
        overlap.work = &part->work;
        if (part->side_rule && part->kind == matches->open.kind &&
            side_of_rule(run->heat, part->side_rule) == matches->open.rule_side)
            add_patch(run, overlap);
    }
}

/* The matches are of one face of the cells of one part, by rising cell. */
static void add_face_set(facet_search *search, const facet_match *matches, int64_t count)
{
    heat_run *run = search->run;
    share_plan *shares = search->shares;
    const element_part *part = part_at(run->heat, matches->fixed.part);
    const element_face *face = &ELEMENT_TYPES[part->kind].faces[matches->fixed.face];
    int width = ELEMENT_TYPES[face->kind].nodes;
    face_set faces = {.work = &part->work,
                      .terms = &part->terms,
                      .face = (int)matches->fixed.face,
                      .first_share = shares->vertices.count};
    const struct shared_references *references = references_of(run->heat, face->kind);
    local_index *cells = TAKE(shares->scratch, local_index, count);
    if (!cells)
        return;
    for (int64_t i = 0; i < count; i++) {
        int64_t cell = matches[i].fixed.cell;
        if (i == 0 || cell != matches[i - 1].fixed.cell) {
            cells[faces.count++] = (local_index)cell;
            for (int node = 0; node < width; node++)
                add_share(shares, part->cells.nodes[cell * part->cells.width + face->nodes[node]]);
        }
        for (int node = 0; node < width; node++)
            give_share(shares, (local_index)(shares->vertices.count - width + node),
                       matches[i].fixed.side);
    }
    faces.reference = references->on_device;
    faces.items = keep_on_device(run, cells, faces.count, sizeof *cells);
    list_append(&run->memory, &run->gauges->face_sets, &faces, 1, sizeof faces);
}

hlg_status heat_match_facets(heat_run *run, share_plan *shares)
{
    enum { MATCH_WORDS = sizeof(facet_match) / sizeof(int64_t) };
    hlg_context *context = run->heat->context;
    facet_search search = {.run = run, .shares = shares};
    TRY(exchange_listings(&search));
    pool_drop(shares->scratch, search.listings.items);
    facet_match *open = search.open.items;
    facet_match *fixed = search.fixed.items;
    sort_by_leading_words(context, open, search.open.count, sizeof *open, MATCH_WORDS);
    sort_by_leading_words(context, fixed, search.fixed.count, sizeof *fixed, MATCH_WORDS);
    for (int64_t first = 0, end = 0; first < search.open.count; first = end) {
        end = end_of_run(&search.open, first, 3);
        add_overlap(&search, open + first, end - first);
    }
    for (int64_t first = 0, end = 0; first < search.fixed.count; first = end) {
        end = end_of_run(&search.fixed, first, 2);
        add_face_set(&search, fixed + first, end - first);
    }
    return agree(context);
}
