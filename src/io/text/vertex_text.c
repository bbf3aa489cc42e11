/* On a named graph the composer writes a draft, in which each vertex is a placeholder. Whenever a
 * buffer of the draft is full, its names are looked up together, and the final text is written. */
#include "io/text/vertex_text.h"

#include "layout/name_lookup.h"

typedef struct placeholder {
    char mark; /* NUL, which the text around it never holds. */
    char place;
    char id[sizeof(int64_t)];
} placeholder;

_Static_assert(sizeof(placeholder) <= NUMBER_BYTES, "a placeholder must lie within one buffer");

void put_vertex(text_sink *sink, const name_dictionary *names, int64_t id, vertex_place place,
                char after)
{
    if (!names) {
        put_integer(sink, id, after);
        return;
    }
    placeholder held = {.mark = '\0', .place = (char)place};
    memcpy(held.id, &id, sizeof id);
    put_bytes(sink, (slice){(const char *)&held, (const char *)(&held + 1)});
    put_character(sink, after);
}

/* Advances the draft past its next placeholder, and returns the text before that. */
static slice take_placeholder(slice *draft, placeholder *held)
{
    slice before = slice_cut(draft, '\0');
    memcpy(held, before.end, sizeof *held);
    draft->start = before.end + sizeof *held;
    return before;
}

typedef struct draft_reader {
    name_lookup lookup;
    text_sink *final;
    list ids;   /* Of int64_t: those in the current buffer. */
    slice rest; /* What has not been written of that buffer. */
} draft_reader;

static void fill_placeholder(void *user, slice name)
{
    draft_reader *reader = user;
    placeholder held;
    put_bytes(reader->final, take_placeholder(&reader->rest, &held));
    put_name_cell(reader->final, name, (vertex_place)held.place);
}

static void fill_draft(void *user, slice draft)
{
    draft_reader *reader = user;
    reader->rest = draft;
    reader->ids.count = 0;
    while (slice_has(draft, '\0')) {
        placeholder held;
        take_placeholder(&draft, &held);
        list_append(&reader->lookup.memory, &reader->ids, held.id, 1, sizeof held.id);
    }
    name_lookup_visit(&reader->lookup, reader->ids.items, reader->ids.count, fill_placeholder,
                      reader);
    put_bytes(reader->final, draft);
}

typedef struct draft_composer {
    const name_dictionary *names;
    text_composer compose;
    const void *user;
} draft_composer;

/* Collective. */
static void compose_with_names(const void *user, text_sink *sink)
{
    const draft_composer *draft = user;
    draft_reader reader = {.final = sink};
    if (name_lookup_open(draft->names, &reader.lookup) == HLG_OK)
        compose_into(fill_draft, &reader, draft->compose, draft->user);
    name_lookup_close(&reader.lookup);
}

hlg_status append_vertex_text(text_output *file, const name_dictionary *names,
                              text_composer compose, const void *user)
{
    return names ? text_output_append_jointly(file, compose_with_names,
                                              &(draft_composer){names, compose, user})
                 : text_output_append(file, compose, user);
}

hlg_status write_vertex_text(hlg_context *context, const char *path, const name_dictionary *names,
                             text_composer compose, const void *user)
{
    text_output file;
    TRY(text_output_open(context, path, &file));
    append_vertex_text(&file, names, compose, user);
    return text_output_finish(&file);
}
