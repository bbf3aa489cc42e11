/* Circulant graphs: u and v are joined when v - u, modulo the vertices, is one of a few steps. */
#ifndef HLG_GRAPH_CIRCULANT_H
#define HLG_GRAPH_CIRCULANT_H

#include "graph/generator_spec.h"
#include "graph/source.h"

/* So that a count of vertices times any clique size fits 64 bits. */
#define LARGEST_MODULUS (INT64_C(1) << 40)

typedef struct circulant {
    int64_t modulus, degree;
    int64_t *steps; /* [degree], increasing; with each step s comes modulus - s. */
    /* The modulus is prime and the steps form a group, so some map x -> a x + b takes any edge to
     * (0, 1). All that can be said of others is that every vertex maps to 0. */
    bool edge_transitive;
} circulant;

/* The steps up to half the modulus, which give each edge from one of its ends. */
static inline int64_t circulant_half_degree(const circulant *graph)
{
    return (graph->degree + 1) / 2;
}

int64_t power_modulo(int64_t base, int64_t exponent, int64_t modulus);
bool circulant_joins(const circulant *graph, int64_t u, int64_t v);

/* Builds a list of int64_t steps. `range` is "7" or "1-9"; false if it is not one within the
 * modulus. */
bool add_step_range(pool *owner, list *steps, slice range, int64_t modulus);
/* Takes over such a list, in any order and with repeats. */
circulant circulant_of_steps(pool *owner, list *steps, int64_t modulus);

/* Reads a "paley:" recipe. */
circulant paley_graph(const generator_spec *given, pool *owner);

/* Sets up `source` to give the edges, with the recipe's weights. */
void circulant_source(const circulant *graph, const generator_spec *given, edge_source *source);

/* Collective. A graph that stores no edges. It takes over `owner`, which holds the steps. */
hlg_status circulant_implicit_graph(const circulant *steps, pool *owner, hlg_graph **graph);

#endif
