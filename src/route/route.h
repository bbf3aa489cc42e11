/* What the rest of the library needs to know of routes. */
#ifndef HLG_ROUTE_ROUTE_H
#define HLG_ROUTE_ROUTE_H

#include "core/options.h"
#include "layout/footprint.h"

extern const solver_footprint ROUTE_FOOTPRINT;
extern const hlg_option_group *const ROUTE_CREATE_GROUPS[];

#endif
