/* Scenario files of the Moving AI pathfinding benchmarks: each line has a start, a goal and the
 * length of the shortest path between them. */
#ifndef HLG_IO_GRAPH_SCENARIO_H
#define HLG_IO_GRAPH_SCENARIO_H

#include "graph/terrain.h"

typedef struct scenario_problem {
    int64_t start, goal; /* Ids of cells. */
    double optimum;      /* According to the file. */
    int64_t line;
    bool names_other_map;
} scenario_problem;

/* Returns whether the cost matches the file's optimum, which is rounded to two decimals or to six
 * digits. */
static inline bool is_optimum(const scenario_problem *problem, double cost)
{
    return cost == problem->optimum ||
           fabs(cost - problem->optimum) <= 0.0051 + 1e-5 * fmin(cost, problem->optimum);
}

/* Collective. Returns whether the problem starts or ends on a blocked cell. */
bool touches_blocked_cell(const terrain *land, const scenario_problem *problem);

/* Collective. Gives every rank the whole list of scenario_problem. */
hlg_status read_scenario(pool *owner, const char *path, const terrain *land, list *problems);

#endif
