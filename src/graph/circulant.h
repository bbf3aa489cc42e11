/* Circulant graphs: u and v are joined when v - u, modulo the number of vertices, is in a given
 * set of steps. */
#ifndef HLG_GRAPH_CIRCULANT_H
#define HLG_GRAPH_CIRCULANT_H

#include "graph/generator_spec.h"
#include "graph/source.h"

/* This limit lets a count of vertices times any clique size fit 64 bits. */
#define LARGEST_MODULUS (INT64_C(1) << 40)

typedef struct circulant {
    int64_t modulus, degree;
    int64_t *steps; /* [degree], increasing; with each step s comes modulus - s. */
    /* Set if the modulus is prime and the steps form a multiplicative group. Then any edge is taken
     * to (0, 1) by some automorphism x -> a x + b. Of other circulant graphs it is only known that
     * a shift takes any vertex to 0. */
    bool edge_transitive;
} circulant;

/* Returns the number of steps up to half the modulus. These give each edge from one of its ends. */
static inline int64_t circulant_half_degree(const circulant *graph)
{
    return (graph->degree + 1) / 2;
}

int64_t power_modulo(int64_t base, int64_t exponent, int64_t modulus);
bool circulant_joins(const circulant *graph, int64_t u, int64_t v);

/* Adds the steps of `range`, such as "7" or "1-9", and their negatives to a list of int64_t.
 * Returns false if the text is not a range below the modulus. */
bool add_step_range(pool *owner, list *steps, slice range, int64_t modulus);
/* Makes the graph of such a list, which may be unsorted and have repeats, and takes
 * the list over. */
circulant circulant_of_steps(pool *owner, list *steps, int64_t modulus);

/* Reads a "paley:" generator spec. The steps are the nonzero squares, or other powers,
 * modulo a prime. */
circulant paley_graph(const generator_spec *given, pool *owner);

/* Sets up `source` to give the edges, with the weights that the generator spec asks for. */
void circulant_source(const circulant *graph, const generator_spec *given, edge_source *source);

/* Collective. Makes an implicit graph, which stores no edges. The graph takes over the pool
 * `owner`, which holds the steps. */
hlg_status circulant_implicit_graph(const circulant *steps, pool *owner, hlg_graph **graph);

#endif
