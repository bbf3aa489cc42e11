/* The GPU's passes that make up for the relaxations skipped at the horizon (sssp/horizon.c), and
 * that find tight arcs (sssp/tree.c). A pass over all arcs divides its work by arcs and not by
 * rows, so a vertex of high degree delays no warp. */
#include "cuda/sssp_passes.cuh"

#include "cuda/pass.cuh"

template <typename Visitor>
static __device__ void for_each_arc(const csr &graph, Visitor visit)
{
    for_each_entry({0, graph.arcs, graph.offsets, graph.rows, nullptr},
                   [&](int64_t row, int64_t arc) {
                       if (arc < graph.arcs)
                           visit(row, arc);
                   });
}

static __global__ void mark_beyond(beyond_problem problem)
{
    const csr &graph = problem.graph;
    int64_t arcs = 0;
    for (int64_t column = grid_thread(); column - lane_index() < graph.columns;
         column += grid_threads()) {
        bool beyond = column < graph.columns && problem.distances[column] >= problem.horizon;
        unsigned word = __ballot_sync(ALL_LANES, beyond);
        if (lane_index() == 0)
            problem.beyond_bits[column / WARP_LANES] = word;
        if (beyond && column < graph.rows)
            arcs += graph.offsets[column + 1] - graph.offsets[column];
    }
    arcs = warp_total(arcs);
    if (lane_index() == 0 && arcs > 0)
        atomic_add(problem.arcs, arcs);
}

void cuda_mark_beyond(hlg_context *context, const beyond_problem *problem)
{
    launch(context, mark_beyond, threads_over(context, problem->graph.columns), *problem);
}

/* The least distance to the row's vertex over every `stride`th of its arcs, read backwards. Other
 * rows' distances may be falling meanwhile; the old and the new value are both lengths of real
 * paths. */
static __device__ double best_distance(const beyond_problem &problem, int64_t row, int first,
                                       int stride)
{
    const csr &graph = problem.graph;
    double best = INFINITY;
#pragma unroll 4
    for (int64_t arc = graph.offsets[row] + first, end = graph.offsets[row + 1]; arc < end;
         arc += stride)
        best = fmin(best, RACING(problem.distances[target_at(&graph, arc)]) +
                              weight_at(graph.weights, arc));
    return best;
}

static __global__ void pull_beyond(beyond_problem problem)
{
    /* Most rows beyond the horizon are this short. The targets of one fill a 32-byte sector. */
    enum { SHORT_ROW = 8 };
    const int64_t *offsets = problem.graph.offsets;
    auto pulls = [&](int64_t row) { return is_beyond(problem.beyond_bits, (local_index)row); };
    auto take = [&](int64_t row, double tentative) {
        if (tentative < problem.distances[row])
            RACING(problem.distances[row]) = tentative;
    };
    for_each_row(
        problem.graph.rows,
        [&](int64_t row) { return pulls(row) && offsets[row + 1] - offsets[row] > SHORT_ROW; },
        [&](int64_t row) {
            if (pulls(row))
                take(row, best_distance(problem, row, 0, 1));
        },
        [&](int64_t row) {
            double best = warp_min(best_distance(problem, row, lane_index(), WARP_LANES));
            if (lane_index() == 0)
                take(row, best);
        });
}

void cuda_pull_beyond(hlg_context *context, const beyond_problem *problem)
{
    launch(context, pull_beyond, threads_over(context, problem->graph.rows), *problem);
}

/* Targets are tested by their bits, which fit the L2 cache where the distances would not. */
static __global__ void push_beyond(beyond_problem problem)
{
    for_each_arc(problem.graph, [&](int64_t row, int64_t arc) {
        if (is_beyond(problem.beyond_bits, (local_index)row))
            return;
        local_index target = target_at(&problem.graph, arc);
        if (is_beyond(problem.beyond_bits, target))
            atomic_min(&problem.distances[target],
                       bits_of(problem.distances[row] + weight_at(problem.graph.weights, arc)));
    });
}

void cuda_push_beyond(hlg_context *context, const beyond_problem *problem)
{
    launch(context, push_beyond, warps_over_tiles(context, problem->graph.arcs), *problem);
}

static __global__ void claim_parents(tree_problem tree)
{
    for_each_arc(tree.graph, [&](int64_t row, int64_t arc) {
        double distance = tree.distances[row];
        double weight = weight_at(tree.graph.weights, arc);
        bool backwards = distance >= tree.horizon;
        if (distance == INFINITY || (!backwards && distance + weight >= tree.horizon))
            return;
        local_index target = target_at(&tree.graph, arc);
        int64_t tail = backwards ? target : row;
        int64_t head = backwards ? row : target;
        if (!leads_from_to(tree.distances[tail], weight, tree.distances[head]))
            return;
        atomic_min(&tree.parents[head], id_of_column(&tree, tail));
        if (tree.hops)
            atomic_min(&tree.hops[head], 0);
    });
}

void cuda_claim_parents(hlg_context *context, const tree_problem *tree)
{
    launch(context, claim_parents, warps_over_tiles(context, tree->graph.arcs), *tree);
}
