#include "graph/circulant.h"

#include "comm/collective.h"
#include "core/number.h"
#include "graph/generate.h"
#include "graph/graph.h"

bool circulant_joins(const circulant *graph, int64_t u, int64_t v)
{
    return sorted_integers_have(graph->steps, graph->degree, v >= u ? v - u : u - v);
}

bool add_step_range(pool *owner, list *steps, slice range, int64_t modulus)
{
    int64_t first;
    int64_t last;
    bool single = !slice_has(range, '-');
    if (!parse_integer(slice_trim(slice_cut(&range, '-')), &first) ||
        (!single && !parse_integer(slice_trim(range), &last)))
        return false;
    last = single ? first : last;
    if (last < first || last >= modulus)
        return false;
    first = GREATER(first, 1); /* A step of 0 is a loop. */
    int64_t *added = EXTEND(owner, steps, int64_t, 2 * (last - first + 1));
    for (int64_t step = first; added && step <= last; step++) {
        *added++ = step;
        *added++ = modulus - step;
    }
    return true;
}

circulant circulant_of_steps(pool *owner, list *steps, int64_t modulus)
{
    circulant graph = {.modulus = modulus};
    if (!EXTEND(owner, steps, int64_t, 0))
        return graph;
    graph.steps = steps->items;
    graph.degree = sort_distinct_integers(graph.steps, steps->count);
    return graph;
}

int64_t power_modulo(int64_t base, int64_t exponent, int64_t modulus)
{
    __int128_t result = 1;
    for (__int128_t square = base; exponent > 0; exponent /= 2, square = square * square % modulus)
        if (exponent % 2)
            result = result * square % modulus;
    return (int64_t)result;
}

static int64_t least_factor(int64_t number)
{
    for (int64_t factor = 2; factor * factor <= number; factor++)
        if (number % factor == 0)
            return factor;
    return number;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* Returns the least number whose powers are all the nonzero residues. */
static int64_t primitive_root(int64_t prime)
{
    for (int64_t root = 1;; root++) {
        bool primitive = true;
        for (int64_t rest = prime - 1; primitive && rest > 1; rest /= least_factor(rest))
            primitive = power_modulo(root, (prime - 1) / least_factor(rest), prime) != 1;
        if (primitive)
            return root;
    }
}

circulant paley_graph(const generator_spec *given, pool *owner)
{
    static const char *const KEYS[] = {"power", "seed", "weights", NULL};
    int64_t prime = 0;
    spec_check(given, KEYS, true, "paley:101 or paley:127,power=3");
    int64_t power = spec_integer(given, "power", 1, LARGEST_MODULUS, 2);
    if (!parse_integer(given->first, &prime) || prime < 2 || prime > LARGEST_MODULUS)
        spec_fail(given, "give a prime up to 2^40, like paley:101");
    else if (least_factor(prime) != prime)
        spec_fail(given, "%" PRId64 " is not prime: %" PRId64 " divides it", prime,
                  least_factor(prime));
    if (failed(given->context))
        return (circulant){0};

    /* The powers form a subgroup, which holds -1 if its order is even. */
    int64_t index = common_divisor(power, prime - 1);
    int64_t count = (prime - 1) / index;
    if (count % 2 != 0 && prime > 2)
        spec_fail(
            given,
            "the residues are not symmetric: -1 is not one, so edges would go one way; take a "
            "prime that is 1 modulo %" PRId64,
            2 * index);
    list steps = {0};
    int64_t *residues = EXTEND(owner, &steps, int64_t, count);
    int64_t generator = power_modulo(primitive_root(prime), index, prime);
    for (int64_t i = 0; residues && i < count; i++)
        residues[i] = i == 0 ? 1 : (int64_t)((__int128_t)residues[i - 1] * generator % prime);
    circulant graph = circulant_of_steps(owner, &steps, prime);
    graph.edge_transitive = true;
    return graph;
}

static void upload_steps(edge_source *source)
{
    circulant_edges *edges = source->state;
    edges->steps =
        pool_to_device(&source->memory, edges->steps, edges->step_count, sizeof(int64_t));
}

static void draw_circulant(const edge_source *source, pass_range items, edge *batch)
{
    circulant_edges edges = *(const circulant_edges *)source->state;
    edges.batch = batch;
    edges.begin = items.begin;
    run_draw_circulant_edge(source->memory.context, items, &edges);
}

void circulant_source(const circulant *graph, const generator_spec *given, edge_source *source)
{
    circulant_edges edges = {.modulus = graph->modulus,
                             .step_count = circulant_half_degree(graph),
                             .steps = graph->steps,
                             .weights = read_weight_rule(given)};
    /* A graph past this limit is implicit, or is refused for its size. */
    int64_t items = (int64_t)LESSER((__int128_t)edges.modulus * edges.step_count, INT64_MAX);
    source->vertices = graph->modulus;
    source->sense = EDGES_UNDIRECTED;
    source->edges = (double)graph->modulus * (double)graph->degree / 2;
    source->weight_bytes = bytes_for_weight(&edges.weights);
    source->drawn = (drawn_edges){.prepare = upload_steps, .draw = draw_circulant};
    share_drawn_items(source, items, 1);
    source->state = TAKE(&source->memory, circulant_edges, 1);
    if (source->state)
        *(circulant_edges *)source->state = edges;
}

hlg_status circulant_implicit_graph(const circulant *steps, pool *owner, hlg_graph **result)
{
    hlg_context *context = owner->context;
    __int128_t edges = (__int128_t)steps->modulus * steps->degree / 2;
    if (edges > INT64_MAX)
        fail(context, HLG_BAD_INPUT, "the graph has over 2^63 edges");
    int64_t *starts = TAKE(owner, int64_t, context->ranks + 1);
    circulant *kept = TAKE(owner, circulant, 1);
    hlg_graph *graph = *result = take_handle(context, sizeof *graph);
    if (!graph)
        return context->status;

    *kept = *steps;
    even_starts(steps->modulus, context->ranks, starts);
    *graph = (hlg_graph){
        .context = context,
        .memory = *owner,
        .vertices = steps->modulus,
        .edges = (int64_t)edges,
        .max_degree = steps->degree,
        .largest_id = steps->modulus - 1,
        .in_id_order = true,
        .layout = layout_open(context),
        .local.rows = starts[context->rank + 1] - starts[context->rank],
        .implicit = kept,
    };
    layout_set_ranges(&graph->layout, starts);
    *owner = pool_open(context);
    return HLG_OK;
}
