/* Generated graphs. Every edge is a function of the seed and its own number, so any rank can make
 * any share of them. */
#ifndef HLG_GRAPH_GENERATE_H
#define HLG_GRAPH_GENERATE_H

#include "graph/draw_math.h"
#include "graph/generator_spec.h"
#include "graph/source.h"

bool is_generator(const char *input);

/* Sets up `source` for a generator. The status is the same on every rank, unless
 * memory runs out. */
hlg_status generator_open(const char *input, edge_source *source);

/* The rest is for the generators themselves. */

/* Reads seed= and weights=. */
weight_rule read_weight_rule(const generator_spec *given);
uint64_t read_seed(const generator_spec *given);

size_t bytes_for_weight(const weight_rule *rule);

void kronecker_open(const generator_spec *given, edge_source *source);
void uniform_open(const generator_spec *given, edge_source *source);
void grid_open(const generator_spec *given, edge_source *source);

#endif
