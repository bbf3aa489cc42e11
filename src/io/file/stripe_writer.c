#include "io/file/stripe_writer.h"

#include <fcntl.h>
#include <unistd.h>

#include "comm/collective.h"
#include "comm/record_exchange.h"
#include "core/random.h"

enum { LEAST_STRIPE_BYTES = 1 << 12, FRAGMENT_BYTES = 1 << 10 };

/* A range of a stripe. */
typedef struct byte_run {
    int64_t begin, end;
} byte_run;

/* Part of a run, on its way to the rank that writes the stripe. */
typedef struct fragment {
    int64_t offset, count;
    char bytes[FRAGMENT_BYTES];
} fragment;

void stripe_writer_open(stripe_writer *writer, shared_file to, const char *name)
{
    *writer = (stripe_writer){
        .memory = pool_open(to.context), .to = to, .stripe_bytes = LEAST_STRIPE_BYTES};
    while (2 * writer->stripe_bytes <= to.context->tuning.piece_bytes)
        writer->stripe_bytes *= 2;
    writer->to.descriptor = open(name, O_WRONLY | O_CLOEXEC);
    if (writer->to.descriptor < 0)
        fail_to_write(to.context, to.path);
}

static void drop_stripe(stripe_writer *writer, held_stripe *stripe)
{
    pool_drop(&writer->memory, stripe->bytes);
    pool_drop(&writer->memory, stripe->runs.items);
    *stripe = (held_stripe){0};
}

static void write_stripe(stripe_writer *writer, held_stripe *stripe)
{
    const byte_run *runs = stripe->runs.items;
    for (int64_t i = 0; i < stripe->runs.count; i++)
        write_range(&writer->to, stripe->start + runs[i].begin, stripe->bytes + runs[i].begin,
                    runs[i].end - runs[i].begin);
    stripe->runs.count = 0;
}

static void write_held_stripes(stripe_writer *writer)
{
    for (held_stripe *stripe = writer->held; stripe < writer->held + MOST_HELD_STRIPES; stripe++) {
        write_stripe(writer, stripe);
        drop_stripe(writer, stripe);
    }
}

/* Returns the stripe at `start`. A new one takes an empty buffer, or else a free place, or else the
 * place of the stripe that has been left alone the longest. */
static held_stripe *hold_stripe(stripe_writer *writer, int64_t start)
{
    held_stripe *chosen = writer->held;
    for (held_stripe *stripe = writer->held; stripe < writer->held + MOST_HELD_STRIPES; stripe++) {
        if (stripe->runs.count > 0 && stripe->start == start)
            return stripe;
        if (stripe->last_use < chosen->last_use)
            chosen = stripe;
    }
    write_stripe(writer, chosen);
    chosen->start = start;
    if (!chosen->bytes)
        chosen->bytes = TAKE(&writer->memory, char, writer->stripe_bytes);
    return chosen;
}

/* Returns the length of the run that `added` becomes part of. */
static int64_t add_run(pool *owner, list *runs, byte_run added)
{
    byte_run *known = runs->items;
    for (int64_t i = runs->count; i-- > 0;)
        if (known[i].begin <= added.end && added.begin <= known[i].end) {
            added =
                (byte_run){LESSER(added.begin, known[i].begin), GREATER(added.end, known[i].end)};
            known[i] = known[--runs->count];
        }
    list_append(owner, runs, &added, 1, sizeof added);
    return added.end - added.begin;
}

void stripe_write(stripe_writer *writer, int64_t offset, const void *bytes, int64_t count)
{
    const int64_t EMPTY_BUFFER = -1; /* As a last use, it comes before a free place's 0. */
    for (int64_t done = 0; done < count && !failed(writer->to.context);) {
        int64_t begin = (offset + done) % writer->stripe_bytes;
        byte_run run = {begin, LESSER(begin + count - done, writer->stripe_bytes)};
        held_stripe *stripe = hold_stripe(writer, offset + done - begin);
        if (!stripe->bytes)
            return;
        memcpy(stripe->bytes + begin, (const char *)bytes + done, (size_t)(run.end - begin));
        done += run.end - begin;
        stripe->last_use = ++writer->uses;
        if (add_run(&writer->memory, &stripe->runs, run) == writer->stripe_bytes) {
            write_stripe(writer, stripe);
            stripe->last_use = EMPTY_BUFFER;
        }
    }
}

static void take_fragments(void *writer, void *records, int64_t count)
{
    for (const fragment *next = records; count-- > 0; next++)
        stripe_write(writer, next->offset, next->bytes, next->count);
}

/* The stripe's rank is a hash, since with shares of equal size a remainder could always be the
 * same. */
static void post_stripe(record_exchange *exchange, const held_stripe *stripe)
{
    int rank = (int)(mix((uint64_t)stripe->start) % (uint64_t)exchange->memory.context->ranks);
    const byte_run *runs = stripe->runs.items;
    for (int64_t i = 0; i < stripe->runs.count; i++)
        for (int64_t at = runs[i].begin; at < runs[i].end; at += FRAGMENT_BYTES) {
            fragment next = {stripe->start + at, LESSER(runs[i].end - at, FRAGMENT_BYTES), {0}};
            memcpy(next.bytes, stripe->bytes + at, (size_t)next.count);
            *(fragment *)record_exchange_post(exchange, rank) = next;
        }
}

hlg_status stripe_writer_flush(stripe_writer *writer)
{
    hlg_context *context = writer->to.context;
    if (context->ranks > 1) {
        record_exchange exchange;
        TRY(record_exchange_open(context, &exchange, sizeof(fragment), take_fragments, writer));
        held_stripe leaving[MOST_HELD_STRIPES];
        memcpy(leaving, writer->held, sizeof leaving);
        memset(writer->held, 0, sizeof leaving);
        for (held_stripe *stripe = leaving; stripe < leaving + MOST_HELD_STRIPES; stripe++) {
            post_stripe(&exchange, stripe);
            drop_stripe(writer, stripe);
        }
        record_exchange_close(&exchange);
    }
    write_held_stripes(writer);
    return agree(context);
}

void stripe_writer_close(stripe_writer *writer)
{
    write_held_stripes(writer);
    pool_close(&writer->memory);
    if (writer->to.descriptor >= 0 && close(writer->to.descriptor) != 0)
        fail_to_write(writer->to.context, writer->to.path);
}
