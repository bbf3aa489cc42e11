/* Every command and every option, in the order of --help. */
#include "cli/cli.h"

#include <string.h>

const command *const COMMANDS[] = {&SSSP_COMMAND,   &DISTANCES_COMMAND, &ROUTE_COMMAND,
                                   &CLIQUE_COMMAND, &HEAT_COMMAND,      &ASSEMBLE_COMMAND,
                                   &SOLVE_COMMAND,  &CONVERT_COMMAND,   &PARTITION_COMMAND,
                                   &INFO_COMMAND,   &DOCTOR_COMMAND,    NULL};

/* The options that the program acts on itself. */
static const option_spec OWN_OPTIONS[] = {
    {{"source", "ID[,ID...]", "start from these, or one name (default: the smallest id)", NULL,
      true},
     GROUP_SSSP},
    {{"target", "ID[,ID...]", "report the nearest of these, with its path", NULL, true},
     GROUP_SSSP},
    {{"sources", "FILE", "start from the ids that this lists", NULL, false}, GROUP_SSSP},
    {{"targets", "FILE", "report the nearest of the ids that this lists", NULL, false}, GROUP_SSSP},
    {{"updates", "FILE", "then repair after lines BATCH U V WEIGHT; inf deletes", NULL, false},
     GROUP_SSSP},
    {{"roots", "N", "time searches from N random roots, as Graph500 does", NULL, false},
     GROUP_SSSP},
    {{"goal", "X,Y", "where agents are bound; on a graph, an id or a name; may repeat", NULL, true},
     GROUP_ROUTE},
    {{"goals", "FILE", "more goals: lines X Y or an id, with an optional group", NULL, false},
     GROUP_ROUTE},
    {{"agents", "FILE", "starts: lines X Y or an id, with an optional group", NULL, false},
     GROUP_ROUTE},
    {{"events", "FILE", "lines TICK X Y COST or TICK U V WEIGHT; inf blocks", NULL, false},
     GROUP_ROUTE},
    {{"simulate", NULL, "move the agents a step a tick, without collisions", NULL, false},
     GROUP_ROUTE},
    {{"scenario", "FILE", "solve the problems of a Moving AI scenario", NULL, false}, GROUP_ROUTE},
    {{"sources", "FILE", "a table's rows: the ids that this lists", NULL, false}, GROUP_PAIRS},
    {{"targets", "FILE", "a table's columns: the ids that this lists", NULL, false}, GROUP_PAIRS},
    {{"source", "ID[,ID...]", "rows that come before those of --sources", NULL, true}, GROUP_PAIRS},
    {{"target", "ID[,ID...]", "columns that come before those of --targets", NULL, true},
     GROUP_PAIRS},
    {{"pairs", "FILE", "lines SOURCE TARGET, in place of a table", NULL, false}, GROUP_PAIRS},
    {{"output-agents", "FILE", "write each agent's arrival and waiting time here", NULL, false},
     GROUP_AGENT_OUTPUT},
    {{"output-rhs", "FILE", "write the right-hand side here", NULL, false}, GROUP_RHS_OUTPUT},
    {{"rhs", "FILE", "the right-hand side (default: the stored one, else ones)", NULL, false},
     GROUP_RHS},
    {{"ranks", "N", "plan the memory for so many (default: this run's)", NULL, false}, GROUP_PLAN},
    {{"verify", NULL, "check the result by an independent method", NULL, false}, GROUP_SOLVING},
    {{"repeat", "N", "solve N times and report median times", NULL, false}, GROUP_SOLVING},
    {{"output", "FILE", "write here, in the extension's format; may repeat", NULL, true},
     GROUP_OUTPUT},
    {{"config", "FILE", "read 'input' and options from an INI file", NULL, false}, GROUP_PROGRAM},
    {{"json", NULL, "print one JSON object in place of the summary", NULL, false}, GROUP_PROGRAM},
    {{"quiet", NULL, "no progress or notes on stderr", NULL, false}, GROUP_PROGRAM},
    {{"help", NULL, "show this text", NULL, false}, GROUP_PROGRAM},
};

/* The sections of --help, in order. A section holds the program's own options of its group or, if
 * `function` is set, the option group `name` of that library function. */
static const struct section {
    option_group group;
    const char *function, *name;
} SECTIONS[] = {
    {GROUP_SSSP, NULL, NULL},
    {GROUP_SSSP_SOLVER, "hlg_sssp_create", "sssp"},
    {GROUP_PAIRS, NULL, NULL},
    {GROUP_DISTANCES, "hlg_distances_create", "distances"},
    {GROUP_ROUTE, NULL, NULL},
    {GROUP_CROWDS, "hlg_route_create", "crowds"},
    {GROUP_AGENT_OUTPUT, NULL, NULL},
    {GROUP_CLIQUE, "hlg_clique_create", "clique"},
    {GROUP_RULES, "hlg_heat_create", "heat-rules"},
    {GROUP_PROBLEM, "hlg_heat_create", "heat-problem"},
    {GROUP_MESH, "hlg_mesh_load", "mesh"},
    {GROUP_HEAT, "hlg_heat_create", "heat-results"},
    {GROUP_OPERATOR, "hlg_heat_create", "assembly"},
    {GROUP_RHS_OUTPUT, NULL, NULL},
    {GROUP_RHS, NULL, NULL},
    {GROUP_METHOD, "hlg_matrix_solve", "method"},
    {GROUP_ITERATION, "hlg_matrix_solve", "solver"},
    {GROUP_PARTS, "hlg_graph_load", "parts"},
    {GROUP_PLAN, NULL, NULL},
    {GROUP_SOLVING, NULL, NULL},
    {GROUP_OUTPUT, NULL, NULL},
    {GROUP_GRAPH, "hlg_graph_load", "graph-file"},
    {GROUP_GRAPH, "hlg_graph_load", "graph"},
    {GROUP_VERTEX_WEIGHTS, "hlg_graph_load", "vertex-weights"},
    {GROUP_PARTITION, "hlg_graph_load", "partition"},
    {GROUP_CONTEXT, "hlg_context_create", "context"},
    {GROUP_CHECKPOINT, "hlg_clique_create", "checkpoint"},
    {GROUP_PROGRAM, NULL, NULL},
};

/* Returns where the next option goes. */
static option_spec *add_section(const struct section *section, option_spec *next)
{
    for (size_t i = 0; i < sizeof OWN_OPTIONS / sizeof *OWN_OPTIONS; i++)
        if (OWN_OPTIONS[i].group == section->group)
            *next++ = OWN_OPTIONS[i];
    for (const hlg_option_group *const *group = hlg_options_of(section->function); group && *group;
         group++)
        for (int i = 0; strcmp((*group)->name, section->name) == 0 && i < (*group)->count; i++)
            *next++ = (option_spec){(*group)->options[i], section->group};
    return next;
}

const option_spec *all_options(void)
{
    static option_spec options[MOST_OPTIONS];
    if (options[0].about.name)
        return options;
    option_spec *next = options;
    for (size_t i = 0; i < sizeof SECTIONS / sizeof *SECTIONS; i++)
        next = add_section(&SECTIONS[i], next);
    return options;
}
