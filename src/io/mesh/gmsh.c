/* Reading Gmsh's MSH files, versions 2.2 and 4.1, text and binary. Rank 0 parses the file, and
 * sends nodes and elements to the ranks in turn as it reads them, so no rank holds the whole
 * mesh. */
#include "io/mesh/readers.h"

#include <stdio.h>

#include "comm/record_exchange.h"
#include "io/mesh/gmsh_input.h"
#include "io/text/signature.h"
#include "mesh/build.h"

/* An item's kind is an element_kind or one of these. Version 4 lists a block's node ids before
 * their coordinates, so the two are separate items. Each kind is counted by itself, so the nth id
 * and the nth point reach the same rank. */
enum { ITEM_NODE_ID = ELEMENT_KINDS, ITEM_POINT };
enum { ITEMS_PER_TURN = 1024, RECORD_WORDS = 11 };

/* What rank 0 sends. An element's words are its physical group and then its nodes. One of more than
 * ten nodes takes several records, so that the others need not be padded to its size. */
typedef struct item_record {
    int32_t kind, count;
    int64_t words[RECORD_WORDS];
} item_record;

/* A point, curve, surface or volume of the model, or the piece of one in a partition. */
typedef struct entity {
    int64_t first_group, groups; /* Its range of the reader's `entity_groups`. */
    int64_t partition;           /* 0 unless it lies in exactly one. */
} entity;

typedef struct gmsh_reader {
    gmsh_input in;
    mesh_source *source;
    record_exchange exchange;
    int64_t sent[ITEM_POINT + 1];
    int version; /* 0 until the format is read. */
    bool has_nodes, has_elements, has_grouped_element;
    intern_table entity_keys;
    list entities;      /* Of entity, in step with the keys. */
    list entity_groups; /* Of int64_t. */
    int64_t partitions; /* 0 if the mesh is not partitioned. */
    int64_t first_partition;
    bool has_second_partition;
} gmsh_reader;

static void store_items(void *user, void *records, int64_t count)
{
    mesh_source *source = user;
    for (const item_record *next = records; count-- > 0; next++) {
        bool is_cell = next->kind < ELEMENT_KINDS;
        list *into = is_cell                    ? &source->cells[next->kind]
                     : next->kind == ITEM_POINT ? &source->points
                                                : &source->node_ids;
        size_t bytes = next->kind == ITEM_POINT ? sizeof(vector3) : sizeof(int64_t);
        int64_t items = is_cell ? next->count : 1;
        void *added = list_extend(&source->memory, into, items, bytes);
        if (added)
            memcpy(added, next->words, (size_t)items * bytes);
    }
}

static void send_item(gmsh_reader *reader, int kind, const int64_t *words, int count)
{
    hlg_context *context = reader->in.file->context;
    reader->has_grouped_element |= kind < ELEMENT_KINDS && words[0] != NO_TAG;
    int rank = (int)(reader->sent[kind]++ / ITEMS_PER_TURN % context->ranks);
    for (int first = 0; first < count; first += RECORD_WORDS) {
        item_record *record = record_exchange_post(&reader->exchange, rank);
        *record = (item_record){.kind = kind, .count = LESSER(count - first, RECORD_WORDS)};
        for (int word = 0; word < record->count; word++)
            record->words[word] = words[first + word];
    }
    if (reader->sent[kind] % (64 * (int64_t)ITEMS_PER_TURN) == 0)
        show_progress(context, "reading %s: %" PRId64 " MiB", reader->source->path,
                      stream_position(&reader->in.file->stream) >> 20);
}

static void read_format(gmsh_reader *reader)
{
    gmsh_input *in = &reader->in;
    double version = gmsh_real(in);
    bool binary = gmsh_text_integer(in) != 0;
    in->size_bytes = (int)gmsh_text_integer(in);
    if ((version >= 2 && version < 3) || version == 4.1)
        reader->version = (int)version;
    else
        gmsh_fail(in, "MSH version %g is not read; save the mesh as 4.1 or 2.2", version);
    in->binary = binary;
    if (binary &&
        (gmsh_int(in) != 1 || (in->size_bytes != 8 && (in->size_bytes != 4 || version < 4))))
        gmsh_fail(in, "the file has another byte order or word size; save the mesh as text");
}

static void read_names(gmsh_reader *reader)
{
    gmsh_input *in = &reader->in;
    for (int64_t count = gmsh_text_integer(in); count > 0 && gmsh_ok(in); count--) {
        mesh_group group = {.dimension = (int)gmsh_text_integer(in)};
        group.tag = gmsh_text_integer(in);
        slice name = slice_of("");
        next_token(&in->row, &name);
        snprintf(group.name, sizeof group.name, "%.*s", (int)slice_length(name), name.start);
        mesh_group *added =
            group.name[0] && group.dimension >= 0 && group.dimension <= 3
                ? EXTEND(&reader->source->memory, &reader->source->names, mesh_group, 1)
                : NULL;
        if (added)
            *added = group;
    }
}

static int64_t entity_key(int64_t dimension, int64_t tag)
{
    return (int64_t)((uint64_t)tag * 4 + (uint64_t)dimension);
}

/* An entity that the file does not define has no groups. */
static entity find_entity(const gmsh_reader *reader, int64_t dimension, int64_t tag)
{
    local_index at = reader->entities.count > 0
                         ? *intern_slot(&reader->entity_keys, entity_key(dimension, tag))
                         : NO_LOCAL_INDEX;
    return at < reader->entities.count ? ((const entity *)reader->entities.items)[at] : (entity){0};
}

/* Reads the parent and the partitions of a partitioned entity. The entity takes its parent's
 * physical groups, since those that it lists itself may be Gmsh's own. A parent of a higher
 * dimension marks an interface between partitions, which is no part of the model. */
static entity read_entity_parent(gmsh_reader *reader, int dimension)
{
    gmsh_input *in = &reader->in;
    int64_t parent_dimension = gmsh_int(in);
    int64_t parent = gmsh_int(in);
    entity piece =
        parent_dimension == dimension ? find_entity(reader, dimension, parent) : (entity){0};
    int64_t partitions = gmsh_size(in);
    for (int64_t i = 0; i < partitions && gmsh_ok(in); i++)
        piece.partition = gmsh_int(in);
    piece.partition = partitions == 1 ? piece.partition : 0;
    return piece;
}

static void read_entity(gmsh_reader *reader, int dimension, bool is_partitioned)
{
    gmsh_input *in = &reader->in;
    pool *memory = &in->file->memory;
    int64_t key = entity_key(dimension, gmsh_int(in));
    entity described = is_partitioned ? read_entity_parent(reader, dimension)
                                      : (entity){.first_group = reader->entity_groups.count};
    gmsh_skip_reals(in, dimension == 0 ? 3 : 6);
    for (int64_t groups = gmsh_size(in); groups > 0 && gmsh_ok(in); groups--) {
        int64_t tag = imaxabs((int32_t)gmsh_int(in)); /* The sign is an orientation. */
        int64_t *kept = is_partitioned ? NULL : EXTEND(memory, &reader->entity_groups, int64_t, 1);
        if (kept) {
            *kept = tag;
            described.groups++;
        }
    }
    for (int64_t bounding = dimension > 0 ? gmsh_size(in) : 0; bounding > 0 && gmsh_ok(in);
         bounding--)
        gmsh_int(in);

    if (intern(&reader->entity_keys, key) != reader->entities.count)
        gmsh_fail(in, "an entity is defined twice");
    entity *added = gmsh_ok(in) ? EXTEND(memory, &reader->entities, entity, 1) : NULL;
    if (added)
        *added = described;
}

static void read_entities(gmsh_reader *reader, bool are_partitioned)
{
    gmsh_input *in = &reader->in;
    if (are_partitioned) {
        reader->partitions = gmsh_size(in);
        for (int64_t ghosts = gmsh_size(in); ghosts > 0 && gmsh_ok(in); ghosts--) {
            gmsh_int(in);
            gmsh_int(in);
        }
    }
    int64_t counts[4];
    for (int dimension = 0; dimension < 4; dimension++)
        counts[dimension] = gmsh_size(in);
    reader->source->has_volumes |= counts[3] > 0;
    for (int dimension = 0; dimension < 4; dimension++)
        for (int64_t i = 0; i < counts[dimension] && gmsh_ok(in); i++)
            read_entity(reader, dimension, are_partitioned);
}

static void read_point(gmsh_reader *reader)
{
    int64_t point[3];
    for (int axis = 0; axis < 3; axis++)
        point[axis] = bits_of(gmsh_real(&reader->in));
    send_item(reader, ITEM_POINT, point, 3);
}

/* Version 4's sections start with a count of blocks, and three totals that are not needed. */
static int64_t read_block_count(gmsh_input *in)
{
    int64_t blocks = gmsh_size(in);
    for (int total = 0; total < 3; total++)
        gmsh_size(in);
    return blocks;
}

/* A parametric node also names its entity and, on a curve or a surface, its place there. */
static void read_nodes_2(gmsh_reader *reader, bool parametric)
{
    gmsh_input *in = &reader->in;
    for (int64_t count = gmsh_text_integer(in); count > 0 && gmsh_ok(in); count--) {
        send_item(reader, ITEM_NODE_ID, &(int64_t){gmsh_int(in)}, 1);
        read_point(reader);
        if (!parametric)
            continue;
        int64_t dimension = gmsh_int(in);
        gmsh_int(in);
        gmsh_skip_reals(in, dimension < 3 ? dimension : 0);
    }
}

static void read_nodes_4(gmsh_reader *reader)
{
    gmsh_input *in = &reader->in;
    for (int64_t blocks = read_block_count(in); blocks > 0 && gmsh_ok(in); blocks--) {
        int64_t dimension = gmsh_int(in);
        gmsh_int(in);
        int64_t parameters = gmsh_int(in) ? dimension : 0;
        int64_t count = gmsh_size(in);
        for (int64_t i = 0; i < count && gmsh_ok(in); i++)
            send_item(reader, ITEM_NODE_ID, &(int64_t){gmsh_size(in)}, 1);
        for (int64_t i = 0; i < count && gmsh_ok(in); i++) {
            read_point(reader);
            gmsh_skip_reals(in, parameters);
        }
    }
}

static element_kind kind_of(gmsh_input *in, int64_t type)
{
    element_kind kind = element_of_gmsh_type(type);
    if (kind != ELEMENT_KINDS)
        return kind;
    gmsh_fail(in,
              "Gmsh element type %" PRId64
              " is not supported; use first-order elements, or second-order "
              "triangles, quadrilaterals, tetrahedra and hexahedra",
              type);
    return ELEMENT_POINT;
}

/* A binary file gives the type and the number of tags once for a run of elements. */
static void read_elements_2(gmsh_reader *reader)
{
    gmsh_input *in = &reader->in;
    element_kind kind = ELEMENT_POINT;
    int64_t cell[1 + MOST_NODES];
    int64_t run = 0;
    int64_t tags = 0;
    for (int64_t count = gmsh_text_integer(in); count > 0 && gmsh_ok(in); count--, run--) {
        if (in->binary && run <= 0) {
            kind = kind_of(in, gmsh_int(in));
            run = gmsh_int(in);
            tags = gmsh_int(in);
        }
        gmsh_int(in);
        if (!in->binary) {
            kind = kind_of(in, gmsh_int(in));
            tags = gmsh_int(in);
        }
        cell[0] = NO_TAG;
        for (int64_t tag = 0; tag < tags && gmsh_ok(in); tag++) {
            int64_t value = gmsh_int(in);
            cell[0] = tag == 0 ? value : cell[0];
        }
        for (int node = 1; node <= ELEMENT_TYPES[kind].nodes; node++)
            cell[node] = gmsh_int(in);
        send_item(reader, (int)kind, cell, 1 + ELEMENT_TYPES[kind].nodes);
    }
}

static void note_partition(gmsh_reader *reader, int64_t partition)
{
    if (reader->first_partition == 0)
        reader->first_partition = partition;
    reader->has_second_partition |= partition != 0 && partition != reader->first_partition;
}

static void read_elements_4(gmsh_reader *reader)
{
    gmsh_input *in = &reader->in;
    const int64_t *groups = reader->entity_groups.items;
    for (int64_t blocks = read_block_count(in); blocks > 0 && gmsh_ok(in); blocks--) {
        int64_t dimension = gmsh_int(in);
        entity holder = find_entity(reader, dimension, gmsh_int(in));
        note_partition(reader, holder.partition);
        element_kind kind = kind_of(in, gmsh_int(in));
        int64_t cell[1 + MOST_NODES] = {0};
        for (int64_t count = gmsh_size(in); count > 0 && gmsh_ok(in); count--) {
            /* The first number is the element's id, which is not needed. The element is sent once
             * for each physical group of its entity. */
            for (int node = 0; node <= ELEMENT_TYPES[kind].nodes; node++)
                cell[node] = gmsh_size(in);
            for (int64_t group = 0; group < GREATER(holder.groups, 1); group++) {
                cell[0] = holder.groups > 0 ? groups[holder.first_group + group] : NO_TAG;
                send_item(reader, (int)kind, cell, 1 + ELEMENT_TYPES[kind].nodes);
            }
        }
    }
}

static bool warn_of_periodicity(gmsh_reader *reader)
{
    gmsh_input *in = &reader->in;
    if ((reader->version == 4 ? gmsh_size(in) : gmsh_text_integer(in)) > 0)
        notify(
            in->file->context, HLG_EVENT_WARNING,
            "%s: the mesh's periodic links are ignored; those sides are insulated unless they are "
            "given a condition",
            in->file->path);
    return false;
}

/* Returns whether the section was read whole, so that its $End line must come next. The caller
 * skips the rest of any other section. */
static bool read_section(gmsh_reader *reader, slice name)
{
    bool partitioned = slice_is(name, "PartitionedEntities");
    bool parametric = slice_is(name, "ParametricNodes");
    bool entities = partitioned || slice_is(name, "Entities");
    bool nodes = parametric || slice_is(name, "Nodes");
    bool elements = slice_is(name, "Elements");
    if ((entities || nodes || elements) && reader->version == 0)
        gmsh_fail(&reader->in, "expected $MeshFormat first");
    else if (slice_is(name, "MeshFormat") && reader->version == 0)
        read_format(reader);
    else if (slice_is(name, "PhysicalNames"))
        read_names(reader);
    else if (entities)
        read_entities(reader, partitioned);
    else if (nodes && reader->version == 2)
        read_nodes_2(reader, parametric);
    else if (nodes)
        read_nodes_4(reader);
    else if (elements)
        (reader->version == 2 ? read_elements_2 : read_elements_4)(reader);
    else if (slice_is(name, "Periodic"))
        return warn_of_periodicity(reader);
    else
        return false;
    reader->has_nodes |= nodes;
    reader->has_elements |= elements;
    return true;
}

static void read_sections(gmsh_reader *reader)
{
    gmsh_input *in = &reader->in;
    while (gmsh_next_line(in)) {
        slice line = slice_trim(in->row.rest);
        char end[64];
        if (!slice_has(line, '$') || (*line.start != '$' && in->file->lines_read > 1))
            continue;
        slice_cut(&line, '$'); /* On the first line a byte-order mark may precede it. */
        snprintf(end, sizeof end, "$End%.*s", (int)LESSER(slice_length(line), 50), line.start);
        in->row.exhausted = true;
        bool was_read = read_section(reader, slice_of(end + strlen("$End")));
        while (gmsh_ok(in)) {
            if (!gmsh_next_line(in))
                gmsh_fail(in, "the file is cut short before %s", end);
            else if (slice_is(slice_trim(in->row.rest), end))
                break;
            else if (was_read && !slice_is_empty(slice_trim(in->row.rest)))
                gmsh_fail(in, "expected %s; the section holds more than it declares", end);
        }
    }
}

static void check_complete(const gmsh_reader *reader)
{
    const gmsh_input *in = &reader->in;
    hlg_context *context = in->file->context;
    if (!reader->has_nodes || !reader->has_elements)
        gmsh_fail(in, "expected a Gmsh mesh, with $MeshFormat, $Nodes and $Elements");
    if (reader->partitions > 1 && !reader->has_second_partition)
        fail(context, HLG_BAD_INPUT,
             "%s: the file holds one of %" PRId64 " partitions; save the mesh in one file",
             in->file->path, reader->partitions);
    if (gmsh_ok(in) && reader->source->names.count > 0 && !reader->has_grouped_element)
        notify(context, HLG_EVENT_WARNING,
               "%s: the physical groups are all empty, as Mesh.SaveAll leaves them in MSH 2.2; "
               "save the mesh without it, or as 4.1",
               in->file->path);
}

hlg_status read_gmsh(mesh_source *source)
{
    hlg_context *context = source->memory.context;
    text_file file;
    gmsh_reader reader = {
        .in.file = &file, .source = source, .entity_keys = intern_open(&file.memory)};
    if (text_open(context, source->path, &file) == HLG_OK &&
        refuse_foreign_format(&file, "a Gmsh mesh (with meshio, the format 'gmsh')") == HLG_OK &&
        record_exchange_open(context, &reader.exchange, sizeof(item_record), store_items, source) ==
            HLG_OK) {
        if (context->rank == 0) {
            read_sections(&reader);
            check_complete(&reader);
        }
        record_exchange_close(&reader.exchange);
    }
    text_close(&file);
    return context->status;
}
