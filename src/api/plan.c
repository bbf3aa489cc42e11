#include "api/plan.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "clique/clique.h"
#include "comm/public_call.h"
#include "core/device.h"
#include "heat/heat.h"
#include "layout/dictionary.h"
#include "linsolve/amg/amg.h"
#include "linsolve/solver.h"
#include "mesh/mesh.h"
#include "partition/quality.h"
#include "route/route.h"
#include "sparse/matrix.h"
#include "sssp/sssp.h"

/* The bytes that a rank needs for a run on the CPU, and on the device and the host under CUDA. */
typedef struct memory_need {
    double cpu, device, host;
    double least_device; /* With the arcs spilled, where the solver can do that. */
} memory_need;

static const solver_footprint STORING_FOOTPRINT = {.more_host = {.row = 8, .ghost = 16},
                                                   .takes_cold_arcs = true};

enum {
    GRAPHS = 1 << INPUT_GRAPH,
    STENCILS = 1 << INPUT_STENCIL,
    MESHES = 1 << INPUT_MESH,
    MATRICES = 1 << INPUT_MATRIX
};

/* X(name, footprint, its preconditioner's, the inputs that it takes) */
#define FOR_EACH_WORKLOAD(X)                                                                       \
    X("convert", STORING_FOOTPRINT, NULL, GRAPHS | STENCILS | MESHES)                              \
    X("sssp", SSSP_FOOTPRINT, NULL, GRAPHS | STENCILS)                                             \
    X("distances", SSSP_FOOTPRINT, NULL, GRAPHS | STENCILS)                                        \
    X("route", ROUTE_FOOTPRINT, NULL, GRAPHS | STENCILS)                                           \
    X("clique", CLIQUE_FOOTPRINT, NULL, GRAPHS | STENCILS)                                         \
    X("assemble", ASSEMBLY_FOOTPRINT, NULL, STENCILS | MESHES)                                     \
    X("heat", STEADY_HEAT_FOOTPRINT, &AMG_FOOTPRINT, STENCILS | MESHES)                            \
    X("transient_heat", TRANSIENT_HEAT_FOOTPRINT, &AMG_FOOTPRINT, STENCILS | MESHES)               \
    X("solve", LINEAR_SOLVER_FOOTPRINT, &AMG_FOOTPRINT, MATRICES)

#define WORKLOAD_ENTRY(name, footprint, preconditioner, inputs)                                    \
    {name, &(footprint), preconditioner, inputs},
static const struct workload {
    const char *name;
    const solver_footprint *footprint;
    const struct footprint *preconditioner;
    int inputs;
} WORKLOADS[] = {FOR_EACH_WORKLOAD(WORKLOAD_ENTRY)};

#define WORKLOAD_NAME(name, footprint, preconditioner, inputs) name,
static const char *const WORKLOAD_NAMES[] = {FOR_EACH_WORKLOAD(WORKLOAD_NAME) NULL};
enum { OPTION_SOLVER, OPTION_SEARCHES };
static const hlg_option OPTIONS[] = {
    [OPTION_SOLVER] =
        CHOICE("solver", "the solver to come, so that an input too large for it is refused early",
               WORKLOAD_NAMES),
    [OPTION_SEARCHES] =
        OPTION("searches", "N", "how many will follow, to weigh a partition's cost (default: 1)"),
};
const hlg_option_group PLAN_OPTIONS = OPTION_GROUP("plan", OPTIONS);

void plan_start(hlg_context *context, const input_footprint *input, const hlg_options *options)
{
    int chosen = option_choice(context, options, &OPTIONS[OPTION_SOLVER]);
    context->plan = context->last_input;
    *context->plan = (input_plan){
        .input = input,
        .solver = chosen > 0 ? WORKLOADS[chosen].footprint : NULL,
        .searches = option_integer(context, options, &OPTIONS[OPTION_SEARCHES], 1, INT64_MAX, 1),
    };
}

const char *named_solver(const hlg_options *options)
{
    return option_text(options, &OPTIONS[OPTION_SOLVER]);
}

/* Estimates the largest rank's share, erring on the high side. */
static rank_share share_of(const problem_size *size, double ranks)
{
    const double imbalance = 1.1; /* Parts balance the sum of rows and arcs, not each alone. */
    rank_share share = mean_share(size, fmax(ranks / imbalance, 1));
    share.arcs = fmax(share.arcs, size->max_degree);
    /* The expected number of other ranks' vertices that the arcs hit, if their heads are random. */
    share.ghosts = size->vertices * (1 - 1 / ranks) * -expm1(-share.arcs / size->vertices);
    if (size->cut_ghosts > 0)
        share.ghosts = fmin(share.ghosts, 2 * size->cut_ghosts);
    return share;
}

/* A rank's share is planned for these circumstances. */
typedef struct planned_run {
    const hlg_context *context;
    const input_footprint *input;
    const solver_footprint *solver;
    const footprint *preconditioner; /* May be NULL. */
    const problem_size *size;
    double ranks;
} planned_run;

/* Adds tables of fixed size, and buffers: eight pieces, or fewer for little data. */
static double with_host_buffers(const planned_run *run, double bytes)
{
    double piece = (double)run->context->tuning.piece_bytes;
    return ceil(bytes + fmin(8 * piece, fmax(bytes / 7, fmin(3 * piece, 40 * bytes))) +
                (384 << 10));
}

static double with_gpu_buffers(const planned_run *run, double bytes)
{
    return ceil(bytes + fmin(gpu_piece_bytes(run->context, bytes), 40 * bytes) + (64 << 10));
}

static double gpu_bytes(const planned_run *run, rank_share share, double working)
{
    const solver_footprint *solver = run->solver;
    const problem_size *size = run->size;
    /* A GPU also holds the points, and a row's candidates while the pattern is made. */
    double meshing = size->kind == INPUT_MESH ? 32 * share.rows + 2 * share.cell_terms : 0;
    /* It keeps the room of the merged arcs too. */
    share.arcs *= 1 + size->merged_arcs / fmax(size->arcs, 1);
    return with_gpu_buffers(run, working + meshing + footprint_bytes(solver->copies, size, share) +
                                     footprint_bytes(solver->more_on_gpu, size, share));
}

static double working_bytes(const planned_run *run, rank_share share, bool is_cold)
{
    return footprint_bytes(run->solver->work, run->size, share) +
           footprint_bytes(run->solver->more_work, run->size, share) +
           is_cold * footprint_bytes(run->solver->when_cold, run->size, share) +
           (run->preconditioner ? footprint_bytes(*run->preconditioner, run->size, share) : 0);
}

static memory_need estimate_need(const planned_run *run, rank_share share)
{
    const input_footprint *input = run->input;
    const solver_footprint *solver = run->solver;
    const problem_size *size = run->size;
    if (solver == &CLIQUE_FOOTPRINT && size->implicit_degree > 0) {
        double matrices =
            with_host_buffers(run, size->implicit_degree * (size->implicit_degree / 2 + 512));
        return (memory_need){matrices, matrices, matrices, matrices};
    }
    bool is_cold = solver->takes_cold_arcs && size->suits_cold_arcs && run->ranks > 2 &&
                   share.ghosts * run->ranks > size->vertices;
    if (is_cold)
        share.ghosts = 0;
    dictionary_need names = dictionary_footprint(size->vertices, size->name_bytes, run->ranks);
    double kept =
        footprint_bytes(input->kept, size, share) + size->stores_ids * 8 * share.rows + names.kept;
    double loading = names.building + footprint_bytes(input->loading, size, share) +
                     size->weight_bytes * share.lines +
                     (4 + size->weight_bytes) * size->merged_arcs / run->ranks +
                     size->stores_ids * footprint_bytes(input->numbering, size, share);
    double working = working_bytes(run, share, is_cold);
    double host =
        footprint_bytes(solver->more_host, size, share) + size->stores_ids * 48 * share.rows;
    /* The entries of the ghost rows, as they are sent and looked up. */
    if (size->kind == INPUT_MESH)
        host += 40 * share.ghosts * size->arcs / size->vertices;
    double mirrored = footprint_bytes(solver->mirrored, size, share);
    double on_cpu = size->kind == INPUT_MATRIX ? loading + working : fmax(loading, working + host);
    memory_need need = {
        .cpu = with_host_buffers(run, kept + on_cpu),
        .device = gpu_bytes(run, share, working),
        .host = with_host_buffers(run, kept + fmax(loading, host + mirrored + 16 * share.rows)),
    };
    share.arcs = 0;
    need.least_device =
        solver->can_spill ? gpu_bytes(run, share, working_bytes(run, share, is_cold)) : need.device;
    return need;
}

static memory_need planned_need(const hlg_context *context, double ranks)
{
    const input_plan *plan = context->plan;
    const planned_run run = {context,
                             plan->input,
                             plan->solver ? plan->solver : &STORING_FOOTPRINT,
                             plan->preconditioner,
                             &plan->size,
                             ranks};
    memory_need need = estimate_need(&run, share_of(&plan->size, ranks));
    /* Some rank may hold twice the mean of what is shared. */
    double results = plan->results.on_each_rank + plan->results.shared / fmax(ranks / 2, 1);
    need.cpu += results;
    need.host += results;
    need.least_device += plan->results.on_each_rank;
    return need;
}

static bool would_fit(const hlg_context *context, double ranks)
{
    const input_plan *plan = context->plan;
    memory_need need = planned_need(context, ranks);
    double host = (double)context->host_memory.limit;
    /* Local indices have 32 bits, and those of a matrix 31. */
    return plan->size.vertices / ranks < (double)INT32_MAX / 2 &&
           (context->device->is_host
                ? need.cpu <= host
                : need.host <= host && need.least_device <= (double)context->device_memory.limit);
}

/* Returns the fewest ranks on which the problem would fit, to within an eighth, or 0 if no
 * number would do. */
static int64_t ranks_that_fit(const hlg_context *context)
{
    for (int64_t ranks = context->ranks + 1; ranks < INT32_MAX; ranks += 1 + ranks / 8)
        if (would_fit(context, (double)ranks))
            return ranks;
    return 0;
}

hlg_status plan_refuse(hlg_context *context, const memory_account *account, double bytes)
{
    const input_plan *plan = context->plan;
    bool on_device = account == &context->device_memory;
    double planned = 0;
    if (plan && plan->size.vertices > 0 && isfinite(plan->results.on_each_rank)) {
        memory_need need = planned_need(context, context->ranks);
        planned = context->device->is_host ? need.cpu : on_device ? need.least_device : need.host;
    }
    /* If more is needed than was planned, something that the plan does not cover is large, and a
     * number of ranks based on the plan would mislead. */
    int64_t ranks = planned >= bytes ? ranks_that_fit(context) : 0;
    char advice[160] = "use more ranks, or more memory for each";
    if (ranks > 0) {
        const char *rest =
            plan->solver && plan->results.shared == 0 ? plan->solver->leaves_out : NULL;
        snprintf(advice, sizeof advice, "%" PRId64 " ranks with as much each would fit%s%s", ranks,
                 rest ? ", not counting " : "", rest ? rest : "");
    }
    return fail(context, HLG_NO_MEMORY,
                "the problem does not fit: on %d rank(s), each needs %s %.0f bytes of %s memory, "
                "but %s is %zu bytes; %s",
                context->ranks, planned >= bytes ? "about" : "at least", fmax(planned, bytes),
                on_device ? "device" : "host", account->limit_origin, account->limit, advice);
}

/* Every solver that takes graphs loads a stencil grid as a graph. */
static const input_footprint *footprint_of_input(const struct workload *work, input_kind kind)
{
    if (kind == INPUT_MESH || kind == INPUT_MATRIX)
        return kind == INPUT_MESH ? &MESH_FOOTPRINT : &MATRIX_FOOTPRINT;
    return work->inputs & GRAPHS ? &GRAPH_FOOTPRINT : &STENCIL_FOOTPRINT;
}

static json_t *describe_needs(const hlg_context *context, const problem_size *size, int ranks,
                              rank_share share)
{
    json_t *cpu = json_object();
    json_t *gpu = json_object();
    json_t *host = json_object();
    for (const struct workload *work = WORKLOADS; work < WORKLOADS + COUNT_OF(WORKLOADS); work++) {
        if (!(work->inputs & 1 << size->kind))
            continue;
        const planned_run run = {context,
                                 footprint_of_input(work, size->kind),
                                 work->footprint,
                                 work->preconditioner,
                                 size,
                                 ranks};
        memory_need need = estimate_need(&run, share);
        json_t *tables[] = {cpu, gpu, host};
        const double bytes[] = {need.cpu, need.device, need.host};
        for (size_t i = 0; i < (work->footprint == &STORING_FOOTPRINT ? 1 : COUNT_OF(tables)); i++)
            json_object_set_new(tables[i], work->name,
                                json_integer((json_int_t)LESSER(bytes[i], 0x1p62)));
    }
    return json_pack("{s:o, s:o, s:o}", "cpu", cpu, "cuda_device", gpu, "cuda_host", host);
}

hlg_status hlg_context_plan(hlg_context *context, const hlg_graph *graph, int ranks,
                            const char **json)
{
    CLEAR_RESULT(json);
    BEGIN_CALL(context, context, json != NULL);
    problem_size known = (graph ? graph->layout.plan : context->last_input)->size;
    const problem_size *size = &known;
    if (ranks < 1 || ranks > MOST_PARTS)
        return fail(context, HLG_BAD_INPUT, "a plan is for 1 to %d ranks", MOST_PARTS);
    /* Each rank forecasts the size of a text file from its own lines, so all take
     * rank 0's figures. */
    broadcast(context, &known, sizeof known, 0);
    if (size->vertices == 0)
        return fail(context, HLG_BAD_INPUT, "nothing is known of the input's size");

    rank_share share = share_of(size, ranks);
    if (graph && !graph->implicit) {
        part_quality quality;
        TRY(partition_measure(graph, ranks, &quality));
        share.rows = (double)quality.most_rows;
        share.arcs = GREATER(share.arcs, (double)quality.most_arcs);
        share.ghosts = (double)quality.most_ghosts;
    }
    json_t *needs = describe_needs(context, size, ranks, share);
    free(context->lent_json);
    *json = context->lent_json = json_dumps(needs, 0);
    json_decref(needs);
    if (!*json)
        fail(context, HLG_NO_MEMORY, "out of memory");
    return agree(context);
}
