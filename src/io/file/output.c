#include "io/file/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/collective.h"
#include "core/number.h"
#include "io/file/stripe_writer.h"

enum { SINK_BYTES = 1 << 16 };

bool has_extension(const char *path, const char *extension)
{
    slice name = slice_of(path);
    return slice_strip(&name, extension);
}

bool has_hdf5_extension(const char *path)
{
    return has_extension(path, ".h5") || has_extension(path, ".hdf5");
}

hlg_status add_path(pool *owner, list *paths, const char *path)
{
    char *copy = TAKE(owner, char, (int64_t)strlen(path) + 1);
    char **slot = copy ? EXTEND(owner, paths, char *, 1) : NULL;
    if (slot)
        *slot = memcpy(copy, path, strlen(path) + 1);
    if (agree(owner->context) != HLG_OK)
        paths->count -= slot != NULL;
    return owner->context->status;
}

hlg_status hlg_output_path(const char *path, int partial, char *result, int64_t room)
{
    enum { MOST_LINKS = 40 };
    char name[PATH_MAX];
    char target[PATH_MAX];
    if (!path || !result || snprintf(name, sizeof name, "%s", path) >= PATH_MAX)
        return HLG_BAD_INPUT;
    /* realpath() would stop at a link whose target is not there yet. */
    ssize_t length;
    for (int links = 0; (length = readlink(name, target, sizeof target - 1)) > 0; links++) {
        const char *slash = *target == '/' ? NULL : strrchr(name, '/');
        ssize_t folder = slash ? slash + 1 - name : 0;
        if (links == MOST_LINKS || folder + length >= PATH_MAX)
            return HLG_BAD_INPUT;
        memcpy(name + folder, target, (size_t)length);
        name[folder + length] = '\0';
    }
    const char *dot = strrchr(name, '.');
    int stem = dot && !strchr(dot, '/') ? (int)(dot - name) : (int)strlen(name);
    return room > 0 && snprintf(result, (size_t)room, "%.*s%s%s", stem, name,
                                partial ? ".partial" : "", name + stem) < room
               ? HLG_OK
               : HLG_BAD_INPUT;
}

static void resolve(hlg_context *context, const char *path, bool partial, char *name)
{
    if (hlg_output_path(path, partial, name, PATH_MAX) != HLG_OK)
        fail(context, HLG_BAD_INPUT, "%s: the name is too long, or a link that leads to itself",
             path);
}

void name_partial_output(hlg_context *context, const char *path, char *name)
{
    resolve(context, path, true, name);
    if (!failed(context))
        notify(context, HLG_EVENT_WARNING, "the result is partial, so it goes to %s", name);
}

void stage_as_partial(hlg_context *context, staged_file *staged)
{
    name_partial_output(context, staged->path, staged->destination);
}

static bool is_printed_to(const struct stat *file)
{
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino)
            return true;
    return false;
}

static void create_temporary(hlg_context *context, staged_file *staged)
{
    struct stat existing;
    bool exists = stat(staged->path, &existing) == 0;
    if (exists && (!S_ISREG(existing.st_mode) || is_printed_to(&existing)))
        fail(context, HLG_BAD_INPUT,
             "%s: an output must be a regular file, and not standard output", staged->path);
    resolve(context, staged->path, false, staged->destination);
    if (failed(context))
        return;
    /* The clock keeps the name apart from one that a killed job with the same pid left. */
    snprintf(staged->temporary, sizeof staged->temporary, "%s.%x-%x.part", staged->destination,
             (unsigned)getpid(), (unsigned)bits_of(clock_seconds()));
    int descriptor = open(staged->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists ? S_IRUSR | S_IWUSR : 0666);
    if (descriptor < 0) {
        fail_to_write(context, staged->path);
        return;
    }
    /* The new file inherits the old one's permissions. If it cannot inherit the group too, the
     * group's permissions are dropped, so that they do not pass to another group. */
    if (exists)
        staged->mode = (int)existing.st_mode &
                       (fchown(descriptor, (uid_t)-1, existing.st_gid) == 0 ? 0777 : 0707);
    close(descriptor);
}

hlg_status stage_file(hlg_context *context, const char *path, staged_file *staged)
{
    *staged = (staged_file){.path = path, .mode = -1};
    TRY(agree(context));
    if (context->rank == 0)
        create_temporary(context, staged);
    broadcast(context, staged->temporary, sizeof staged->temporary, 0);
    TRY(agree(context));
    /* Every rank will write to the file, so each checks first that its node can see the file. */
    if (access(staged->temporary, W_OK) != 0)
        fail(context, HLG_BAD_INPUT,
             "%s: rank %d does not see it; an output needs a folder that all nodes share", path,
             context->rank);
    staged->locks = needs_range_locks(context, staged->temporary);
    return agree(context) == HLG_OK ? HLG_OK : commit_file(context, staged);
}

/* Flushes the folder's entries to disk, so that a rename survives a crash. A folder that cannot be
 * opened, or whose file system cannot sync folders, counts as a success. */
static bool sync_folder_of(const char *path)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    int descriptor = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return true;
    bool synced = fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
    close(descriptor);
    return synced;
}

hlg_status commit_file(hlg_context *context, const staged_file *staged)
{
    /* The data must be on disk before the name is, or a crash could leave neither version. */
    int descriptor = failed(context) ? -1 : open(staged->temporary, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || fsync(descriptor) != 0)
        fail_to_write(context, staged->path);
    if (descriptor >= 0)
        close(descriptor);

    if (agree(context) == HLG_OK && context->rank == 0) {
        if (staged->mode >= 0) /* Some file systems have no modes. */
            chmod(staged->temporary, (mode_t)staged->mode);
        if (rename(staged->temporary, staged->destination) != 0 ||
            !sync_folder_of(staged->destination))
            fail_to_write(context, staged->path);
    }
    if (failed(context) && context->rank == 0)
        unlink(staged->temporary);
    return agree(context);
}

struct text_sink {
    text_drain drain;
    void *user;
    size_t used; /* Less than SINK_BYTES between calls. */
    char buffer[SINK_BYTES + NUMBER_BYTES + 1];
};

static void flush(text_sink *sink)
{
    sink->drain(sink->user, (slice){sink->buffer, sink->buffer + sink->used});
    sink->used = 0;
}

void compose_into(text_drain drain, void *drain_user, text_composer compose, const void *user)
{
    text_sink sink = {.drain = drain, .user = drain_user};
    compose(user, &sink);
    flush(&sink);
}

static void finish_item(text_sink *sink, char *end, char after)
{
    *end++ = after;
    sink->used = (size_t)(end - sink->buffer);
    if (sink->used >= SINK_BYTES)
        flush(sink);
}

void put_character(text_sink *sink, char character)
{
    finish_item(sink, sink->buffer + sink->used, character);
}

void put_text(text_sink *sink, const char *text)
{
    for (; *text; text++)
        put_character(sink, *text);
}

void put_bytes(text_sink *sink, slice bytes)
{
    while (!slice_is_empty(bytes)) {
        size_t count = LESSER(slice_length(bytes), sizeof sink->buffer - sink->used);
        memcpy(sink->buffer + sink->used, bytes.start, count);
        bytes.start += count;
        sink->used += count;
        if (sink->used >= SINK_BYTES)
            flush(sink);
    }
}

void put_integer(text_sink *sink, int64_t value, char after)
{
    finish_item(sink, format_integer(sink->buffer + sink->used, value), after);
}

void put_real(text_sink *sink, double value, char after)
{
    finish_item(sink, format_real(sink->buffer + sink->used, value), after);
}

hlg_status text_output_open(hlg_context *context, const char *path, text_output *file)
{
    *file = (text_output){.context = context};
    return stage_file(context, path, &file->staged);
}

typedef struct file_cursor {
    const text_output *file;
    stripe_writer *writer; /* NULL while the text is only measured. */
    int64_t offset;
} file_cursor;

static void drain_to_file(void *user, slice text)
{
    file_cursor *cursor = user;
    if (cursor->writer)
        stripe_write(cursor->writer, cursor->offset, text.start, (int64_t)slice_length(text));
    cursor->offset += (int64_t)slice_length(text);
    if (slice_length(text) >= SINK_BYTES)
        show_progress(cursor->file->context, "writing %s", cursor->file->staged.path);
}

/* A rank's text starts where that of the earlier ranks ends, so every rank but the last must first
 * compose its text only to measure it. */
static hlg_status append(text_output *file, bool measures, text_composer compose, const void *user)
{
    hlg_context *context = file->context;
    TRY(agree(context));
    file_cursor cursor = {.file = file};
    if (measures)
        compose_into(drain_to_file, &cursor, compose, user);
    cursor.offset = file->length + sum_over_earlier_ranks(context, cursor.offset);

    stripe_writer writer;
    cursor.writer = &writer;
    stripe_writer_open(&writer, (shared_file){context, file->staged.path, -1, file->staged.locks},
                       file->staged.temporary);
    compose_into(drain_to_file, &cursor, compose, user);
    stripe_writer_flush(&writer);
    stripe_writer_close(&writer);
    file->length = max_over_ranks(context, cursor.offset);
    return agree(context);
}

hlg_status text_output_append(text_output *file, text_composer compose, const void *user)
{
    return append(file, file->context->rank + 1 < file->context->ranks, compose, user);
}

hlg_status text_output_append_jointly(text_output *file, text_composer compose, const void *user)
{
    return append(file, file->context->ranks > 1, compose, user);
}

hlg_status text_output_finish(text_output *file)
{
    return commit_file(file->context, &file->staged);
}

hlg_status write_text_file(hlg_context *context, const char *path, text_composer compose,
                           const void *user)
{
    text_output file;
    TRY(text_output_open(context, path, &file));
    text_output_append(&file, compose, user);
    return text_output_finish(&file);
}
