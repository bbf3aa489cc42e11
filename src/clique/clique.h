/* What the rest of the library needs of the clique solver. search.c explains the algorithm. */
#ifndef HLG_CLIQUE_CLIQUE_H
#define HLG_CLIQUE_CLIQUE_H

#include "core/options.h"
#include "layout/footprint.h"

extern const solver_footprint CLIQUE_FOOTPRINT;
extern const hlg_option_group *const CLIQUE_CREATE_GROUPS[];

#endif
