#include "clique/listing.h"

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
        TRY(clique_file_open(search->context,
                             ((char **)paths->items)[search->listing->stream_count],
                             &search->listing->streams[search->listing->stream_count]));
    return HLG_OK;
}

hlg_status listing_flush(clique_search *search)
{
    clique_list found = {search->listing->emitted.items, search->listing->emitted.count,
                         modulus_of(search->solver)};
    if (!failed(search->context))
        sort_each_clique(&found);
    if (search->point.has_journal)
        TRY(word_file_append(&search->point.journal, found.words, found.count));
    TRY(clique_files_append(search->listing->streams, search->listing->stream_count, &found,
                            &search->listing->cut_short));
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
    clique_list found = {TAKE(&search->memory, int64_t, room), 0, modulus_of(search->solver)};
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
        TRY(clique_files_append(search->listing->streams, search->listing->stream_count, &found,
                                &search->listing->cut_short));
    }
    return agree(context);
}

void listing_finish(clique_search *search, bool partial)
{
    for (int64_t i = 0; search->listing && i < search->listing->stream_count; i++)
        clique_file_finish(&search->listing->streams[i], partial);
}
