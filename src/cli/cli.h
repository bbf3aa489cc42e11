/* The halograph program. It uses the library only through halograph.h. */
#ifndef HLG_CLI_CLI_H
#define HLG_CLI_CLI_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

#include "halograph.h"

/* Options come in groups. All options of a group are read by the same library function or by the
 * program itself, and each command takes some of the groups. */
typedef enum option_group {
    GROUP_SSSP = 1 << 0,
    GROUP_SOLVING = 1 << 1, /* For the program, in commands that solve. */
    GROUP_OUTPUT = 1 << 2,
    GROUP_GRAPH = 1 << 3,   /* For hlg_graph_load(). */
    GROUP_CONTEXT = 1 << 4, /* For hlg_context_create(). */
    GROUP_PROGRAM = 1 << 5,
    GROUP_CLIQUE = 1 << 6,    /* For hlg_clique_create(). */
    GROUP_PARTITION = 1 << 7, /* For loading a graph or a mesh. */
    GROUP_PROBLEM = 1 << 8,   /* This and the next three: for hlg_heat_create(). */
    GROUP_HEAT = 1 << 9,
    GROUP_OPERATOR = 1 << 10,
    GROUP_ITERATION = 1 << 11,
    GROUP_RHS = 1 << 12,
    GROUP_RHS_OUTPUT = 1 << 13,
    GROUP_ROUTE = 1 << 14,
    GROUP_PARTS = 1 << 15,
    GROUP_PLAN = 1 << 16,
    GROUP_CHECKPOINT = 1 << 17,
    /* For hlg_heat_create(). Values on the command line are added to those of a config file,
     * instead of replacing them all. */
    GROUP_RULES = 1 << 18,
    GROUP_MESH = 1 << 19,           /* For hlg_mesh_load(). */
    GROUP_VERTEX_WEIGHTS = 1 << 20, /* For hlg_graph_load(). */
    GROUP_SSSP_SOLVER = 1 << 21,    /* For hlg_sssp_create(). */
    GROUP_PAIRS = 1 << 22,
    GROUP_DISTANCES = 1 << 23, /* For hlg_distances_create(). */
    GROUP_CROWDS = 1 << 24,    /* For hlg_route_create(). */
    GROUP_AGENT_OUTPUT = 1 << 25,
    GROUP_METHOD = 1 << 26, /* For hlg_matrix_solve(). */
    GROUPS_OF_PROBLEM = GROUP_RULES | GROUP_PROBLEM | GROUP_MESH,
    GROUPS_OF_ALL = GROUP_CONTEXT | GROUP_CHECKPOINT | GROUP_PROGRAM,
} option_group;

typedef struct option_spec {
    hlg_option about;
    option_group group;
} option_spec;

/* Returns the library's options and the program's own, in the order of --help. The list ends with a
 * NULL name. */
const option_spec *all_options(void);

enum { MOST_OPTIONS = 128 };

typedef struct session session;

typedef struct command {
    const char *name;
    const char *purpose;
    bool takes_input;
    bool uses_device; /* If false, the command leaves the GPU alone unless --backend is given. */
    unsigned groups;
    const char *outputs; /* The extensions that --output takes, each after a space; NULL for any. */
    const char *examples;
    hlg_status (*run)(session *run);
} command;

extern const command ASSEMBLE_COMMAND, HEAT_COMMAND, PARTITION_COMMAND, ROUTE_COMMAND,
    SOLVE_COMMAND;
extern const command CLIQUE_COMMAND, CONVERT_COMMAND, DISTANCES_COMMAND, DOCTOR_COMMAND,
    INFO_COMMAND, SSSP_COMMAND;
/* Ends with NULL. */
extern const command *const COMMANDS[];

struct session {
    const command *command;
    json_t *settings; /* "input" and each given option: its name, and an array of its values. */
    /* For each option of GROUP_RULES, how many of its first values came from a config file. */
    json_t *base_counts;
    json_t *side_sections;   /* For each side that a config file has a condition on, its section. */
    json_t *config_outputs;  /* The files that a config file gives as `output`, or NULL. */
    bool config_is_for_heat; /* `assemble` has been given settings that only `heat` takes. */
    int rank, ranks;
    double started;

    hlg_status status; /* The first failure that the program itself, not the library, has found. */
    char message[2048];
    char stop_cause[64];

    hlg_context *context;
    hlg_graph *graph;
    hlg_mesh *mesh;
    int64_t vertices; /* Of whatever was loaded; 0 before. */
    json_t *result, *verified, *warnings;
    /* The values that the run has actually used for some options, such as defaults. */
    json_t *resolved;
    json_t *repeat_excess; /* What --repeat added to each measure beyond one median solve. */

    double last_progress;
    bool progress_showing;
};

/* Returns from the calling function if the call fails. All ranks must get the same status. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        hlg_status tried = (call);                                                                 \
        if (tried != HLG_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

/* session.c */
/* Starts MPI, runs the command, reports, and ends MPI. */
hlg_status run_in_parallel(session *run);
/* Records the program's own failure. */
hlg_status session_fail(session *run, hlg_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Collective. Gives every rank the failure of the lowest failed rank, if any. Ranks see the same
 * arguments, but not always the same files or free memory. */
hlg_status session_agree(session *run);

typedef struct id_list {
    int64_t *ids; /* [count], for free(). */
    int64_t count;
} id_list;

/* arguments.c */
void parse_arguments(session *run, int argc, char **argv);
/* The option of that name that the command takes, or NULL. */
const option_spec *find_option(const command *for_command, const char *name);
void add_setting(json_t *settings, const char *name, const char *value);
/* These return a setting's last value and its nth value, from 0; or NULL if there is no such
 * value. */
const char *setting(const session *run, const char *name);
const char *setting_nth(const session *run, const char *name, size_t nth);
bool switched_on(const session *run, const char *name);
/* Returns the path within a value: the whole of a file name, or what follows "-file=" in a
 * generator spec. Returns NULL for a spec that names no file. */
const char *path_within(const char *value);
/* Returns the path within a value of the option, or NULL if it has none. */
const char *path_of_setting(const option_spec *spec, const char *value);
/* Returns the settings of the given groups as options for the library. The caller destroys the
 * options. */
hlg_options *library_options(const session *run, unsigned groups);
void set_option(hlg_options *options, const char *name, const char *value);
/* Returns whether the value is whole numbers, with commas or spaces between them. */
bool lists_integers(const char *value);
void add_id(id_list *listed, int64_t id);
/* Adds the ids that are listed in one value of the option `name`. */
void add_ids(session *run, const char *name, const char *value, id_list *listed);
/* Returns a setting that must be a whole number from 1; any other value fails the session. */
int64_t setting_count(session *run, const char *name, int64_t by_default);

/* memory.c. None of these returns if memory has run out. */
void require_memory(bool granted);
/* As reallocarray(). */
void *resize_array(void *array, size_t count, size_t item_bytes);
/* Makes Jansson allocate through resize_array(). */
void guard_json_memory(void);

/* config.c. Collective. */
void read_config(session *run, const char *path);
/* Once the mesh is loaded: refuses a side that one section gives by its name, and another by its
 * number. */
hlg_status check_side_numbers(session *run);

/* help.c */
void print_help(const command *about);

/* console.c */
void notify_user(void *run, hlg_event event, const char *text);
void clear_progress(session *run);

/* signals.c */
/* Catches SIGUSR1 and, if asked, SIGTERM. */
void catch_signals(bool also_termination);
/* Makes the caught signals stop this context, including a signal that has already arrived. With
 * NULL, signals are only recorded. */
void pass_signals_to(hlg_context *context);

/* route_report.c. Reports what has become of the agents. */
void report_agents(session *run, const hlg_route *route);

/* vertices.c. All are collective, and need the graph. */
/* Adds the vertices of all values of an option. On a named graph each value is one name. */
hlg_status add_given_vertices(session *run, const char *option, id_list *listed);
/* The first sets a key of the object to a list of vertices. The second sets a key of the result to
 * one vertex. */
hlg_status report_vertices(session *run, json_t *object, const char *key, const int64_t *ids,
                           int64_t count);
hlg_status report_vertex(session *run, const char *key, int64_t id);

/* roots.c. Collective. Times the searches of --roots. */
hlg_status time_roots(session *run, hlg_sssp *solver);

/* outputs.c */
void check_outputs(session *run);
/* Returns whether two paths name the same file, which need not exist yet. Either may be NULL. */
bool is_same_file(const char *one, const char *other);
/* `listed` has the extensions, each after a space. */
bool has_listed_extension(const char *path, const char *listed);

/* steps.c */
/* Collective. `implicit` says that the command can work on a circulant graph whose edges are not
 * stored. */
hlg_status load_graph(session *run, bool implicit);
/* Collective. Destroys the options. */
hlg_status load_graph_with(session *run, hlg_options *options);
/* Collective. Adds the ids of the file that the option names, if it is given. */
hlg_status add_listed_ids(session *run, const char *name, id_list *listed);
/* Collective. */
hlg_status report_distances(session *run, hlg_sssp *solver);
/* Collective. */
hlg_status load_mesh(session *run);
/* Collective. Replaces *heat, which may be NULL, by the problem that the settings give. */
hlg_status renew_heat(session *run, hlg_heat **heat);
/* The solution may be NULL. */
void report_solution(session *run, const hlg_solution *solution);
/* Collective. Calls `solve` --repeat times. */
hlg_status repeat_solve(session *run, hlg_status (*solve)(void *job), void *job);
/* Records the outcome of --verify for the report, and returns it. */
hlg_status record_verdict(session *run, hlg_status verdict);

/* report.c */
/* The JSON keys of the library's measures, such as "seconds.solve". Ends with NULL. */
extern const char *const MEASURES[];
/* Makes a JSON string of any bytes, or JSON's null of NULL. */
json_t *json_text(const char *text);
/* A whole number becomes a JSON integer, and a value that is not finite becomes null. */
json_t *json_number(double value);
json_t *json_integers(const int64_t *values, int64_t count);
/* Collective. */
json_t *build_report(session *run, hlg_status status, const char *message);

/* summary.c */
void print_summary(json_t *report);

#endif
