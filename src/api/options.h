/* The groups of options that the public functions of this folder take. Each list ends with NULL. */
#ifndef HLG_API_OPTIONS_H
#define HLG_API_OPTIONS_H

#include "core/options.h"

extern const hlg_option_group *const CONTEXT_CREATE_GROUPS[];
extern const hlg_option_group *const GRAPH_LOAD_GROUPS[];
extern const hlg_option_group *const GRAPH_FROM_ARRAYS_GROUPS[];
extern const hlg_option_group *const MESH_LOAD_GROUPS[];
extern const hlg_option_group *const MESH_FROM_ARRAYS_GROUPS[];
extern const hlg_option_group *const MATRIX_SOLVE_GROUPS[];

#endif
