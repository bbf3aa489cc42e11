#include "clique/listing.h"

#include "comm/collective.h"
#include "io/result/clique_file.h"

typedef struct clique_listing {
    list emitted;
    clique_file *streams;
    int64_t stream_count; /* Those that are open. */
    bool cut_short;
} clique_listing;

void listing_create(clique_search *search)
{
    clique_file *streams = TAKE(&search->memory, clique_file, search->solver->stream_paths.count);
    search->listing = TAKE(&search->memory, clique_listing, 1);
    if (search->listing)
        *search->listing = (clique_listing){.streams = streams};
}

bool listing_wants_cliques(const clique_search *search)
{
    return search->solver->stream_paths.count > 0 || symmetry_counts_on_host(search->symmetry);
}

list *listing_buffer(const clique_search *search)
{
    return &search->listing->emitted;
}

bool listing_is_full(const clique_search *search)
{
    return search->listing->emitted.count * 8 >= search->context->tuning.piece_bytes;
}

bool listing_was_cut_short(const clique_search *search)
{
    return search->listing->cut_short;
}

hlg_status listing_open_files(clique_search *search)
{
    const list *paths = &search->solver->stream_paths;
    for (; search->listing->stream_count < paths->count; search->listing->stream_count++)
        TRY(clique_file_open(search->solver->input,
                             ((char **)paths->items)[search->listing->stream_count],
                             &search->listing->streams[search->listing->stream_count]));
    return HLG_OK;
}

/* Collective. Writes all the cliques of a circulant graph that the found ones stand for. It works a
 * piece at a time, and heeds a request to stop, since one clique may stand for 2^40 and more. */
static hlg_status write_images(clique_search *search, const clique_list *found, pool *scratch)
{
    enum { FINISHED, WITHOUT_STOPPING };
    clique_listing *listing = search->listing;
    image_cursor cursor = {0};
    list piece = {0};
    for (;;) {
        bool finished = symmetry_next_images(search->symmetry, found, &cursor, scratch, &piece);
        TRY(clique_files_append(listing->streams, listing->stream_count,
                                &(clique_list){piece.items, piece.count}));
        int64_t flags[] = {finished, !stop_is_due(search->context)};
        TRY(agree_on_minima(search->context, flags, COUNT_OF(flags)));
        listing->cut_short = !flags[FINISHED] && !flags[WITHOUT_STOPPING];
        if (flags[FINISHED] || listing->cut_short)
            return HLG_OK;
    }
}

/* Collective. */
static hlg_status write_cliques(clique_search *search, const clique_list *found)
{
    clique_listing *listing = search->listing;
    if (!search->symmetry || listing->stream_count == 0)
        return clique_files_append(listing->streams, listing->stream_count, found);
    phase outer = enter_phase(search->context, PHASE_WRITE);
    pool scratch = pool_open(search->context);
    hlg_status status = write_images(search, found, &scratch);
    pool_close(&scratch);
    enter_phase(search->context, outer);
    return status;
}

hlg_status listing_flush(clique_search *search)
{
    clique_answer *answer = &search->solver->answer;
    clique_list found = {search->listing->emitted.items, search->listing->emitted.count};
    if (!failed(search->context))
        sort_each_clique(&found);
    if (symmetry_counts_on_host(search->symmetry))
        symmetry_keep_canonical(search->symmetry, &found, &answer->memory, &answer->counts);
    if (search->point.has_journal)
        TRY(word_file_append(&search->point.journal, found.words, found.count));
    TRY(write_cliques(search, &found));
    search->listing->emitted.count = 0;
    return HLG_OK;
}

/* Only a reader that starts at the front of the journal knows where each clique begins, so rank 0
 * reads it alone, a piece at a time. */
hlg_status listing_replay_journal(clique_search *search)
{
    hlg_context *context = search->context;
    const word_file *journal = &search->point.journal;
    int64_t room = context->tuning.piece_bytes / 8 + 1 + search->best;
    clique_list found = {TAKE(&search->memory, int64_t, room), 0};
    for (int64_t done = 0; done < journal->length && !search->listing->cut_short;
         done += max_over_ranks(context, found.count)) {
        int64_t count = context->rank == 0 ? LESSER(journal->length - done, room) : 0;
        word_file_read(journal, done, count, found.words);
        /* Keep the whole cliques of this piece. The next piece starts at the one that was
         * cut off. */
        for (found.count = 0; !failed(context) && found.count < count &&
                              found.words[found.count] > 0 &&
                              found.words[found.count] < count - found.count;)
            found.count += 1 + found.words[found.count];
        if (count > 0 && found.count == 0)
            fail(context, HLG_FAILED, "%s: the journal is damaged", search->point.journal_path);
        TRY(write_cliques(search, &found));
    }
    return agree(context);
}

void listing_finish(clique_search *search, bool partial)
{
    for (int64_t i = 0; search->listing && i < search->listing->stream_count; i++)
        clique_file_finish(&search->listing->streams[i], partial);
}
