/* Generated graphs. Every edge is a function of the seed and its own number, so any rank can make
 * any share of them. */
#ifndef HLG_GRAPH_GENERATE_H
#define HLG_GRAPH_GENERATE_H

#include "core/random.h"
#include "graph/generator_spec.h"
#include "graph/source.h"

bool is_generator(const char *input);

/* Sets up `source` for a generator. The status is the same on every rank, unless
 * memory runs out. */
hlg_status generator_open(const char *input, edge_source *source);

/* The rest is for the generators themselves. */

typedef struct weight_rule {
    uint64_t stream;
    bool real;
    int64_t least, choices;
} weight_rule;

/* Reads seed= and weights=. */
weight_rule read_weight_rule(const generator_spec *given);
uint64_t read_seed(const generator_spec *given);

size_t bytes_for_weight(const weight_rule *rule);

static inline double draw_weight(const weight_rule *rule, int64_t edge)
{
    uint64_t bits = draw(rule->stream, (uint64_t)edge);
    if (rule->real)
        return (double)(bits >> 11) * 0x1p-53;
    return (double)(rule->least + (int64_t)(((__uint128_t)bits * (uint64_t)rule->choices) >> 64));
}

void kronecker_open(const generator_spec *given, edge_source *source);
void uniform_open(const generator_spec *given, edge_source *source);
void grid_open(const generator_spec *given, edge_source *source);

#endif
