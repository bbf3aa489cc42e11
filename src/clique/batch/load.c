/* Loading a batch. batch_load() chooses as many tasks as the memory allows, fetches their rows,
 * builds their matrices, and allocates the workers. The workers come last because the build's
 * colourings bound the depth of the search, and so the size of a stack. */
#include "clique/batch/private.h"

#include <math.h>

#include "clique/roots.h"
#include "core/device.h"

enum {
    /* An allowance for the batch's lists and tables, on host and device, as they grow. */
    BYTES_PER_MEMBER = 256,
    /* The job queue has two slots for each worker, and at least this many in all. */
    LEAST_QUEUE = 16,
    /* Keeps each worker's arrays on cache lines of their own. */
    WORKER_ALIGNMENT_WORDS = 16,
};

void batch_create(clique_search *search)
{
    search->batch = TAKE(&search->memory, resident_batch, 1);
    if (search->batch)
        *search->batch = (resident_batch){.memory = pool_open(search->context),
                                          .task_limit = search->solver->kernels->first_tasks};
}

void batch_destroy(clique_search *search)
{
    if (search->batch)
        pool_close(&search->batch->memory);
}

bool batch_is_loaded(const clique_search *search)
{
    return search->batch->loaded;
}

int64_t batch_task_limit(const clique_search *search)
{
    return search->batch->task_limit;
}

void batch_allow_tasks(clique_search *search, int64_t tasks)
{
    search->batch->task_limit = GREATER(search->batch->task_limit, tasks);
}

/* Returns a task's subproblem, still without its places in the batch's arrays. */
static subproblem shape_of(clique_task task)
{
    int32_t words = words_for(task.candidates);
    return (subproblem){
        .candidates = task.candidates,
        .excluded = task.excluded,
        .chosen = task.chosen,
        .words = words,
        .all_words = words + words_for(task.excluded),
        .colours = LESSER(task.candidates, task.bound - task.chosen),
        .work_share = task.work_share,
    };
}

static int64_t aligned(int64_t words)
{
    return divide_up(words, WORKER_ALIGNMENT_WORDS) * WORKER_ALIGNMENT_WORDS;
}

/* Enlarges the sizes of the per-worker arrays so that they also suit this subproblem. */
static void make_room_for(clique_batch *batch, const subproblem *part)
{
    int64_t frame_words = frame_words_of(batch->mode, part);
    int64_t frames = (int64_t)part->colours + 1;
    batch->words = GREATER(batch->words, part->words);
    batch->job_words = GREATER(batch->job_words, part->words + frame_words);
    batch->stack_words = GREATER(batch->stack_words, aligned(part->words + frames * frame_words));
    batch->scratch_words = GREATER(batch->scratch_words, aligned((frames + 2) * part->words));
    if (batch->mode == CLIQUE_MAXIMAL)
        batch->count_slots = GREATER(batch->count_slots, aligned(part->chosen + frames));
}

static int64_t bytes_for_workers(const clique_batch *batch, int64_t workers)
{
    int64_t each =
        batch->stack_words + batch->scratch_words + 2 * (1 + batch->words) + 2 * batch->count_slots;
    int64_t jobs = GREATER(2 * workers, LEAST_QUEUE);
    return 8 * (workers * each + jobs * batch->job_words) +
           (workers + jobs) * (int64_t)sizeof(job_head);
}

/* Matrices count twice, for the copy that reordering takes. */
static int64_t bytes_for_subproblem(const subproblem *part)
{
    int64_t members = (int64_t)part->candidates + part->excluded + part->chosen;
    return 2 * (int64_t)sizeof *part + 16 * matrix_words_of(part) + BYTES_PER_MEMBER * members;
}

/* Returns the most bytes that the fetched row of one vertex takes. */
static int64_t bytes_for_row(const clique_search *search)
{
    return search->context->ranks > 1 ? 8 * search->solver->oriented.longest_row : 0;
}

/* Returns the bytes of the buffers for fetching rows and listing cliques, which any batch needs. */
static int64_t fixed_bytes(const hlg_context *context)
{
    return 8 * context->tuning.piece_bytes + 1024 * (int64_t)context->ranks;
}

int64_t batch_bytes_for_task(const clique_search *search, clique_task task)
{
    if (task.candidates > 1 << 28) /* Its matrix alone has over 2^53 bytes. */
        return INT64_MAX / 2;
    subproblem part = shape_of(task);
    clique_batch alone = {.mode = search->solver->mode};
    make_room_for(&alone, &part);
    return fixed_bytes(search->context) + bytes_for_subproblem(&part) +
           bytes_for_row(search) * task_vertices(task) + bytes_for_workers(&alone, 1);
}

/* Returns the account, the host's or the GPU's, that has fewer bytes left. */
static const memory_account *tightest_account(const hlg_context *context)
{
    const memory_account *host = &context->host_memory;
    const memory_account *gpu = &context->device_memory;
    return gpu->limit - gpu->used < host->limit - host->used ? gpu : host;
}

static int64_t bytes_free(const hlg_context *context)
{
    const memory_account *account = tightest_account(context);
    return (int64_t)(account->limit - account->used);
}

static void refuse_task(const clique_search *search, clique_task task)
{
    const memory_account *account = tightest_account(search->context);
    int64_t needed = (int64_t)account->used +
                     GREATER(roots_largest_batch_bytes(search), batch_bytes_for_task(search, task));
    /* The advised limit, in KiB, has a margin of a half: the lists of pending work vary in size,
     * and the buffers grow with the limit. */
    double advised = ceil(1.5 * (double)needed / (1 << 10));
    fail(search->context, HLG_NO_MEMORY,
         "a subproblem of %" PRId64 " vertices does not fit in memory: rank %d needs up to %" PRId64
         " bytes, but %s is %zu bytes; %.0fK will do",
         task_vertices(task), search->context->rank, needed, account->limit_origin, account->limit,
         advised);
}

static void add_subproblem(clique_search *search, subproblem part, const global_index *vertices,
                           int64_t count)
{
    resident_batch *batch = search->batch;
    clique_batch *on_device = &batch->on_device;
    local_index *members = EXTEND(&batch->memory, &batch->members, local_index, count);
    subproblem *slot = members ? EXTEND(&batch->memory, &batch->subproblems, subproblem, 1) : NULL;
    if (!slot)
        return;
    for (int64_t i = 0; i < count; i++)
        members[i] = intern(&batch->vertices, vertices[i]);
    part.first_member = on_device->member_count;
    part.matrix = on_device->matrix_words;
    part.first_job = batch->control.job_count;
    *slot = part;
    on_device->subproblem_count++;
    on_device->member_count += count;
    on_device->matrix_words += matrix_words_of(&part);
    batch->control.job_count += has_job_per_candidate(on_device->mode, &part) ? part.candidates : 1;
}

/* Moves tasks from the stack into the batch. The subproblems, their rows and one worker may take
 * half of the free memory, which leaves the rest for more workers. The first task may take all
 * of it. */
static void choose_tasks(clique_search *search)
{
    hlg_context *context = search->context;
    resident_batch *batch = search->batch;
    int64_t spendable = bytes_free(context);
    int64_t spent = 0;
    clique_batch widest = {.mode = batch->on_device.mode};
    while (batch->subproblems.count < search->batch->task_limit && roots_have_task(search)) {
        const global_index *vertices;
        clique_task task = tasks_top(&search->tasks, &vertices);
        bool first = batch->subproblems.count == 0;
        if (first && batch_bytes_for_task(search, task) > spendable) {
            refuse_task(search, task);
            return;
        }
        subproblem part = shape_of(task);
        make_room_for(&widest, &part);
        spent += bytes_for_subproblem(&part);
        int64_t rows = bytes_for_row(search) * (batch->vertices.count + task_vertices(task));
        int64_t least = fixed_bytes(context) + spent + rows + bytes_for_workers(&widest, 1);
        if (!first && (least > spendable / 2 || spent > search->solver->kernels->batch_bytes))
            break;
        add_subproblem(search, part, vertices, task_vertices(task));
        tasks_pop(&search->tasks);
    }
    search->batch->task_limit = LESSER(2 * GREATER(batch->subproblems.count, 1), INT32_MAX);
}

/* Runs the build kernel, and reads the subproblems back for their `colours` and `greedy`. */
static void build_subproblems(clique_search *search)
{
    hlg_context *context = search->context;
    resident_batch *batch = search->batch;
    clique_batch *on_device = &batch->on_device;
    pool *memory = &batch->memory;
    int64_t count = on_device->subproblem_count;
    on_device->subproblems =
        pool_to_device(memory, batch->subproblems.items, count, sizeof(subproblem));
    on_device->members =
        pool_to_device(memory, batch->members.items, on_device->member_count, sizeof(local_index));
    on_device->order = TAKE_DEVICE(memory, local_index, on_device->member_count);
    on_device->matrices = TAKE_DEVICE(memory, bit_word, on_device->matrix_words);
    search->solver->kernels->build(context, on_device,
                                   on_device->mode == CLIQUE_MAXIMUM ? search->best : 0);
    context->device->download(context, batch->subproblems.items, on_device->subproblems,
                              (size_t)count * sizeof(subproblem));
}

/* Allocates as many workers as the device can run and the memory holds, and their job queue. */
static void allocate_workers(clique_search *search)
{
    hlg_context *context = search->context;
    resident_batch *batch = search->batch;
    clique_batch *on_device = &batch->on_device;
    pool *memory = &batch->memory;
    const subproblem *parts = batch->subproblems.items;
    for (int64_t i = 0; i < on_device->subproblem_count; i++)
        make_room_for(on_device, &parts[i]);
    int64_t workers = search->solver->kernels->plan_workers(context, on_device, parts);
    int64_t spendable = (bytes_free(context) - fixed_bytes(context)) / 2;
    while (workers > 1 && bytes_for_workers(on_device, workers) > spendable)
        workers = workers * 3 / 4;

    int64_t record_words = 1 + on_device->words;
    on_device->workers = workers;
    batch->queue_capacity = GREATER(2 * workers, LEAST_QUEUE);
    on_device->control = TAKE_DEVICE(memory, batch_control, 1);
    on_device->heads = TAKE_DEVICE(memory, job_head, workers);
    on_device->stacks = TAKE_DEVICE(memory, bit_word, workers * on_device->stack_words);
    on_device->scratch = TAKE_DEVICE(memory, bit_word, workers * on_device->scratch_words);
    on_device->best_cliques = TAKE_DEVICE(memory, bit_word, workers * record_words);
    on_device->counts = TAKE_DEVICE(memory, int64_t, workers * on_device->count_slots);
    on_device->job_heads = TAKE_DEVICE(memory, job_head, batch->queue_capacity);
    on_device->job_records =
        TAKE_DEVICE(memory, bit_word, batch->queue_capacity * on_device->job_words);
    if (search->solver->stream_paths.count > 0) {
        /* The limit keeps the cliques of one kernel near piece_bytes. Each takes a record and, once
         * turned into ids, up to count_slots words. */
        on_device->emit_limit =
            divide_up(context->tuning.piece_bytes / 8 + 1, record_words + on_device->count_slots);
        on_device->emitted =
            TAKE_DEVICE(memory, bit_word, (on_device->emit_limit + workers) * record_words);
    }
    /* Records are read back whole, also where a narrow subproblem wrote only part. */
    context->device->fill(context, on_device->best_cliques, workers * record_words, 0);
    if (on_device->emitted)
        context->device->fill(context, on_device->emitted,
                              (on_device->emit_limit + workers) * record_words, 0);
    /* All ones make every head's subproblem NO_SUBPROBLEM. */
    context->device->fill(context, on_device->heads, workers * (int64_t)sizeof(job_head) / 8, -1);
    context->device->fill(context, on_device->counts, workers * on_device->count_slots, 0);
    context->device->fill(context, on_device->job_records,
                          batch->queue_capacity * on_device->job_words, 0);
}

hlg_status batch_load(clique_search *search)
{
    hlg_clique *solver = search->solver;
    resident_batch *batch = search->batch;
    bool loading = !batch->loaded && roots_have_task(search);
    if (loading) {
        *batch = (resident_batch){
            .memory = pool_open(search->context), .loaded = true, .task_limit = batch->task_limit};
        batch->vertices = intern_open(&batch->memory);
        /* All vertices of an implicit graph are alike, so the largest clique gives every size. */
        batch->on_device.mode = solver->graph->implicit && solver->mode == CLIQUE_PER_VERTEX
                                    ? CLIQUE_MAXIMUM
                                    : solver->mode;
        batch->on_device.min_size = solver->min_size;
        batch->on_device.modulus = modulus_of(solver);
        tasks_assert_valid(&search->tasks);
        choose_tasks(search);
        intern_seal(&batch->vertices);
        batch->on_device.vertex_count = batch->vertices.count;
        solver->answer.batches++;
    }
    TRY(fetch_vertices(search, loading));
    if (loading) {
        build_subproblems(search);
        collect_greedy_cliques(search);
        allocate_workers(search);
    }
    return HLG_OK;
}
