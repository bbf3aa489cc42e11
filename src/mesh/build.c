/* From a file's nodes and cells, which any rank may hold, to a partitioned mesh.
 *
 * A distributed directory of the node ids collects each node's coordinates and uses. The nodes that
 * are in a cell are numbered in id order, and divided among the ranks as the vertices. Each cell
 * then goes to the owner of its lowest vertex, which removes repeats and checks its shape. */
#include "mesh/build.h"

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/sort.h"
#include "layout/directory.h"
#include "mesh/degenerate.h"

enum { NODE_DEFINED = 1, NODE_IN_CELL = 2, NODE_IN_BOUNDARY = 4 };

typedef struct node_record {
    int64_t number, flags;
    vector3 point;
} node_record;

typedef struct mesh_builder {
    hlg_mesh *mesh;
    mesh_source *source;
    intern_table nodes; /* The ids that this rank has read; cells refer to them by index. */
    /* [nodes.count] each one's position in the directory; later its vertex in the mesh, or -1. */
    global_index *numbers;
    directory id_directory;
    node_record *known; /* The merged record of each node in this rank's part of the directory. */
    node_numbering numbering;
    element_kind arriving;
    list arrived_nodes, arrived_tags;
    list
        detached; /* Of key_value: the dimensions and tags of cells with a node outside the mesh. */
} mesh_builder;

static void merge_node_records(void *user, void *records, int64_t count)
{
    mesh_builder *builder = user;
    for (const node_record *record = records; count-- > 0; record++) {
        node_record *known = &builder->known[record->number];
        if (known->flags & record->flags & NODE_DEFINED)
            fail(builder->mesh->context, HLG_BAD_INPUT, "%s: node %" PRId64 " is defined twice",
                 builder->source->path, builder->id_directory.ids[record->number]);
        known->point = record->flags & NODE_DEFINED ? record->point : known->point;
        known->flags |= record->flags;
    }
}

static void post_node(mesh_builder *builder, record_exchange *exchange, int64_t node, int64_t flags,
                      vector3 point)
{
    int holder = range_holding(builder->id_directory.starts, builder->mesh->context->ranks,
                               builder->numbers[node]);
    *(node_record *)record_exchange_post(exchange, holder) =
        (node_record){builder->numbers[node] - builder->id_directory.starts[holder], flags, point};
}

static int64_t directory_share(const mesh_builder *builder)
{
    const int64_t *range = builder->id_directory.starts + builder->mesh->context->rank;
    return range[1] - range[0];
}

/* Collective. Builds the directory, and sends each node's coordinates and uses to the rank that
 * holds its id there. */
static hlg_status gather_nodes(mesh_builder *builder)
{
    mesh_source *source = builder->source;
    pool *scratch = &source->memory;
    int64_t *defined = source->node_ids.items;
    for (int64_t i = 0; i < source->node_ids.count; i++)
        defined[i] = intern(&builder->nodes, defined[i]);
    list uses = {0};
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        int64_t *words = source->cells[kind].items;
        bool inner = ELEMENT_TYPES[kind].dimension == builder->mesh->dimension;
        for (int64_t cell = 0; cell < source->cells[kind].count;
             cell += 1 + ELEMENT_TYPES[kind].nodes)
            for (int64_t *node = words + cell + 1; node <= words + cell + ELEMENT_TYPES[kind].nodes;
                 node++) {
                *node = intern(&builder->nodes, *node);
                if (*node < uses.count || extend_with_zeros(scratch, &uses, *node + 1))
                    ((int64_t *)uses.items)[*node] |= inner ? NODE_IN_CELL : NODE_IN_BOUNDARY;
            }
    }
    intern_seal(&builder->nodes);
    builder->numbers = builder->nodes.keys;
    TRY(directory_build(scratch, builder->nodes.keys, builder->nodes.count, builder->numbers,
                        &builder->id_directory));
    builder->known = TAKE_ZEROED(scratch, node_record, directory_share(builder));

    record_exchange exchange;
    TRY(record_exchange_open(scratch->context, &exchange, sizeof(node_record), merge_node_records,
                             builder));
    for (int64_t i = 0; i < source->node_ids.count; i++)
        post_node(builder, &exchange, defined[i], NODE_DEFINED,
                  ((const vector3 *)source->points.items)[i]);
    for (int64_t node = 0; node < uses.count; node++)
        post_node(builder, &exchange, node, ((const int64_t *)uses.items)[node],
                  vector_of(0, 0, 0));
    return record_exchange_close(&exchange);
}

/* Collective. Numbers the nodes in use, and gives each owner its ids and coordinates[3][owned]. */
static hlg_status place_vertices(mesh_builder *builder, int64_t **coordinates)
{
    hlg_mesh *mesh = builder->mesh;
    hlg_context *context = mesh->context;
    pool *scratch = &builder->source->memory;
    int64_t count = directory_share(builder);
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        used += (builder->known[i].flags & NODE_IN_CELL) != 0;
        if (!(builder->known[i].flags & NODE_DEFINED))
            fail(context, HLG_BAD_INPUT,
                 "%s: an element has the node %" PRId64 ", which is not defined",
                 builder->source->path, builder->id_directory.ids[i]);
    }
    int64_t vertices = sum_over_ranks(context, used);
    if (vertices == builder->id_directory.starts[context->ranks] &&
        builder->source->parts.count > 0) {
        mesh->layout.parts = copy_parts(&mesh->memory, builder->source->parts);
        mesh->layout.partition = PARTITION_STORED;
    }
    TRY(mesh_partition(mesh, vertices));
    if (mesh->vertices < builder->id_directory.starts[context->ranks])
        notify(context, HLG_EVENT_NOTE, "%s: %" PRId64 " node(s) are in no cell, and are left out",
               builder->source->path,
               builder->id_directory.starts[context->ranks] - mesh->vertices);

    int64_t owned = mesh->layout.starts[context->rank + 1] - mesh->layout.starts[context->rank];
    mesh->layout.ids = TAKE(&mesh->memory, int64_t, owned);
    *coordinates = TAKE(scratch, int64_t, 3 * owned);
    global_index *renumbered = TAKE(scratch, global_index, count);
    int64_t *words = TAKE(scratch, int64_t, 5 * used); /* Positions, ids, and each coordinate. */
    TRY(agree(context));
    global_index first = sum_over_earlier_ranks(context, used);
    for (int64_t i = 0, at = 0; i < count; i++) {
        renumbered[i] = builder->known[i].flags & NODE_IN_CELL ? first + at : -1;
        vector3 point = builder->known[i].point;
        const int64_t values[] = {renumbered[i], builder->id_directory.ids[i], bits_of(point.x),
                                  bits_of(point.y), bits_of(point.z)};
        for (int64_t v = 0; renumbered[i] >= 0 && v < 5; v++)
            words[v * used + at] = values[v];
        at += renumbered[i] >= 0;
    }
    for (int64_t v = 1; v < 5; v++)
        TRY(store_words(context, mesh->layout.starts,
                        v == 1 ? mesh->layout.ids : *coordinates + (v - 2) * owned, words, used,
                        words + v * used));
    return fetch_words(context, builder->id_directory.starts, renumbered, builder->numbers,
                       builder->nodes.count, builder->numbers);
}

static void take_cells(void *user, void *records, int64_t count)
{
    mesh_builder *builder = user;
    int width = ELEMENT_TYPES[builder->arriving].nodes;
    local_index *nodes =
        EXTEND(&builder->mesh->memory, &builder->arrived_nodes, local_index, count * width);
    int64_t *tags =
        nodes ? EXTEND(&builder->mesh->memory, &builder->arrived_tags, int64_t, count) : NULL;
    for (const int64_t *word = records; tags && count-- > 0;) {
        *tags++ = *word++;
        for (int node = 0; node < width; node++)
            *nodes++ = number_node(&builder->numbering, *word++);
    }
}

/* Collective. Sends each cell of one kind to the owner of its lowest vertex. Drops the boundary
 * cells that are in no group, or that have a node outside the mesh. */
static hlg_status send_cells(mesh_builder *builder, element_kind kind)
{
    hlg_mesh *mesh = builder->mesh;
    list *given = &builder->source->cells[kind];
    int width = ELEMENT_TYPES[kind].nodes;
    size_t bytes = (size_t)(1 + width) * sizeof(int64_t);
    builder->arriving = kind;
    builder->arrived_nodes = builder->arrived_tags = (list){0};
    record_exchange exchange;
    TRY(record_exchange_open(mesh->context, &exchange, bytes, take_cells, builder));
    for (int64_t at = 0; at < given->count; at += 1 + width) {
        int64_t *cell = (int64_t *)given->items + at;
        global_index lowest = INT64_MAX;
        for (int node = 1; node <= width; node++) {
            cell[node] = builder->numbers[cell[node]];
            lowest = LESSER(lowest, cell[node]);
        }
        key_value group = {ELEMENT_TYPES[kind].dimension, cell[0]};
        if (lowest < 0 &&
            (builder->detached.count == 0 ||
             memcmp(&group, (key_value *)builder->detached.items + builder->detached.count - 1,
                    sizeof group) != 0))
            list_append(&builder->source->memory, &builder->detached, &group, 1, sizeof group);
        if (lowest >= 0 && (cell[0] != NO_TAG || ELEMENT_TYPES[kind].dimension == mesh->dimension))
            memcpy(record_exchange_post(
                       &exchange, range_holding(mesh->layout.starts, mesh->context->ranks, lowest)),
                   cell, bytes);
    }
    pool_drop(&builder->source->memory, given->items);
    TRY(record_exchange_close(&exchange));
    mesh_block *block = &mesh->blocks[kind];
    block->cells.nodes = builder->arrived_nodes.items;
    block->tags = builder->arrived_tags.items;
    block->listed = block->cells.count = builder->arrived_tags.count;
    return HLG_OK;
}

static bool has_all_of(const local_index *nodes, const local_index *wanted, int width)
{
    int found = 0;
    for (int i = 0; i < width; i++) {
        bool there = false;
        for (int node = 0; node < width; node++)
            there |= nodes[node] == wanted[i];
        found += there;
    }
    return found == width;
}

/* Returns the index of the cell's set of nodes among the sets seen before, or the next new index.
 * `distinct` holds the nodes of those sets, to resolve hash collisions. The same nodes with another
 * `salt` count as another cell. */
static int64_t identify_cell(intern_table *seen, const local_index *distinct,
                             const local_index *nodes, int width, int64_t salt)
{
    uint64_t hash = mix((uint64_t)salt);
    for (int node = 0; node < width; node++)
        hash += mix((uint64_t)nodes[node] + 1);
    for (;; hash++) {
        int64_t known = seen->count;
        int64_t number = intern(seen, (int64_t)hash);
        if (number == known || failed(seen->owner->context) ||
            has_all_of(distinct + number * width, nodes, width))
            return number;
    }
}

/* Moves repeated cells to the end of the block, so that each cell is assembled only once. Gmsh
 * lists a cell once for each group that it is in, and reverses its orientation where the group has
 * the cell's entity with a minus sign. */
static void set_repeats_aside(hlg_mesh *mesh, mesh_block *block)
{
    pool scratch = pool_open(mesh->context);
    intern_table seen = intern_open(&scratch);
    list repeats = {0};
    int width = block->cells.width;
    size_t bytes = (size_t)width * sizeof(local_index);
    local_index *nodes = block->cells.nodes;
    int64_t count = 0;
    for (int64_t cell = 0; cell < block->listed && !failed(mesh->context); cell++) {
        int64_t number = identify_cell(&seen, nodes, nodes + cell * width, width, 0);
        key_value *repeat = number < count ? EXTEND(&scratch, &repeats, key_value, 1) : NULL;
        if (repeat) {
            *repeat = (key_value){number, block->tags[cell]};
            continue;
        }
        memmove(nodes + count * width, nodes + cell * width, bytes);
        block->tags[count++] = block->tags[cell];
    }
    block->cells.count = count;
    block->originals = TAKE(&mesh->memory, int64_t, repeats.count);
    for (int64_t i = 0; block->originals && i < repeats.count; i++) {
        key_value repeat = ((const key_value *)repeats.items)[i];
        block->originals[i] = repeat.key;
        block->tags[count + i] = repeat.value;
        memcpy(nodes + (count + i) * width, nodes + repeat.key * width, bytes);
    }
    pool_close(&scratch);
}

/* A group may list a facet twice, as when it has a curve with both signs. It counts once. */
static void drop_repeated_facets(hlg_mesh *mesh, mesh_block *block)
{
    pool scratch = pool_open(mesh->context);
    intern_table seen = intern_open(&scratch);
    int width = block->cells.width;
    local_index *nodes = block->cells.nodes;
    int64_t count = 0;
    for (int64_t cell = 0; cell < block->listed && !failed(mesh->context); cell++) {
        if (identify_cell(&seen, nodes, nodes + cell * width, width, block->tags[cell]) < count)
            continue;
        memmove(nodes + count * width, nodes + cell * width, (size_t)width * sizeof *nodes);
        block->tags[count++] = block->tags[cell];
    }
    block->listed = block->cells.count = count;
    pool_close(&scratch);
}

/* Collective. Marks the groups that have cells outside the mesh. A solver later refuses a condition
 * on such a group. Without a solver this warns, because a stored mesh loses the mark. */
static hlg_status mark_detached_groups(mesh_builder *builder)
{
    int64_t count = 0;
    const key_value *detached =
        gather_everywhere(&builder->source->memory, &builder->detached, sizeof *detached, &count);
    for (int64_t i = 0; detached && i < count; i++) {
        mesh_group *group = mesh_group_of(builder->mesh, (int)detached[i].key, detached[i].value);
        if (group && !group->has_detached_cells && !builder->mesh->context->plan->solver)
            notify(builder->mesh->context, HLG_EVENT_WARNING,
                   "%s: elements of the group '%s' touch no cell, and are left out",
                   builder->source->path, group->name);
        if (group)
            group->has_detached_cells = true;
    }
    return builder->mesh->context->status;
}

/* Collective. Sets the points of the owned vertices and the ghosts from coordinates[3][owned]. */
static hlg_status set_points(hlg_mesh *mesh, const int64_t *coordinates, pool *scratch)
{
    int64_t owned = mesh->layout.halo.owned;
    int64_t *words = TAKE(scratch, int64_t, mesh_columns(mesh));
    TRY(agree(mesh->context));
    for (int64_t axis = 0; axis < 3; axis++) {
        memcpy(words, coordinates + axis * owned, (size_t)owned * sizeof *words);
        TRY(attribute_update_ghosts(&mesh->layout, words));
        for (int64_t vertex = 0; vertex < mesh_columns(mesh); vertex++) {
            vector3 *point = &mesh->points[vertex];
            *(axis == 0 ? &point->x : axis == 1 ? &point->y : &point->z) = double_of(words[vertex]);
        }
    }
    return HLG_OK;
}

/* Collective. Gives every rank the named groups, which rank 0 has read. */
static hlg_status share_names(hlg_mesh *mesh, const list *names)
{
    int64_t count = max_over_ranks(mesh->context, names->count);
    mesh_group *groups = EXTEND(&mesh->memory, &mesh->groups, mesh_group, count);
    TRY(agree(mesh->context));
    if (names->count > 0)
        memcpy(groups, names->items, (size_t)names->count * sizeof *groups);
    broadcast(mesh->context, groups, (size_t)count * sizeof *groups, 0);
    return HLG_OK;
}

hlg_status mesh_build(hlg_mesh *mesh, mesh_source *source)
{
    hlg_context *context = mesh->context;
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        mesh->dimension =
            source->cells[kind].count > 0 ? ELEMENT_TYPES[kind].dimension : mesh->dimension;
    mesh->dimension = (int)max_over_ranks(context, mesh->dimension);
    if (mesh->dimension < 2)
        return fail(
            context, HLG_BAD_INPUT,
            "%s: the mesh has no surface or volume cells; Gmsh saves only those in a physical "
            "group, once there is any",
            source->path);
    for (int64_t i = 0; i < source->names.count; i++)
        source->has_volumes |= ((const mesh_group *)source->names.items)[i].dimension == 3;
    if (mesh->dimension == 2 && !source->is_shell && max_over_ranks(context, source->has_volumes))
        return fail(context, HLG_BAD_INPUT,
                    "%s: the model has a volume, but the mesh has only surface cells; in Gmsh, add "
                    "a Physical Volume and "
                    "mesh in 3D, or pass --shell if the surface is what is meant",
                    source->path);

    mesh_builder builder = {.mesh = mesh, .source = source, .nodes = intern_open(&source->memory)};
    int64_t *coordinates = NULL;
    TRY(share_names(mesh, &source->names));
    TRY(gather_nodes(&builder));
    TRY(place_vertices(&builder, &coordinates));
    if (source->labels)
        TRY(fetch_words(context, source->label_starts, source->labels, mesh->layout.ids,
                        mesh->layout.starts[context->rank + 1] - mesh->layout.starts[context->rank],
                        mesh->layout.ids));
    builder.numbering = numbering_open(&source->memory, mesh->layout.starts);
    for (int kind = 0; kind < ELEMENT_KINDS; kind++) {
        TRY(send_cells(&builder, (element_kind)kind));
        if (ELEMENT_TYPES[kind].dimension == mesh->dimension)
            set_repeats_aside(mesh, &mesh->blocks[kind]);
        else
            drop_repeated_facets(mesh, &mesh->blocks[kind]);
    }
    TRY(mesh_close_blocks(mesh, &builder.numbering));
    TRY(mark_detached_groups(&builder));
    TRY(set_points(mesh, coordinates, &source->memory));
    for (int kind = 0; kind < ELEMENT_KINDS; kind++)
        if (ELEMENT_TYPES[kind].dimension == mesh->dimension)
            mesh_check_cells(mesh, (element_kind)kind, source->path);
    return agree(context);
}
