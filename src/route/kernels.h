/* The kernel table of routes. Kernels never communicate, and pointers are device memory. */
#ifndef HLG_ROUTE_KERNELS_H
#define HLG_ROUTE_KERNELS_H

#include "route/path_math.h"

typedef struct route_kernels {
    /* Sets each segment's length and exit. */
    void (*measure_segments)(hlg_context *context, const walk_problem *walk, path_segment *segments,
                             int64_t count);
    /* Writes the ids of each segment's vertices, from its place on. */
    void (*extract_segments)(hlg_context *context, const walk_problem *walk,
                             const path_segment *segments, int64_t count, int64_t *ids);

    /* Returns how many point queries can be searched at once. */
    int (*query_workers)(const hlg_context *context);
    /* Sets each query's cost and length. Once the queries also have their places, a second call
     * with `ids` writes their paths. */
    void (*search_queries)(hlg_context *context, const query_problem *problem, point_query *queries,
                           int64_t count, int64_t *ids);
} route_kernels;

extern const route_kernels CPU_ROUTE_KERNELS;
extern const route_kernels CUDA_ROUTE_KERNELS;

#endif
