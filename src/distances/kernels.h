/* The kernel table of distance queries. Kernels never communicate. */
#ifndef HLG_DISTANCES_KERNELS_H
#define HLG_DISTANCES_KERNELS_H

#include "distances/search_math.h"

/* A warp counts the arcs of 32 rows in 32 bits. */
enum { MOST_DEALT_DEGREE = 1 << 26 };

typedef struct distance_kernels {
    int arcs_per_worker; /* A sweep of so many arcs keeps one worker busy. */
    /* Returns how many searches the device can run at once. */
    int (*most_workers)(const hlg_context *context);
    /* Answers the problem's searches, or the first few, and adds to its counters. */
    void (*search)(hlg_context *context, const search_problem *problem);
} distance_kernels;

extern const distance_kernels CPU_DISTANCE_KERNELS;
extern const distance_kernels CUDA_DISTANCE_KERNELS;

#endif
