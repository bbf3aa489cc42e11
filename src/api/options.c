/* Finds the option groups of a public function by the function's name. */
#include "api/options.h"

#include "clique/clique.h"
#include "distances/distances.h"
#include "heat/problem.h"
#include "route/route.h"
#include "sssp/sssp.h"

const hlg_option_group *const *hlg_options_of(const char *function)
{
    static const struct {
        const char *name;
        const hlg_option_group *const *groups;
    } FUNCTIONS[] = {
        {"hlg_context_create", CONTEXT_CREATE_GROUPS},
        {"hlg_graph_load", GRAPH_LOAD_GROUPS},
        {"hlg_graph_circulant", GRAPH_LOAD_GROUPS},
        {"hlg_graph_from_edges", GRAPH_FROM_ARRAYS_GROUPS},
        {"hlg_graph_from_lists", GRAPH_FROM_ARRAYS_GROUPS},
        {"hlg_graph_from_named_edges", GRAPH_FROM_ARRAYS_GROUPS},
        {"hlg_graph_from_raster", GRAPH_FROM_ARRAYS_GROUPS},
        {"hlg_sssp_create", SSSP_CREATE_GROUPS},
        {"hlg_distances_create", DISTANCES_CREATE_GROUPS},
        {"hlg_route_create", ROUTE_CREATE_GROUPS},
        {"hlg_clique_create", CLIQUE_CREATE_GROUPS},
        {"hlg_matrix_solve", MATRIX_SOLVE_GROUPS},
        {"hlg_mesh_load", MESH_LOAD_GROUPS},
        {"hlg_mesh_from_arrays", MESH_FROM_ARRAYS_GROUPS},
        {"hlg_heat_create", HEAT_CREATE_GROUPS},
    };
    for (size_t i = 0; function && i < COUNT_OF(FUNCTIONS); i++)
        if (strcmp(FUNCTIONS[i].name, function) == 0)
            return FUNCTIONS[i].groups;
    return NULL;
}
