/* Creating a context: the ranks agree on a back end and a transport, and share out the cores. */
#include <limits.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/options.h"
#include "api/plan.h"
#include "clique/kernels.h"
#include "comm/collective.h"
#include "comm/communicator.h"
#include "comm/public_call.h"
#include "comm/transport.h"
#include "core/device.h"
#include "core/gpu.h"
#include "core/number.h"
#include "core/options.h"
#include "core/utf8.h"
#include "distances/kernels.h"
#include "fem/kernels.h"
#include "linsolve/amg/level.h"
#include "linsolve/gmres/kernels.h"
#include "linsolve/kernels.h"
#include "route/kernels.h"
#include "sparse/kernels.h"
#include "sssp/affected.h"
#include "sssp/kernels.h"

enum {
    OPTION_BACKEND,
    OPTION_TRANSPORT,
    OPTION_THREADS,
    OPTION_MEMORY_LIMIT,
    OPTION_HOST_MEMORY_LIMIT,
    OPTION_TIME_LIMIT,
    OPTION_KNOB
};
static const hlg_option OPTIONS[] = {
    [OPTION_BACKEND] = CHOICE("backend", "what computes", CHOICES("auto", "cpu", "cuda")),
    [OPTION_TRANSPORT] =
        CHOICE("transport", "what moves data between ranks", CHOICES("auto", "mpi", "nccl")),
    [OPTION_THREADS] = OPTION("threads", "N", "per rank (default: its share of the node's cores)"),
    [OPTION_MEMORY_LIMIT] =
        OPTION("memory-limit", "SIZE", "per rank, such as 512M; on CUDA, of the GPU"),
    [OPTION_HOST_MEMORY_LIMIT] =
        OPTION("host-memory-limit", "SIZE", "per rank, for the host side of CUDA"),
    [OPTION_TIME_LIMIT] = OPTION("time-limit", "TIME", "stop after seconds, 90m, 4h or HH:MM:SS"),
    [OPTION_KNOB] = REPEATED("knob", "NAME=N", "change an internal size; for tests"),
};
static const hlg_option_group CONTEXT_OPTIONS = OPTION_GROUP("context", OPTIONS);

const hlg_option_group *const CONTEXT_CREATE_GROUPS[] = {&CONTEXT_OPTIONS, NULL};

enum { MOST_THREADS = 4096, SMALLEST_PIECE = 1024 };
enum { BACKEND_AUTO, BACKEND_CPU, BACKEND_CUDA };
enum { TRANSPORT_AUTO, TRANSPORT_MPI, TRANSPORT_NCCL };

static const backend_table CPU_BACKEND = {
    .sssp = &CPU_SSSP_KERNELS,
    .repair = &CPU_REPAIR_KERNELS,
    .distances = &CPU_DISTANCE_KERNELS,
    .route = &CPU_ROUTE_KERNELS,
    .clique = &CPU_CLIQUE_KERNELS,
    .sparse = &CPU_SPARSE_KERNELS,
    .cg = &CPU_CG_KERNELS,
    .gmres = &CPU_GMRES_KERNELS,
    .amg = &CPU_AMG_KERNELS,
    .fem = &CPU_FEM_KERNELS,
};

typedef struct context_request {
    int backend, transport;
    int threads; /* 0 if the user did not choose. */
    size_t memory_limit, host_memory_limit;
} context_request;

static context_request read_request(hlg_context *context, const hlg_options *options)
{
    check_option_names(context, options, CONTEXT_CREATE_GROUPS);
    for (int i = 0; option_nth(options, &OPTIONS[OPTION_KNOB], i); i++)
        apply_tuning(context, option_nth(options, &OPTIONS[OPTION_KNOB], i));
    if (failed(context))
        context->tuning = default_tuning();

    context->stop.limit = option_seconds(context, options, &OPTIONS[OPTION_TIME_LIMIT]);
    context_request requested;
    requested.backend = option_choice(context, options, &OPTIONS[OPTION_BACKEND]);
    requested.transport = option_choice(context, options, &OPTIONS[OPTION_TRANSPORT]);
    requested.threads =
        (int)option_integer(context, options, &OPTIONS[OPTION_THREADS], 1, MOST_THREADS, 0);
    requested.memory_limit = option_size(context, options, &OPTIONS[OPTION_MEMORY_LIMIT]);
    requested.host_memory_limit = option_size(context, options, &OPTIONS[OPTION_HOST_MEMORY_LIMIT]);
    return requested;
}

/* Collective. Opens this rank's GPU if every rank has one, unless the CPU was requested. */
static hlg_status choose_device(hlg_context *context, int backend, gpu_info *gpu)
{
    if (backend == BACKEND_CPU)
        return HLG_OK;
    gpu_presence presence = gpu_find(context, gpu);
    if (presence == GPU_UNUSABLE)
        fail(context, HLG_FAILED, "rank %d cannot use its GPU: %s (or pass --backend cpu)",
             context->rank, gpu->description);
    if (presence == GPU_ABSENT && backend == BACKEND_CUDA)
        fail(context, HLG_FAILED, "--backend cuda: rank %d has no GPU: %s", context->rank,
             gpu->description);
    TRY(agree(context));

    int64_t with_gpu = sum_over_ranks(context, presence == GPU_USABLE);
    if (with_gpu == context->ranks)
        gpu_open(context, gpu);
    else if (with_gpu > 0)
        notify(context, HLG_EVENT_WARNING,
               "only %" PRId64 " of %d ranks have a GPU; all use the CPU", with_gpu,
               context->ranks);
    else
        notify(context, HLG_EVENT_NOTE, "running on the CPU: %s", gpu->description);
    return agree(context);
}

/* Collective. Returns how many ranks use this rank's GPU, itself included. GPUs are compared by
 * UUID, because Slurm may show every task its own "GPU 0". */
static int count_gpu_users(hlg_context *context, const gpu_info *gpu)
{
    int users = 0;
    for (int other = 0; other < context->node_ranks; other++) {
        gpu_info theirs = *gpu;
        node_broadcast(context, theirs.uuid, sizeof theirs.uuid, other);
        users += memcmp(theirs.uuid, gpu->uuid, sizeof gpu->uuid) == 0;
    }
    return users;
}

static hlg_status choose_transport(hlg_context *context, const context_request *requested,
                                   const gpu_info *gpu, int gpu_users)
{
    if (context->device->is_host)
        return requested->transport != TRANSPORT_NCCL
                   ? HLG_OK
                   : fail(context, HLG_BAD_INPUT,
                          "--transport nccl needs a GPU for each rank, and this run is on the CPU");
    /* NCCL treats ranks with different NCCL_HOSTID values as separate nodes, and then lets them
     * share a GPU. Tests on one GPU use that. */
    bool shared = max_over_ranks(context, gpu_users > 1 && !getenv("NCCL_HOSTID"));
    if (shared && requested->transport == TRANSPORT_NCCL)
        return fail(context, HLG_BAD_INPUT,
                    "--transport nccl needs a GPU for each rank, but ranks share one; start fewer "
                    "ranks per node or pass --transport mpi");
    /* One rank has nobody to talk to, and need not wait for NCCL to start. */
    if (requested->transport == TRANSPORT_NCCL ||
        (requested->transport == TRANSPORT_AUTO && !shared && context->ranks > 1))
        TRY(gpu_open_nccl(context));
    if (requested->backend == BACKEND_AUTO)
        notify(context, HLG_EVENT_NOTE, "running on %s over %s%s", gpu->description,
               context->transport->name, shared ? ", as ranks share a GPU" : "");
    return HLG_OK;
}

/* Collective. By default a rank has a thread for each core in its share of those that the node's
 * ranks may run on. */
static void choose_threads(hlg_context *context, int requested)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    sched_getaffinity(0, sizeof cores, &cores);
    node_unite_bits(context, &cores, sizeof cores);
    int own = omp_get_num_procs();
    /* With OMP_PROC_BIND the calling thread's mask is narrower than the rank's. */
    context->node_cores = GREATER(CPU_COUNT(&cores), own);
    int share = context->node_cores / context->node_ranks;
    if (getenv("OMP_PROC_BIND") && CPU_COUNT(&cores) == context->node_ranks)
        share = own;

    if (requested > 0)
        context->threads = requested;
    else if (getenv("OMP_NUM_THREADS"))
        context->threads = omp_get_max_threads();
    else
        context->threads = GREATER(LESSER(share, own), 1);

    bool starved =
        own == 1 && requested != 1 && sysconf(_SC_NPROCESSORS_ONLN) / context->node_ranks > 1;
    if (starved && context->device->is_host && getenv("OMPI_COMM_WORLD_SIZE"))
        notify(context, HLG_EVENT_NOTE,
               "each rank is bound to one core; pass --bind-to none to mpirun to use the others");
}

static void lower_limit(memory_account *account, size_t limit, const char *origin)
{
    if (limit > 0 && limit < account->limit) {
        account->limit = GREATER(limit, account->used);
        account->limit_origin = origin;
    }
}

/* Returns the positive count that an environment variable holds, or else 0. */
static size_t count_in_environment(const char *name)
{
    int64_t count = 0;
    const char *text = getenv(name);
    return text && parse_integer(slice_of(text), &count) && count > 0 ? (size_t)count : 0;
}

/* Slurm gives a job part of a node, in MiB, and kills it if it takes more. Returns that amount in
 * bytes, or 0 outside a job. */
static size_t bytes_granted_by_slurm(void)
{
    size_t granted = count_in_environment("SLURM_MEM_PER_NODE");
    if (granted == 0)
        granted =
            count_in_environment("SLURM_MEM_PER_GPU") * count_in_environment("SLURM_GPUS_ON_NODE");
    if (granted == 0)
        granted =
            count_in_environment("SLURM_MEM_PER_CPU") * count_in_environment("SLURM_CPUS_ON_NODE");
    return granted << 20;
}

/* Collective. Limits each rank to an equal share of the GPU memory that is free once every rank has
 * opened its GPU and NCCL has taken its buffers. No rank allocates before the next collective step,
 * so all see the same figure. */
static hlg_status limit_device_memory(hlg_context *context, int gpu_users)
{
    /* The reserve is for what CUDA allocates later outside the pools: kernels' code and stacks,
     * cuSPARSE's handles, and the rounding of each block to 2 MiB. It is a guess on the safe side,
     * not a measurement. */
    size_t reserve = (size_t)512 << 20;
    /* So are 4 MiB for each peer that NCCL has yet to connect. */
    if (context->transport->on_stream)
        reserve += (size_t)GREATER(context->ranks - 1 - FARTHEST_CONNECTED_PEER, 0) << 22;
    TRY(agree(context));
    size_t share = gpu_free_bytes(context) / (size_t)gpu_users;
    lower_limit(
        &context->device_memory, context->device_memory.used + share - LESSER(reserve, share / 2),
        gpu_users > 1 ? "a rank's share of the GPU's free memory" : "the GPU's free memory");
    return agree(context);
}

static void set_limits(hlg_context *context, const context_request *requested)
{
    size_t node_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    lower_limit(&context->host_memory, node_bytes / (size_t)context->node_ranks,
                "a rank's share of the node's memory");
    lower_limit(&context->host_memory, bytes_granted_by_slurm() / (size_t)context->node_ranks,
                "a rank's share of the job's memory");
    lower_limit(&context->host_memory, requested->host_memory_limit, "--host-memory-limit");
    lower_limit(context->device->is_host ? &context->host_memory : &context->device_memory,
                requested->memory_limit, "--memory-limit");

    /* Buffers take a handful of pieces at a time. Under a tight limit the pieces shrink, so that
     * most of the memory is left for the data. */
    int64_t tightest = (int64_t)LESSER(context->host_memory.limit, context->device_memory.limit);
    int64_t piece = LESSER(context->tuning.piece_bytes, GREATER(tightest / 64, SMALLEST_PIECE));
    context->tuning.piece_bytes = min_over_ranks(context, piece);
}

static hlg_status start(hlg_context *context, const hlg_options *options)
{
    BEGIN_CALL(context, context, true);
    context_request requested = read_request(context, options);
    gpu_info gpu = {0};
    TRY(agree(context));
    TRY(choose_device(context, requested.backend, &gpu));
    int gpu_users = context->device->is_host ? 0 : count_gpu_users(context, &gpu);
    TRY(choose_transport(context, &requested, &gpu, gpu_users));
    if (gpu_users > 0)
        TRY(limit_device_memory(context, gpu_users));
    choose_threads(context, requested.threads);
    set_limits(context, &requested);

    context->reduction_words = TAKE_DEVICE(&context->memory, int64_t, REDUCTION_WORDS);
    context->last_input = TAKE_ZEROED(&context->memory, input_plan, 1);
    return agree(context);
}

static hlg_context default_context(hlg_context *place)
{
    memory_account unlimited = {.limit = SSIZE_MAX, .limit_origin = "the address space"};
    return (hlg_context){
        .threads = 1,
        .gpu = -1,
        .stop = {.limit = INFINITY, .deadline = INFINITY},
        .device = &cpu_device,
        .backend = &CPU_BACKEND,
        .transport = &mpi_transport,
        .host_memory = unlimited,
        .device_memory = unlimited,
        .refuse_for_memory = plan_refuse,
        .measures = {.created = clock_seconds()},
        .tuning = default_tuning(),
        .memory = pool_open(place),
    };
}

hlg_status hlg_context_create(int communicator, const hlg_options *options, hlg_listener listener,
                              void *user, hlg_context **result)
{
    if (!result)
        return HLG_BAD_INPUT;
    hlg_start_mpi(); /* Before the context's clock starts. */
    hlg_context *context = *result = malloc(sizeof *context);
    if (context) {
        *context = default_context(context);
        context->listener = listener;
        context->listener_user = user;
    }
    hlg_status status = comm_open(context, communicator);
    if (status == HLG_NO_MEMORY || !context) {
        free(context);
        *result = NULL;
        return HLG_NO_MEMORY;
    }
    if (status == HLG_OK) {
        self_check_open(context);
        status = start(context, options);
    }
    context->creation_failed = status != HLG_OK;
    return status;
}

void hlg_context_destroy(hlg_context *context)
{
    if (!context)
        return;
    context->transport->close(context);
    pool_close(&context->memory);
    context->device->close(context);
    comm_close(context);
    close_utf8_decoder(context);
    free(context->lent_json);
    free(context);
}

void hlg_context_set_time_limit(hlg_context *context, double seconds)
{
    __atomic_store_n(&context->stop.requested, 0, __ATOMIC_RELAXED);
    context->stop.limit = seconds;
    hlg_context_start_clock(context);
}

hlg_status hlg_broadcast(hlg_context *context, int root, void *data, int64_t bytes)
{
    BEGIN_CALL(context, context, root >= 0 && root < context->ranks && is_array(data, bytes));
    broadcast(context, data, (size_t)bytes, root);
    return HLG_OK;
}

const char *hlg_context_backend(const hlg_context *context)
{
    return context->device->name;
}
