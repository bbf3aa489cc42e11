/* halograph: graph and mesh solvers for many GPUs, or CPUs, over MPI.
 *
 * Conventions
 * - A function marked Collective is called by every rank of the context, with the same arguments
 *   unless it says otherwise, and returns the same status on all of them.
 * - Every pointer is host memory unless it is marked as device memory.
 * - Pointers passed in stay the caller's and are not kept, apart from handles: a context outlives
 *   all that is made from it, and a graph or a mesh outlives its solvers.
 * - A "borrowed" pointer belongs to the handle it came from. Do not free it.
 * - A function with a status returns HLG_BAD_INPUT for a negative count, for a call that is ruled
 * out here, and for a NULL that is not expressly allowed. An array of no items may be NULL.
 * - After a failure hlg_context_message() gives the cause, and the handles remain usable.
 * - Destroying NULL does nothing. One thread at a time may use a context and what was made from it.
 */
#ifndef HALOGRAPH_H
#define HALOGRAPH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HLG_API __attribute__((visibility("default")))

/* The values are also the program's exit codes. */
typedef enum hlg_status {
    HLG_OK = 0,
    HLG_FAILED = 1,
    HLG_BAD_INPUT = 2,
    HLG_NO_MEMORY = 3,
    HLG_NOT_VERIFIED = 4,
    HLG_NOT_CONVERGED = 5,
    HLG_STOPPED = 75, /* At the time limit, or on request. */
} hlg_status;

/* "MAJOR.MINOR.PATCH", in static storage. */
HLG_API const char *hlg_version(void);

/* Sets result[room] to where a file that is written to `path` ends up, with links followed. With
 * `partial`, that is NAME.partial.EXT, where the result of a stopped clique search goes. */
HLG_API hlg_status hlg_output_path(const char *path, int partial, char *result, int64_t room);

/* ---- Options: named settings, spelled as the program's long options without the dashes. ---- */

typedef struct hlg_options hlg_options;

/* The caller owns the result, which is NULL if memory ran out. Functions take NULL as "none". */
HLG_API hlg_options *hlg_options_create(void);
/* Copies both strings. Switches take "true" or "false". The function that is given the options
 * refuses names and values that it does not know. */
HLG_API hlg_status hlg_options_set(hlg_options *options, const char *name, const char *value);
HLG_API void hlg_options_destroy(hlg_options *options);

/* What an option is, for help texts and bindings. */
typedef struct hlg_option {
    const char *name;
    const char *value; /* A placeholder such as "N", or "FILE" for a path. NULL for a switch. */
    const char *help;
    const char *const *choices; /* NULL, or all that it takes: the default first, and NULL last. */
    int repeats;                /* Whether each value counts, and not only the last. */
} hlg_option;

typedef struct hlg_option_group {
    const char *name;
    int count;
    const hlg_option *options; /* [count] */
} hlg_option_group;

/* The groups of options that a function of this header takes, given its name. The list is in static
 * storage and ends with NULL. Returns NULL for a function that has no `options`. */
HLG_API const hlg_option_group *const *hlg_options_of(const char *function);

/* ---- Context: a group of ranks, each with its device. ---- */

typedef struct hlg_context hlg_context;

typedef enum hlg_event {
    HLG_EVENT_PROGRESS = 0, /* On rank 0, a few times a second once work has run for a second. */
    HLG_EVENT_NOTE = 1,     /* On rank 0: a choice that was made. */
    HLG_EVENT_WARNING = 2,  /* On rank 0: something that the user may not have meant. */
    HLG_EVENT_FATAL = 3,    /* On a rank that cannot tell the others; MPI_Abort follows. */
} hlg_event;

/* The library prints nothing; it tells a listener. The text is borrowed for the call. */
typedef void (*hlg_listener)(void *user, hlg_event event, const char *text);

/* Communicators for callers that have none of their own. */
enum { HLG_ALL_RANKS = -1, HLG_THIS_RANK = -2 };

/* Collective. Starts MPI as hlg_context_create() would, for a caller that needs it sooner. */
HLG_API void hlg_start_mpi(void);

/* Collective. `communicator` is one of those, or MPI_Comm_c2f() of the ranks to use. If MPI is not
 * initialised, this does it, and finalises it at exit; a rank that then exits with a failure waits
 * 10 seconds for the others. Otherwise it needs MPI_THREAD_FUNNELED, under which only the main
 * thread may call, or more. `listener` may be NULL; it and `user` are kept. Options: backend,
 * transport, threads, memory-limit, host-memory-limit, time-limit, knob. The caller owns *context,
 * which is set on failure too, to carry the message. */
HLG_API hlg_status hlg_context_create(int communicator, const hlg_options *options,
                                      hlg_listener listener, void *user, hlg_context **context);
/* Collective. */
HLG_API void hlg_context_destroy(hlg_context *context);

/* The cause of the last failure, the same on every rank. Borrowed until the next call. */
HLG_API const char *hlg_context_message(const hlg_context *context);
/* What was chosen: "cpu" or "cuda"; "mpi" or "nccl" (static storage); this rank's threads. */
HLG_API const char *hlg_context_backend(const hlg_context *context);
HLG_API const char *hlg_context_transport(const hlg_context *context);
HLG_API int hlg_context_threads(const hlg_context *context);
HLG_API int hlg_context_rank(const hlg_context *context);
HLG_API int hlg_context_ranks(const hlg_context *context);
/* CUDA's number for this rank's GPU; -1 on the CPU. */
HLG_API int hlg_context_gpu(const hlg_context *context);

/* Has the running call, or else the next, return HLG_STOPPED on all ranks. One rank's request is
 * enough. Safe in a signal handler and from any thread. */
HLG_API void hlg_context_stop(hlg_context *context);
/* The time limit runs from the first solve, or from the last call of this. */
HLG_API void hlg_context_start_clock(hlg_context *context);

/* Collective. The least of all ranks' own values[count], none of them NaN, and its id: the smallest
 * among equals. Without ids, values are numbered from 0 in rank order. If there are none, *value is
 * NaN. The second form takes device memory that the caller has finished writing. */
HLG_API hlg_status hlg_argmin(hlg_context *context, int64_t count, const double *values,
                              const int64_t *ids, double *value, int64_t *id);
HLG_API hlg_status hlg_argmin_device(hlg_context *context, int64_t count, const double *values,
                                     const int64_t *ids, double *value, int64_t *id);

/* Collective. A running total of the context by its JSON key, such as "seconds.solve",
 * "memory.peak_host_bytes" or "counters.rounds": that of the largest rank, or the sum over ranks
 * for bytes sent. NaN for a phase that has not run, or an unknown name. */
HLG_API double hlg_context_measure(hlg_context *context, const char *name);

/* Collective. Tests the transport and describes libraries, devices and placement as a JSON
 * object. *json is borrowed until the next such call, and may be NULL after a failure. */
HLG_API hlg_status hlg_context_diagnose(hlg_context *context, const char **json);

/* ---- Graph: each rank owns some vertices and the edges that leave them. ---- */

typedef struct hlg_graph hlg_graph;

typedef enum hlg_graph_fact {
    HLG_GRAPH_VERTICES = 0,
    HLG_GRAPH_EDGES = 1, /* An undirected edge counts once. */
    HLG_GRAPH_DIRECTED = 2,
    HLG_GRAPH_WEIGHTED = 3,
    HLG_GRAPH_MAX_DEGREE = 4,
    HLG_GRAPH_SELF_LOOPS = 5,     /* Dropped from the input. */
    HLG_GRAPH_PARALLEL_EDGES = 6, /* Merged, keeping the smallest weight. */
    HLG_GRAPH_SMALLEST_ID = 7,
    HLG_GRAPH_LARGEST_ID = 8,
    HLG_GRAPH_LOCAL_VERTICES = 9, /* Owned by this rank. */
    HLG_GRAPH_WIDTH = 10, /* Of terrain, whose cell (x, y) has the id x + width y; else 0. */
    HLG_GRAPH_HEIGHT = 11,
    HLG_GRAPH_LOCAL_COLUMNS =
        12, /* The local vertices and then the ghosts: other ranks' that they point to. */
    HLG_GRAPH_LOCAL_ARCS = 13,
    HLG_GRAPH_WEIGHT_BYTES =
        14, /* 0 if all are 1; 1 or 4 if they are unsigned integers; 8 for doubles. */
} hlg_graph_fact;

/* Collective. `input` is a file name or a generator such as "kron:scale=20".
 * Options: format, columns, no-edge, header, directed, dataset, undirected, unweighted, reverse,
 * partition, vertices; parts, to partition it for that many ranks and store that with it; solver,
 * the name of the one to come, so that a graph too large for it is refused early; the switch
 * "terrain", with which a table, an HDF5 file or a grid is a raster; and the switch "implicit",
 * with which a circulant or Paley graph stores no edges and serves only cliques. The caller owns
 * *graph, which is NULL after a failure. */
HLG_API hlg_status hlg_graph_load(hlg_context *context, const char *input,
                                  const hlg_options *options, hlg_graph **graph);
/* Collective. The same from each rank's own edges from[i] to to[i], which may be any share of them.
 * The vertices are the ids that occur. `weights` may be NULL.
 * Options: undirected, unweighted, reverse, partition, parts, solver. */
HLG_API hlg_status hlg_graph_from_edges(hlg_context *context, int64_t count, const int64_t *from,
                                        const int64_t *to, const double *weights,
                                        const hlg_options *options, hlg_graph **graph);
/* Collective. Or from each rank's own adjacency lists: the edges of ids[i] go to the ids from
 * neighbours[offsets[i]] to before neighbours[offsets[i + 1]]. Without `ids`, the lists are
 * numbered from 0 in rank order. */
HLG_API hlg_status hlg_graph_from_lists(hlg_context *context, int64_t lists, const int64_t *ids,
                                        const int64_t *offsets, const int64_t *neighbours,
                                        const double *weights, const hlg_options *options,
                                        hlg_graph **graph);
HLG_API void hlg_graph_destroy(hlg_graph *graph);

HLG_API int64_t hlg_graph_get(const hlg_graph *graph, hlg_graph_fact fact);
/* The partition in use, such as "block", in static storage. */
HLG_API const char *hlg_graph_partition(const hlg_graph *graph);
/* Collective. Of its parts, or if it has none of the ranks: the edges between them, the largest
 * one's arcs plus vertices over the mean, and the most ghosts. */
HLG_API hlg_status hlg_graph_quality(const hlg_graph *graph, int64_t *edge_cut, double *imbalance,
                                     int64_t *max_halo);
/* Collective. Estimates the bytes that each solver needs on the largest of `ranks` ranks, for the
 * input that was last loaded, or refused for its size. Give its graph, if there is one, for exact
 * parts. *json has "cpu", "cuda_device" and "cuda_host", each an object by solver, and is borrowed
 * until the next plan or diagnosis. */
HLG_API hlg_status hlg_context_plan(hlg_context *context, const hlg_graph *graph, int ranks,
                                    const char **json);

/* Fills the caller's ids[HLG_GRAPH_LOCAL_VERTICES]. Per-vertex results follow this order. */
HLG_API void hlg_graph_local_ids(const hlg_graph *graph, int64_t *ids);
/* Likewise, how many edges leave each. */
HLG_API void hlg_graph_local_degrees(const hlg_graph *graph, int64_t *degrees);

/* Collective. Lends this rank's rows as CSR in device memory, for the caller's own kernels to read:
 * offsets[HLG_GRAPH_LOCAL_VERTICES + 1], columns and weights[HLG_GRAPH_LOCAL_ARCS], and each
 * column's ids[HLG_GRAPH_LOCAL_COLUMNS]. They are complete on return, and last as long as the
 * graph. */
HLG_API hlg_status hlg_graph_device_csr(hlg_graph *graph, const int64_t **offsets,
                                        const uint32_t **columns, const void **weights,
                                        const int64_t **ids);
/* Collective. The extension picks the format. An existing file is replaced only on success. */
HLG_API hlg_status hlg_graph_write(const hlg_graph *graph, const char *path);

/* ---- Shortest paths. ---- */

typedef struct hlg_sssp hlg_sssp;

/* Collective. Does the work that no query changes, such as copying the graph to the device.
 * It has no options yet. The caller owns *sssp, which is NULL after a failure. */
HLG_API hlg_status hlg_sssp_create(hlg_graph *graph, const hlg_options *options, hlg_sssp **sssp);
HLG_API void hlg_sssp_destroy(hlg_sssp *sssp);

/* Collective. Finds each vertex's distance from the nearest of sources[count], which are ids.
 * The functions below describe the last solve, and what they lend is valid until the next solve or
 * update. */
HLG_API hlg_status hlg_sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count);

/* Collective. Gives the edges from[i] to to[i] new weights, in one batch that all ranks pass. An
 * edge that is not there is inserted, and an infinite weight deletes one. Edges are meant as in the
 * input, before "undirected", "unweighted" or "reverse". The distances of the last solve are
 * repaired, to the bits of a fresh one. Only this solver sees the change: its first update copies
 * the graph. */
HLG_API hlg_status hlg_sssp_update(hlg_sssp *sssp, const int64_t *from, const int64_t *to,
                                   const double *weights, int64_t count);
/* Collective. The same for each batch, in rising order, of a file of lines "BATCH U V WEIGHT". */
HLG_API hlg_status hlg_sssp_update_from_file(hlg_sssp *sssp, const char *path);

/* Collective. Lends [HLG_GRAPH_LOCAL_VERTICES] distances; infinity where there is no path. */
HLG_API hlg_status hlg_sssp_distances(hlg_sssp *sssp, const double **distances);
/* Collective. Lends [HLG_GRAPH_LOCAL_VERTICES] ids of parents. A source is its own parent; where
 * the distance is infinite the entry is -1. The tree does not depend on ranks or back end. */
HLG_API hlg_status hlg_sssp_parents(hlg_sssp *sssp, const int64_t **parents);
/* Collective. The number, sum and maximum of the finite distances of the whole graph. */
HLG_API hlg_status hlg_sssp_summarize(hlg_sssp *sssp, int64_t *reached, double *sum,
                                      double *maximum);
/* Collective. The nearest of targets[count], the smallest id among equals. *distance is infinite
 * if none is reached. */
HLG_API hlg_status hlg_sssp_nearest(hlg_sssp *sssp, const int64_t *targets, int64_t count,
                                    int64_t *target, double *distance);
/* Collective. Lends every rank path[*length], the ids from a source to `target`, until the next
 * such call. *length is 0 if there is no path. */
HLG_API hlg_status hlg_sssp_path(hlg_sssp *sssp, int64_t target, const int64_t **path,
                                 int64_t *length);
/* Collective. Checks the optimality conditions and the parent tree; HLG_NOT_VERIFIED if wrong. */
HLG_API hlg_status hlg_sssp_verify(hlg_sssp *sssp);
/* Collective. Writes distances and parents, in id order, to a .csv or .h5 file. */
HLG_API hlg_status hlg_sssp_write(hlg_sssp *sssp, const char *path);

/* ---- Routes: agents that head for one goal, over terrain or any graph. ---- */

typedef struct hlg_route hlg_route;

typedef enum hlg_route_fact {
    HLG_ROUTE_AGENTS = 0,
    HLG_ROUTE_UNREACHABLE = 1,
    HLG_ROUTE_TICKS = 2, /* Of a simulation: the last in which an agent moved. */
} hlg_route_fact;

/* Collective. The search runs from the goal against the edges, so a directed graph is copied,
 * unless the switch "turned" says that agents travel against its edges already. The caller owns
 * *route, which is NULL after a failure. */
HLG_API hlg_status hlg_route_create(hlg_graph *graph, const hlg_options *options,
                                    hlg_route **route);
HLG_API void hlg_route_destroy(hlg_route *route);

/* Collective. Finds each vertex's distance to the goal, an id. */
HLG_API hlg_status hlg_route_solve(hlg_route *route, int64_t goal);
/* Lends those distances, to be read by the hlg_sssp functions but not solved or updated. */
HLG_API hlg_sssp *hlg_route_field(hlg_route *route);
/* Collective. Replaces the agents by those at ids[count], which all ranks give, or in a file. */
HLG_API hlg_status hlg_route_set_agents(hlg_route *route, const int64_t *ids, int64_t count);
HLG_API hlg_status hlg_route_load_agents(hlg_route *route, const char *path);
/* Collective. Adds events for the next plan or simulation: at ticks[i], the edge from[i] to to[i]
 * gets costs[i] as by hlg_sssp_update(). On terrain `to` is NULL, and the cell from[i] gets it. */
HLG_API hlg_status hlg_route_add_events(hlg_route *route, const int64_t *ticks, const int64_t *from,
                                        const int64_t *to, const double *costs, int64_t count);
HLG_API hlg_status hlg_route_load_events(hlg_route *route, const char *path);

/* Collective. Each of these three gives every agent a path; the functions below describe the last.
 * A plan has the shortest paths after all events. A simulation moves the agents while the events
 * happen. A Moving AI scenario file brings its own agents, each with a goal. */
HLG_API hlg_status hlg_route_plan(hlg_route *route);
HLG_API hlg_status hlg_route_simulate(hlg_route *route);
HLG_API hlg_status hlg_route_solve_scenario(hlg_route *route, const char *path);
/* The same on every rank. */
HLG_API int64_t hlg_route_get(const hlg_route *route, hlg_route_fact fact);
/* Lends every rank the [HLG_ROUTE_AGENTS] paths' costs, infinite where the goal is not reached. */
HLG_API const double *hlg_route_costs(const hlg_route *route);
/* Collective. Lends every rank an agent's ids[*length] from its start on, until the next such call.
 * After a simulation (*ticks)[i] is when it came to ids[i]; else it is i. `ticks` may be NULL. */
HLG_API hlg_status hlg_route_path(hlg_route *route, int64_t agent, const int64_t **ids,
                                  const int64_t **ticks, int64_t *length);
/* Collective. Checks the field and the paths; HLG_NOT_VERIFIED if wrong. */
HLG_API hlg_status hlg_route_verify(hlg_route *route);
/* Collective. To a .csv, .h5 or .png file. */
HLG_API hlg_status hlg_route_write(hlg_route *route, const char *path);

/* ---- Cliques. ---- */

typedef struct hlg_clique hlg_clique;

typedef enum hlg_clique_fact {
    HLG_CLIQUE_SIZE = 0,        /* Of the largest clique found. */
    HLG_CLIQUE_UPPER_BOUND = 1, /* No clique is larger. */
    HLG_CLIQUE_OPTIMAL = 2,
    HLG_CLIQUE_SIZE_SUM = 3,        /* With per-vertex. */
    HLG_CLIQUE_MAXIMAL_CLIQUES = 4, /* With maximal. */
    HLG_CLIQUE_FOUND = 5,           /* With at-least, unless the search stopped undecided. */
    HLG_CLIQUE_SEARCH_NODES = 6,
    HLG_CLIQUE_BUSIEST_RANK_NODES = 7,
    HLG_CLIQUE_BATCHES = 8, /* Of the rank that loaded the most. */
} hlg_clique_fact;

/* Collective. Orders the vertices of an undirected graph for the search.
 * Options: per-vertex, maximal, min-size, at-least, checkpoint, checkpoint-every.
 * The caller owns *clique, which is NULL after a failure. */
HLG_API hlg_status hlg_clique_create(hlg_graph *graph, const hlg_options *options,
                                     hlg_clique **clique);
HLG_API void hlg_clique_destroy(hlg_clique *clique);

/* Collective. Has later solves write their maximal cliques to a .txt or .h5 file as they go. */
HLG_API hlg_status hlg_clique_stream(hlg_clique *clique, const char *path);
/* Collective. The functions below describe the last solve, also one that was HLG_STOPPED, and what
 * they lend is valid until the next. The files of a stopped solve are named as by
 * hlg_output_path(). */
HLG_API hlg_status hlg_clique_solve(hlg_clique *clique);

/* The same on every rank; -1 for what is not known. */
HLG_API int64_t hlg_clique_get(const hlg_clique *clique, hlg_clique_fact fact);
/* Lends the [HLG_CLIQUE_SIZE] ids of the largest clique found, increasing. */
HLG_API const int64_t *hlg_clique_vertices(const hlg_clique *clique);
/* Collective. With per-vertex, lends [HLG_GRAPH_LOCAL_VERTICES] sizes. */
HLG_API hlg_status hlg_clique_sizes(hlg_clique *clique, const int64_t **sizes);
/* Collective. Checks the clique's edges against the graph; HLG_NOT_VERIFIED if one is missing. */
HLG_API hlg_status hlg_clique_verify(hlg_clique *clique);
/* Collective. Writes the largest clique to a .txt file; or to a .csv or .h5 file, where with
 * per-vertex the sizes take its place. */
HLG_API hlg_status hlg_clique_write(hlg_clique *clique, const char *path);

/* ---- Sparse matrices: square, each rank owning consecutive rows. ---- */

typedef struct hlg_matrix hlg_matrix;
typedef struct hlg_solution hlg_solution;

typedef enum hlg_matrix_fact {
    HLG_MATRIX_ROWS = 0,
    HLG_MATRIX_NONZEROS = 1,
    HLG_MATRIX_FIRST_ROW = 2, /* Of this rank. */
    HLG_MATRIX_LOCAL_ROWS = 3,
} hlg_matrix_fact;

typedef enum hlg_matrix_part {
    HLG_PART_MATRIX = 0,
    HLG_PART_RHS = 1,
    HLG_PART_SOLUTION = 2
} hlg_matrix_part;

typedef enum hlg_solution_fact {
    HLG_SOLUTION_ITERATIONS = 0,
    HLG_SOLUTION_RELATIVE_RESIDUAL = 1, /* The true one. */
    HLG_SOLUTION_MINIMUM = 2,
    HLG_SOLUTION_MAXIMUM = 3,
    HLG_SOLUTION_STEPS = 4,          /* Of a transient problem: those that have been taken. */
    HLG_SOLUTION_LEVELS = 5,         /* Of multigrid; 0 if Jacobi's preconditioner did it all. */
    HLG_SOLUTION_ERROR_ESTIMATE = 6, /* A generous one, of the largest error in any unknown. */
} hlg_solution_fact;

/* Collective. Makes the pattern from each rank's own entries (rows[i], columns[i]), numbered from
 * 0. They may repeat, and lie in any rank's rows. This rank will own `local_rows` rows, in rank
 * order. The caller owns *matrix, which is NULL after a failure. */
HLG_API hlg_status hlg_matrix_create(hlg_context *context, int64_t local_rows, int64_t count,
                                     const int64_t *rows, const int64_t *columns,
                                     hlg_matrix **matrix);
/* Collective. The same from a .mtx or .h5 file, with the values and any right-hand side stored
 * there. */
HLG_API hlg_status hlg_matrix_load(hlg_context *context, const char *path, hlg_matrix **matrix);
HLG_API void hlg_matrix_destroy(hlg_matrix *matrix);

/* Collective. Sets the matrix to the sum of each rank's values[count], one for each entry that it
 * gave. It neither searches nor allocates, and the same values give the same bits. */
HLG_API hlg_status hlg_matrix_fill(hlg_matrix *matrix, const double *values);
/* Collective. The same, but `values` is device memory that the caller has finished writing. On the
 * CPU back end that is host memory. */
HLG_API hlg_status hlg_matrix_fill_device(hlg_matrix *matrix, const double *values);
/* Collective. From each rank's values[HLG_MATRIX_LOCAL_ROWS], or from a file. */
HLG_API hlg_status hlg_matrix_set_rhs(hlg_matrix *matrix, const double *values);
HLG_API hlg_status hlg_matrix_load_rhs(hlg_matrix *matrix, const char *path);

HLG_API int64_t hlg_matrix_get(const hlg_matrix *matrix, hlg_matrix_fact fact);
/* Collective. */
HLG_API hlg_status hlg_matrix_norms(hlg_matrix *matrix, double *trace, double *frobenius_norm);
/* Collective. y = A x, each rank giving and getting [HLG_MATRIX_LOCAL_ROWS]. */
HLG_API hlg_status hlg_matrix_multiply(hlg_matrix *matrix, const double *x, double *y);
/* Collective. Conjugate gradients, for a right-hand side of ones if none is set.
 * Options: rtol, max-iterations, preconditioner. *solution is borrowed until the next solve; it is
 * set with HLG_NOT_CONVERGED and HLG_STOPPED too, if there is an iterate, and is NULL after other
 * failures. */
HLG_API hlg_status hlg_matrix_solve(hlg_matrix *matrix, const hlg_options *options,
                                    const hlg_solution **solution);
/* Collective. Checks symmetry, and the residual and error of the last solve; HLG_NOT_VERIFIED if
 * wrong. */
HLG_API hlg_status hlg_matrix_verify(hlg_matrix *matrix);
/* Collective. To a .mtx or .h5 file. */
HLG_API hlg_status hlg_matrix_write(hlg_matrix *matrix, hlg_matrix_part part, const char *path);

/* The same on every rank. */
HLG_API double hlg_solution_get(const hlg_solution *solution, hlg_solution_fact fact);
/* Lends this rank's values, one for each of its rows or vertices. */
HLG_API const double *hlg_solution_values(const hlg_solution *solution);

/* ---- Meshes, and heat conduction on them. ---- */

typedef struct hlg_mesh hlg_mesh;
typedef struct hlg_heat hlg_heat;

typedef enum hlg_mesh_fact {
    HLG_MESH_VERTICES = 0,
    HLG_MESH_CELLS = 1,
    HLG_MESH_DIMENSION = 2,
    HLG_MESH_GROUPS = 3,
    HLG_MESH_LOCAL_VERTICES = 4, /* Owned by this rank. */
} hlg_mesh_fact;

/* Collective. Whether the input is a Gmsh file, an HDF5 file with a mesh, or a grid of elements. */
HLG_API int hlg_input_is_mesh(hlg_context *context, const char *input);
/* Collective. Also takes a grid without elements, as a stencil. Options: partition, parts, solver,
 * shell. The caller owns *mesh, which is NULL after a failure. */
HLG_API hlg_status hlg_mesh_load(hlg_context *context, const char *input,
                                 const hlg_options *options, hlg_mesh **mesh);
HLG_API void hlg_mesh_destroy(hlg_mesh *mesh);

HLG_API int64_t hlg_mesh_get(const hlg_mesh *mesh, hlg_mesh_fact fact);
/* As for a graph, whose edges join the vertices of each cell. */
HLG_API const char *hlg_mesh_partition(const hlg_mesh *mesh);
HLG_API hlg_status hlg_mesh_quality(const hlg_mesh *mesh, int64_t *edge_cut, double *imbalance,
                                    int64_t *max_halo);
/* Describes a physical group and lends its name; NULL unless 0 <= index < HLG_MESH_GROUPS. */
HLG_API const char *hlg_mesh_group(const hlg_mesh *mesh, int64_t index, int *dimension,
                                   int64_t *number, int64_t *cells);
/* Fills the caller's ids[HLG_MESH_LOCAL_VERTICES]. Matrix rows and temperatures follow this order.
 */
HLG_API void hlg_mesh_local_ids(const hlg_mesh *mesh, int64_t *ids);
/* Collective. To an .h5 file. */
HLG_API hlg_status hlg_mesh_write(const hlg_mesh *mesh, const char *path);

/* Collective. Options: conductivity, capacity, heat-source, dirichlet, flux, convection and probe,
 * which repeat; initial, end-time, steps, mass, output-every; operator, drop-fixed, allow-unjoined;
 * checkpoint, checkpoint-every; and those of hlg_matrix_solve(). With "base-" before its name, one
 * of the first six gives a rule that the others replace, as the command line does a config file's.
 * The caller owns *heat, which is NULL after a failure. */
HLG_API hlg_status hlg_heat_create(const hlg_mesh *mesh, const hlg_options *options,
                                   hlg_heat **heat);
HLG_API void hlg_heat_destroy(hlg_heat *heat);

/* Collective. Lends the matrix and right-hand side at a time, until the next call on `heat`. Only
 * the first call builds the pattern. */
HLG_API hlg_status hlg_heat_assemble(hlg_heat *heat, double time, hlg_matrix **matrix);
/* Collective. Has later solves write a .vtkhdf, .png, .csv or .h5 file. */
HLG_API hlg_status hlg_heat_output(hlg_heat *heat, const char *path);
/* Collective. *solution, the final temperatures, is lent as by hlg_matrix_solve(). */
HLG_API hlg_status hlg_heat_solve(hlg_heat *heat, const hlg_solution **solution);
/* Lends the final temperatures at the *count probes. */
HLG_API const double *hlg_heat_probes(const hlg_heat *heat, int64_t *count);
/* Collective. hlg_matrix_verify() on the last system that was solved. */
HLG_API hlg_status hlg_heat_verify(hlg_heat *heat);

#ifdef __cplusplus
}
#endif

#endif
