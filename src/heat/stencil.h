/* The state of the finite-volume discretization. */
#ifndef HLG_HEAT_STENCIL_H
#define HLG_HEAT_STENCIL_H

#include "heat/private.h"

typedef struct stencil_side {
    list rows; /* Of local_index: this rank's rows on the side, increasing. */
    sampled_coefficient transfer, load; /* Per area, summed over the side's rules. */
} stencil_side;

typedef struct stencil_parts {
    stencil_work work;
    sampled_terms terms;
    stencil_side sides[6];
} stencil_parts;

#endif
