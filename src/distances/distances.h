/* Distances between given pairs of vertices. batches.c explains how a query is answered. */
#ifndef HLG_DISTANCES_DISTANCES_H
#define HLG_DISTANCES_DISTANCES_H

#include "core/options.h"

extern const hlg_option_group *const DISTANCES_CREATE_GROUPS[];

#endif
