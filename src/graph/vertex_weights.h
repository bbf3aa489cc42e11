/* Gives a graph its vertex weights, from entries that name their vertices by id and that the ranks
 * hold in any shares.
 *
 * Most solvers ignore vertex weights, so bad ones in a graph's own file must not keep it from
 * loading. A fault is therefore not a failure at first, but a complaint. Of all ranks' complaints
 * the earliest in the input counts, so the message does not depend on the ranks. */
#ifndef HLG_GRAPH_VERTEX_WEIGHTS_H
#define HLG_GRAPH_VERTEX_WEIGHTS_H

#include "core/slice.h"
#include "graph/graph.h"

/* With the first limit a weight is exact as a double. With the second, two sums of weights can be
 * added in 64 bits. */
#define LARGEST_VERTEX_WEIGHT (INT64_C(1) << 53)
#define VERTEX_WEIGHT_SUM_LIMIT (INT64_C(1) << 62)

/* This rank's share of the entries of one input. */
typedef struct weight_listing {
    pool memory;
    /* For messages. An entry's place is its index in `array` or, if that is NULL, its line. */
    const char *origin, *array;
    bool is_named;           /* Messages then leave out the ids, which the user has not seen. */
    list entries;            /* Of a type that is private to vertex_weights.c. */
    int64_t complaint_place; /* INT64_MAX while there is no complaint. */
    char complaint[MESSAGE_BYTES];
} weight_listing;

/* The strings must outlive the listing. */
void listing_open(hlg_context *context, const char *origin, const char *array,
                  weight_listing *listing);
void listing_close(weight_listing *listing);

/* Each adds an entry, or complains if the weight is not valid. */
void listing_add(weight_listing *listing, int64_t place, int64_t id, int64_t weight);
void listing_add_text(weight_listing *listing, int64_t place, int64_t id, slice weight);
/* Records "PLACE: cause", unless there is a complaint about an earlier place. */
void listing_complain(weight_listing *listing, int64_t place, const char *format, ...)
    PRINTF_LIKE(3);
/* Turns a failure for bad input, which only this rank knows of so far, into a complaint. */
void listing_absorb_failure(weight_listing *listing);

/* Collective. Takes the weights of the graph's own file, if that has any. After a complaint the
 * graph keeps the message in their place. */
hlg_status graph_adopt_file_weights(hlg_graph *graph, weight_listing *listing);

/* Collective. Fails on any complaint so far, and on an id that is not a vertex. The graph may be
 * implicit. */
hlg_status listing_check(weight_listing *listing, const hlg_graph *graph);
/* Collective. Replaces the graph's weights by those that the user has listed, and passes over ids
 * that are not vertices. A complaint is a failure, which leaves the graph as it was. */
hlg_status graph_adopt_given_weights(hlg_graph *graph, weight_listing *listing);

/* Collective. Gives each vertex of `copy` the weight that its id has in `model`. */
hlg_status graph_copy_vertex_weights(const hlg_graph *model, hlg_graph *copy);

#endif
