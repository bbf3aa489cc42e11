/* What the memory plan and the list of options need from the heat solver. */
#ifndef HLG_HEAT_HEAT_H
#define HLG_HEAT_HEAT_H

#include "layout/footprint.h"

extern const solver_footprint ASSEMBLY_FOOTPRINT;
extern const solver_footprint STEADY_HEAT_FOOTPRINT;
extern const solver_footprint TRANSIENT_HEAT_FOOTPRINT;

/* The option groups that hlg_heat_create() accepts, and then NULL. */
extern const hlg_option_group *const HEAT_CREATE_GROUPS[];

#endif
