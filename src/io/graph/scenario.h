/* Moving AI scenario files. */
#ifndef HLG_IO_GRAPH_SCENARIO_H
#define HLG_IO_GRAPH_SCENARIO_H

#include "graph/terrain.h"

typedef struct scenario_problem {
    int64_t start, goal; /* Ids of cells. */
    double optimum;      /* According to the file. */
    int64_t line;
    bool names_other_map;
} scenario_problem;

/* Files give lengths to two decimals, or to six digits. */
static inline bool is_optimum(const scenario_problem *problem, double cost)
{
    return cost == problem->optimum ||
           fabs(cost - problem->optimum) <= 0.0051 + 1e-5 * fmin(cost, problem->optimum);
}

/* Collective. Whether it starts or ends on one. */
bool touches_blocked_cell(const terrain *land, const scenario_problem *problem);

/* Collective. Gives every rank the whole list of scenario_problem. */
hlg_status read_scenario(pool *owner, const char *path, const terrain *land, list *problems);

#endif
