#include "io/text/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "comm/collective.h"
#include "comm/communicator.h"
#include "io/text/byte_range.h"
#include "io/text/long_lines.h"

static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

hlg_status text_fail(const text_file *file, int64_t line, const char *format, ...)
{
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(file->context, HLG_BAD_INPUT, "%s:%" PRId64 ": %s", file->path, GREATER(line, 1),
                cause);
}

hlg_status check_declared_count(const text_file *file, const char *items, int64_t declared,
                                int64_t found)
{
    if (found == declared)
        return HLG_OK;
    return text_fail(file, file->lines_read,
                     "expected %" PRId64 " %s, but the file holds %" PRId64 "%s", declared, items,
                     found, found < declared ? "; is it cut short?" : "");
}

bool text_open_here(text_file *file)
{
    return file->stream.context || stream_open(file->context, file->path, &file->stream);
}

hlg_status text_open(hlg_context *context, const char *path, text_file *file)
{
    *file = (text_file){
        .context = context, .path = path, .memory = pool_open(context), .descriptor = -1};
    struct stat about;
    if (context->rank == 0 && text_open_here(file)) {
        slice start = file->stream.buffered;
        start.start +=
            slice_length(start) >= 3 && memcmp(start.start, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
        memcpy(file->head, start.start, LESSER(slice_length(start), sizeof file->head - 1));
        file->stored_bytes = stat(path, &about) == 0 ? about.st_size : 0;
    }
    broadcast(context, file->head, sizeof file->head, 0);
    return agree(context);
}

void text_close(text_file *file)
{
    if (!file->context)
        return;
    stream_close(&file->stream);
    if (file->lookahead)
        gzclose(file->lookahead);
    if (file->descriptor >= 0)
        close(file->descriptor);
    pool_close(&file->memory);
    file->context = NULL;
}

bool text_read_bytes(text_file *file, void *bytes, int64_t count)
{
    if (!failed(file->context) && stream_read(&file->stream, bytes, count) < count)
        fail(file->context, HLG_BAD_INPUT, "%s: the file is cut short", file->path);
    return !failed(file->context);
}

/* Rank 0 only. Appends tuning.piece_bytes of the stream to `bytes`. Returns false at the end of the
 * stream or after a failure. */
static bool read_more(text_file *file, list *bytes)
{
    int64_t wanted = file->context->tuning.piece_bytes;
    char *room = EXTEND(&file->memory, bytes, char, wanted);
    if (!room)
        return false;
    int64_t got = stream_read(&file->stream, room, wanted);
    bytes->count -= wanted - got;
    return got == wanted && !failed(file->context);
}

/* Returns the length of the whole lines in `bytes`, whose first `searched` bytes are known to hold
 * none; 0 if no line is complete yet. A final CR may be half of a CRLF, so it does not end a
 * line. */
static int64_t whole_lines(const list *bytes, int64_t searched)
{
    const char *start = bytes->items;
    for (int64_t length = bytes->count; length > GREATER(searched - 1, 0); length--)
        if (start[length - 1] == '\n' || (start[length - 1] == '\r' && length < bytes->count))
            return length;
    return 0;
}

/* Rank 0 only. Fills `piece` with the next whole lines, and keeps the incomplete last line in
 * file->leftover. The piece is empty at the end of the stream and after a failure. */
static void read_piece(text_file *file, list *piece)
{
    list *leftover = &file->leftover;
    int64_t length = 0;
    while (length == 0) {
        int64_t searched = leftover->count;
        if (!line_may_grow(file, searched, stream_position(&file->stream)) ||
            !read_more(file, leftover)) {
            length = leftover->count;
            break;
        }
        /* Binary data is passed on at once, to be refused with its line number. */
        bool binary =
            memchr((char *)leftover->items + searched, 0, (size_t)(leftover->count - searched));
        length = binary ? leftover->count : whole_lines(leftover, searched);
    }

    list lines = *leftover;
    *leftover = *piece;
    *piece = lines;
    leftover->count = piece->count = 0;
    char *rest =
        failed(file->context) ? NULL : EXTEND(&file->memory, leftover, char, lines.count - length);
    if (rest) {
        memcpy(rest, (char *)lines.items + length, (size_t)(lines.count - length));
        piece->count = length;
    }
}

/* Makes `lines`, which lie in the piece, the unread text. A CR that ends a line by itself is
 * replaced by LF. */
static void start_lines(text_file *file, slice lines)
{
    file->unread = lines;
    for (char *at = (char *)lines.start; (at = memchr(at, '\r', (size_t)(lines.end - at))); at++)
        if (at + 1 == lines.end || at[1] != '\n')
            *at = '\n';
}

static void start_piece(text_file *file)
{
    const char *start = file->piece.items;
    start_lines(file,
                file->piece.count > 0 ? (slice){start, start + file->piece.count} : slice_of(""));
}

static bool make_room(text_file *file, int64_t bytes)
{
    file->piece.count = 0;
    return EXTEND(&file->memory, &file->piece, char, bytes) != NULL;
}

/* Collective. Gives every rank the next piece. */
static bool broadcast_piece(text_file *file)
{
    hlg_context *context = file->context;
    if (agree(context) != HLG_OK)
        return false;
    if (context->rank == 0)
        read_piece(file, &file->piece);
    int64_t bytes = file->piece.count;
    broadcast(context, &bytes, sizeof bytes, 0);
    if (context->rank != 0)
        make_room(file, bytes);
    if (agree(context) != HLG_OK || bytes == 0)
        return false;
    broadcast(context, file->piece.items, (size_t)bytes, 0);
    start_piece(file);
    return true;
}

static hlg_status refuse_binary(const text_file *file, int64_t line)
{
    return text_fail(file, line,
                     "not text: the file is binary, UTF-16, or compressed by something other than "
                     "gzip; save it as plain UTF-8");
}

static void skip_byte_order_mark(text_line *line)
{
    if (line->number == 1 && slice_length(line->text) >= 3 &&
        memcmp(line->text.start, BYTE_ORDER_MARK, 3) == 0)
        line->text.start += 3;
}

bool text_next_line(text_file *file, text_line *line)
{
    if ((failed(file->context) || slice_is_empty(file->unread)) && !broadcast_piece(file))
        return false;
    *line = (text_line){.text = slice_cut(&file->unread, '\n'), .number = ++file->lines_read};
    skip_byte_order_mark(line);
    if (slice_has(line->text, '\0'))
        refuse_binary(file, line->number);
    return !failed(file->context);
}

void text_unread_line(text_file *file, const text_line *line)
{
    file->unread.start = line->text.start;
    file->lines_read--;
}

text_line text_peek_line(text_file *file, text_line *last)
{
    /* Join this line and the next piece, so that both are valid. */
    if (slice_is_empty(file->unread)) {
        list joined = {0};
        size_t length = slice_length(last->text);
        list_append(&file->memory, &joined, last->text.start, file->unread.end - last->text.start,
                    1);
        int64_t used = joined.count;
        if (broadcast_piece(file))
            list_append(&file->memory, &joined, file->piece.items, file->piece.count, 1);
        if (agree(file->context) != HLG_OK)
            return (text_line){last->text = slice_of(""), 0, 0};
        pool_drop(&file->memory, file->piece.items);
        file->piece = joined;
        const char *start = joined.items;
        last->text = (slice){start, start + length};
        file->unread = (slice){start + used, start + joined.count};
    }
    slice rest = file->unread;
    return (text_line){.text = slice_cut(&rest, '\n'), .number = last->number + 1};
}

/* Collective. Appends the next piece to `joined`. Returns false at the end, and after a failure. */
static bool join_piece(text_file *file, list *joined)
{
    if (!broadcast_piece(file))
        return false;
    if (joined->items) {
        list_append(&file->memory, joined, file->piece.items, file->piece.count, 1);
        return agree(file->context) == HLG_OK;
    }
    *joined = file->piece;
    file->piece = (list){0};
    return true;
}

hlg_status text_preview(text_file *file, bool (*is_row)(slice text), int rows, list *lines)
{
    /* These bound the memory that a preview takes, and do not depend on the size of a piece. */
    enum { MOST_LINES = 4096, MOST_BYTES = 1 << 20 };
    list joined = {0};
    int64_t count = 0;
    for (int64_t seen = 0; rows > 0 && count < MOST_LINES && seen < MOST_BYTES; count++) {
        if (seen == joined.count && !join_piece(file, &joined))
            break;
        const char *start = joined.items;
        slice rest = {start + seen, start + joined.count};
        text_line line = {.text = slice_cut(&rest, '\n'), .number = count + 1};
        skip_byte_order_mark(&line);
        rows -= is_row(line.text);
        seen = rest.start - start;
    }
    pool_drop(&file->memory, file->piece.items);
    file->piece = joined;
    start_piece(file);

    text_line *listed = EXTEND(&file->memory, lines, text_line, count);
    slice rest = file->unread;
    for (int64_t i = 0; i < count && !failed(file->context); i++) {
        listed[i] = (text_line){.text = slice_cut(&rest, '\n'), .number = i + 1};
        skip_byte_order_mark(&listed[i]);
        if (slice_has(listed[i].text, '\0'))
            refuse_binary(file, i + 1);
    }
    if (count > 0 && !failed(file->context))
        file->unread.start = listed[0].text.start;
    return agree(file->context);
}

/* Sends a piece's size to a rank, and then the piece itself if the rank has been able to allocate
 * room for it. */
static void send_piece(const hlg_context *context, const list *piece, int rank)
{
    int ready = 0;
    comm_send(context, &piece->count, sizeof piece->count, rank);
    comm_receive(context, &ready, sizeof ready, rank);
    if (ready)
        comm_send(context, piece->items, piece->count, rank);
}

static void receive_piece(text_file *file)
{
    int64_t bytes = 0;
    comm_receive(file->context, &bytes, sizeof bytes, 0);
    int ready = make_room(file, bytes);
    comm_send(file->context, &ready, sizeof ready, 0);
    if (ready)
        comm_receive(file->context, file->piece.items, bytes, 0);
    start_piece(file);
}

/* Collective. Rank 0 reads one piece for each rank, in rank order, and sends it there. If lines are
 * left in the piece that held the header, rank 0 keeps those as its own piece. */
static void scatter_pieces(text_file *file, list *outgoing)
{
    hlg_context *context = file->context;
    if (context->rank != 0) {
        receive_piece(file);
        return;
    }
    if (slice_is_empty(file->unread)) {
        read_piece(file, &file->piece);
        start_piece(file);
    }
    for (int rank = 1; rank < context->ranks; rank++) {
        read_piece(file, outgoing);
        send_piece(context, outgoing, rank);
    }
}

static int64_t count_lines(slice text)
{
    int64_t count = !slice_is_empty(text) && text.end[-1] != '\n';
    /* Counting in stretches short enough for a one-byte counter lets the compiler vectorise the
     * loop, 16 bytes at a time. */
    for (const char *at = text.start; at < text.end;) {
        uint8_t found = 0;
        for (const char *stop = at + LESSER(text.end - at, 240); at < stop; at++)
            found = (uint8_t)(found + (*at == '\n'));
        count += found;
    }
    return count;
}

static int64_t count_rows(slice text, bool (*is_row)(slice text))
{
    int64_t count = 0;
    while (is_row && !slice_is_empty(text))
        count += is_row(slice_cut(&text, '\n'));
    return count;
}

/* Collective. Each rank visits the lines of its own piece. Returns whether any rank had a line.
 * `fraction` is the fraction of the file that will have been read after these pieces. */
static bool visit_pieces(text_file *file, double fraction, bool (*is_row)(slice text),
                         line_visitor visit, void *user)
{
    hlg_context *context = file->context;
    /* This piece's lines, its rows, and whether it lacks a final line end. Their sums over the
     * earlier ranks give the numbers of this rank's first line and row. */
    int64_t own[3] = {count_lines(file->unread), count_rows(file->unread, is_row),
                      !slice_is_empty(file->unread) && file->unread.end[-1] != '\n'};
    int64_t earlier[3] = {0};
    exclusive_scan(context, own, earlier, COUNT_OF(own), REDUCE_SUM);
    text_line line = {.number = file->lines_read + earlier[0], .row = file->rows_read + earlier[1]};
    int64_t through[3] = {earlier[0] + own[0], earlier[1] + own[1], earlier[2] + own[2]};
    broadcast(context, through, sizeof through, context->ranks - 1);
    file->lines_read += through[0];
    file->rows_read += through[1];
    file->last_line_is_open |= through[2] > 0;

    show_progress(context, "reading %s: %.0f%%, line %" PRId64, file->path, 100 * fraction,
                  file->lines_read);
    double fraction_per_byte =
        (fraction - context->measures.fraction_read) / (double)(slice_length(file->unread) + 1);
    bool binary = own[0] > 0 && slice_has(file->unread, '\0');
    while (!slice_is_empty(file->unread) && !failed(context)) {
        line.text = slice_cut(&file->unread, '\n');
        line.number++;
        context->measures.fraction_read +=
            fraction_per_byte * (double)(slice_length(line.text) + 1);
        if (binary && slice_has(line.text, '\0'))
            refuse_binary(file, line.number);
        else
            visit(user, &line);
        line.row += is_row && is_row(line.text);
    }
    context->measures.fraction_read = fraction;
    if (file->after_round)
        file->after_round(file->round_user);
    return through[0] > 0;
}

hlg_status text_parse_in_parallel(text_file *file, bool (*is_row)(slice text), line_visitor visit,
                                  void *user)
{
    hlg_context *context = file->context;
    TRY(agree(context));
    int64_t size = context->ranks > 1 ? open_for_ranges(file) : 0;
    int64_t piece = context->tuning.piece_bytes;
    int64_t body =
        stream_position(&file->stream) - file->leftover.count - (int64_t)slice_length(file->unread);
    broadcast(context, &body, sizeof body, 0);

    /* The ranks take consecutive ranges in each round, instead of one large range each, so that a
     * round's line numbers follow from those of the round before. */
    for (int64_t at = body; at < size && agree(context) == HLG_OK; at += piece * context->ranks) {
        int64_t begin = at + piece * context->rank;
        start_lines(file, read_range(file, body, begin, begin + piece));
        visit_pieces(file, (double)LESSER(at + piece * context->ranks, size) / (double)size, is_row,
                     visit, user);
    }
    /* A file that is not read by ranges is read as a stream by rank 0. */
    list outgoing = {0};
    for (bool more = size == 0; agree(context) == HLG_OK && more;) {
        scatter_pieces(file, &outgoing);
        const byte_stream *stream = &file->stream;
        double stored = (double)(stream->stored_read - stream->inflater.avail_in) *
                        (double)stream_position(stream) / (double)GREATER(stream->content_read, 1);
        double fraction = file->stored_bytes > 0 ? stored / (double)file->stored_bytes : 0;
        broadcast(context, &fraction, sizeof fraction, 0);
        more = visit_pieces(file, fraction, is_row, visit, user);
    }
    context->measures.fraction_read = 0;
    return context->status;
}
