/* Answering a query in batches of consecutive rows, so that a table of any size streams to its
 * files. For each batch:
 *
 *     1. Form the searches: one for each row of a table, or each distinct source of a list.
 *     2. Run them: each rank its own share (dealt.c), or all ranks together (joint.c).
 *     3. Put the answers in the order of the pairs. The rows of a table stay on the rank that has
 *        searched them, unless the caller keeps them. Other answers go to every rank.
 *     4. Each rank digests and writes an even share of the rows.
 *
 * The length of its paths is a guess until a batch has been searched. One whose paths outgrow the
 * memory is given up, and its rows are taken again in smaller batches. */
#include "distances/private.h"

#include "core/random.h"

enum { PIECES_PER_BATCH = 32 }; /* The least room for a rank's answers; 32 MiB by default. */
enum { PATH_ID_BYTES = 32 };    /* A path is copied up to four times on its way to a file. */

typedef struct row_batch {
    search_batch own;
    int64_t first, rows;
    /* For a list: the index of each row's answer among those of all ranks. */
    int64_t *answer_of_row;
} row_batch;

static int64_t share_start(const hlg_context *context, int64_t count, int rank)
{
    return even_start(count, rank, context->ranks);
}

static void form_table_searches(const query_run *run, row_batch *batch)
{
    search_batch *own = &batch->own;
    int64_t width = run->vertices.target_count;
    own->targets = run->vertices.targets;
    own->target_count = width;
    own->searches = TAKE(&own->memory, source_search, batch->rows);
    own->count = own->searches ? batch->rows : 0;
    for (int64_t i = 0; i < own->count; i++)
        own->searches[i] =
            (source_search){run->vertices.sources[batch->first + i], 0, width, i * width};
}

static void form_list_searches(const query_run *run, row_batch *batch)
{
    search_batch *own = &batch->own;
    const key_value *by_source =
        sorted_positions(&own->memory, run->vertices.sources + batch->first, batch->rows);
    int64_t *targets = TAKE(&own->memory, int64_t, batch->rows);
    batch->answer_of_row = TAKE(&own->memory, int64_t, batch->rows);
    own->searches = TAKE(&own->memory, source_search, batch->rows);
    own->targets = targets;
    own->target_count = batch->rows;
    for (int64_t i = 0; own->searches && i < batch->rows; i++) {
        if (i == 0 || by_source[i].key != by_source[i - 1].key)
            own->searches[own->count++] = (source_search){by_source[i].key, i, 0, i};
        own->searches[own->count - 1].targets++;
        targets[i] = run->vertices.targets[batch->first + by_source[i].value];
        batch->answer_of_row[by_source[i].value] = i;
    }
}

/* Keeps the searches from `first` to before `end`, and numbers their answers from 0. */
static void keep_searches(search_batch *own, int64_t first, int64_t end)
{
    own->searches += first;
    own->count = end - first;
    own->answers = 0;
    for (source_search *search = own->searches; search < own->searches + own->count; search++) {
        search->first_answer = own->answers;
        own->answers += search->targets;
    }
}

/* Collective. Replaces this rank's answers by those of all ranks. */
static hlg_status gather_answers(search_batch *own)
{
    hlg_context *context = own->memory.context;
    pool *owner = &own->memory;
    const list distances = {.items = own->distances, .count = own->answers};
    const list spans = {.items = own->spans, .count = own->answers};
    own->distances = gather_everywhere(owner, &distances, sizeof(double), &own->answers);
    if (!own->spans || failed(context))
        return context->status;
    int64_t before = sum_over_earlier_ranks(context, own->path_ids.count);
    for (int64_t i = 0; i < spans.count; i++)
        own->spans[i].start += before;
    const list ids = own->path_ids;
    own->spans = gather_everywhere(owner, &spans, sizeof(path_span), &own->answers);
    own->path_ids.items = gather_everywhere(owner, &ids, sizeof(int64_t), &own->path_ids.count);
    return context->status;
}

/* Sets the arrays of *rows to the answers that this rank holds, in the order of their pairs. */
static void order_answers(row_batch *batch, answered_rows *rows)
{
    search_batch *own = &batch->own;
    const int64_t *order = batch->answer_of_row;
    double *distances = order ? TAKE(&own->memory, double, own->answers) : own->distances;
    for (int64_t i = 0; order && distances && i < own->answers; i++)
        distances[i] = own->distances[order[i]];
    rows->distances = distances;
    if (!own->spans)
        return;
    int64_t *ids = TAKE(&own->memory, int64_t, own->path_ids.count);
    int64_t *starts = TAKE_ZEROED(&own->memory, int64_t, own->answers + 1);
    for (int64_t i = 0; starts && i < own->answers; i++) {
        path_span span = own->spans[order ? order[i] : i];
        for (int64_t step = 0; step < span.length; step++)
            ids[starts[i] + step] = ((const int64_t *)own->path_ids.items)[span.start + step];
        starts[i + 1] = starts[i] + span.length;
    }
    rows->path_starts = starts;
    rows->path_ids = ids;
}

/* Returns whether each answer stays on the rank that has found it. */
static bool answers_stay(const query_run *run)
{
    return run->method == SEARCH_DEALT && run->vertices.is_table && !run->kept;
}

/* Collective. Sets *held to the batch's rows that this rank holds, which include its share, unless
 * the batch is too large for any rank. */
static hlg_status search_rows(query_run *run, row_batch *batch, answered_rows *held)
{
    hlg_context *context = run->solver->context;
    search_batch *own = &batch->own;
    (run->vertices.is_table ? form_table_searches : form_list_searches)(run, batch);
    TRY(agree(context));
    *held = (answered_rows){.first = batch->first, .rows = batch->rows};
    if (run->method != SEARCH_DEALT) {
        keep_searches(own, 0, own->count);
        TRY(answer_jointly(run, own));
    } else {
        int64_t first = share_start(context, own->count, context->rank);
        keep_searches(own, first, share_start(context, own->count, context->rank + 1));
        dealt_answer(run, own);
        TRY(agree(context));
        own->is_too_large = max_over_ranks(context, own->is_too_large);
        if (answers_stay(run))
            *held = (answered_rows){.first = batch->first + first, .rows = own->count};
        else if (context->ranks > 1 && !own->is_too_large)
            TRY(gather_answers(own));
    }
    if (!own->is_too_large)
        order_answers(batch, held);
    return agree(context);
}

static void keep_rows(query_run *run, const answered_rows *all)
{
    hlg_distances *solver = run->solver;
    int64_t width = pairs_in_row(&solver->pairs);
    int64_t pairs = all->rows * width;
    memcpy(run->kept + all->first * width, all->distances, (size_t)pairs * sizeof *run->kept);
    if (!all->path_starts)
        return;
    extend_with_zeros(&solver->query, &solver->path_starts, 1);
    int64_t *ends = EXTEND(&solver->query, &solver->path_starts, int64_t, pairs);
    for (int64_t i = 0; ends && i < pairs; i++)
        ends[i] = solver->path_ids.count + all->path_starts[i + 1];
    list_append(&solver->query, &solver->path_ids, all->path_ids, all->path_starts[pairs],
                sizeof(int64_t));
}

static void digest_rows(row_digests *digests, const answered_rows *own, int64_t width)
{
    for (int64_t row = 0, pair = 0; row < own->rows; row++) {
        double sum = 0;
        uint64_t hash = 0;
        for (int64_t i = 0; i < width; i++, pair++) {
            double distance = own->distances[pair];
            double counted = distance < INFINITY ? distance : 0;
            digests->reached += distance < INFINITY;
            digests->maximum = GREATER(digests->maximum, counted);
            sum += counted;
            hash += draw((uint64_t)bits_of(distance), (uint64_t)i);
        }
        for (int64_t i = pair - width; own->path_starts && i < pair; i++)
            for (int64_t at = own->path_starts[i]; at < own->path_starts[i + 1]; at++)
                hash = draw(hash, (uint64_t)own->path_ids[at]);
        digests->sums[own->first + row] = sum;
        digests->hashes[own->first + row] = hash;
    }
}

static answered_rows own_share(const query_run *run, const row_batch *batch, answered_rows held)
{
    const hlg_context *context = run->solver->context;
    int64_t first = batch->first + share_start(context, batch->rows, context->rank);
    int64_t end = batch->first + share_start(context, batch->rows, context->rank + 1);
    int64_t skipped = (first - held.first) * pairs_in_row(&run->vertices);
    return (answered_rows){first, end - first, held.distances + skipped,
                           held.path_starts ? held.path_starts + skipped : NULL, held.path_ids};
}

/* Collective. Sets *path_length to the mean over this rank's pairs, if it has any with paths. */
static hlg_status answer_batch(query_run *run, row_batch *batch, double *path_length)
{
    hlg_context *context = run->solver->context;
    answered_rows held;
    TRY(search_rows(run, batch, &held));
    if (batch->own.is_too_large)
        return HLG_OK;
    if (batch->own.spans && batch->own.answers > 0)
        *path_length = (double)batch->own.path_ids.count / (double)batch->own.answers;
    if (run->kept)
        keep_rows(run, &held);
    answered_rows own = own_share(run, batch, held);
    digest_rows(run->digests, &own, pairs_in_row(&run->vertices));
    phase outer =
        enter_phase(context, run->file_count > 0 ? PHASE_WRITE : context->measures.current);
    for (int64_t i = 0; i < run->file_count; i++)
        distance_file_append(&run->files[i], &own);
    enter_phase(context, outer);
    return agree(context);
}

static int64_t memory_left(const hlg_context *context)
{
    return (int64_t)LESSER(LESSER(host_memory_left(context), device_memory_left(context)),
                           INT64_MAX);
}

/* Collective. Returns how many ids of paths a rank may find in a batch: twice what is planned. */
static int64_t most_path_ids(const query_run *run)
{
    hlg_context *context = run->solver->context;
    int finders = run->method == SEARCH_DEALT && !answers_stay(run) ? context->ranks : 1;
    return min_over_ranks(context, memory_left(context) / 2 / PATH_ID_BYTES / finders);
}

/* Collective. A batch has a row for each worker if the memory allows, and at least one row. */
static int64_t rows_of_batch(const query_run *run, double path_length)
{
    hlg_distances *solver = run->solver;
    hlg_context *context = solver->context;
    /* A list takes more room than a table, because it is sorted. */
    double pair_bytes =
        (run->vertices.is_table ? 16 : 96) + solver->with_paths * PATH_ID_BYTES * (2 + path_length);
    double row_bytes = pair_bytes * (double)pairs_in_row(&run->vertices);
    double holders = answers_stay(run) ? context->ranks : 1;
    double wanted =
        fmax(PIECES_PER_BATCH * (double)context->tuning.piece_bytes / row_bytes * holders,
             (double)solver->dealt.workers.count * context->ranks);
    double room = (double)memory_left(context) / 4;
    return min_over_ranks(context, (int64_t)fmax(fmin(wanted, room / row_bytes * holders), 1));
}

hlg_status answer_rows(query_run *run)
{
    hlg_context *context = run->solver->context;
    row_digests *digests = run->digests;
    int64_t rows = run->vertices.rows;
    double path_length = sqrt((double)run->solver->graph->vertices); /* As across a map. */
    for (int64_t first = 0, allowed = rows; first < rows;) {
        row_batch batch = {.own.memory = pool_open(context), .first = first};
        int64_t most = rows_of_batch(run, path_length);
        batch.rows = LESSER(allowed, most);
        batch.own.most_path_ids = batch.rows > 1 ? most_path_ids(run) : INT64_MAX;
        hlg_status status = answer_batch(run, &batch, &path_length);
        pool_close(&batch.own.memory);
        TRY(status);
        first += batch.own.is_too_large ? 0 : batch.rows;
        allowed = batch.own.is_too_large ? divide_up(batch.rows, 4) : rows - first;
    }
    all_reduce(context, digests->sums, rows, AS_DOUBLE, REDUCE_SUM);
    all_reduce(context, digests->hashes, rows, AS_UINT64, REDUCE_SUM);
    digests->reached = sum_over_ranks(context, digests->reached);
    digests->maximum = double_of(max_over_ranks(context, bits_of(digests->maximum)));
    return HLG_OK;
}
