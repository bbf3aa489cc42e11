/* halograph: graph and mesh solvers for many GPUs, or CPUs, over MPI.
 *
 * Conventions
 * - A function marked Collective is called by every rank of the context, with the same arguments
 *   unless it says otherwise, and returns the same status on all of them.
 * - Every pointer is host memory unless it is marked as device memory.
 * - Pointers passed in stay the caller's and are not kept, apart from handles: a context must
 *   outlive all that is made from it, and a graph or a mesh must outlive its solvers.
 * - A pointer that is "lent" or "borrowed" belongs to the handle it came from. Do not free it.
 * - A function with a status returns HLG_BAD_INPUT for a negative count, for a call that is ruled
 *   out here, and for a NULL that is not expressly allowed. An array of no items may be NULL.
 * - After a failure hlg_context_message() gives the cause, and the handles remain usable.
 * - Destroying NULL does nothing. One thread at a time may use a context and all made from it. */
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

/* Returns the version as "MAJOR.MINOR.PATCH", in static storage. */
HLG_API const char *hlg_version(void);
/* Both return static storage: the commit that the library was built from, or "unknown", and its
 * back ends and partitioners as words with spaces between, such as "cpu cuda nccl scotch". */
HLG_API const char *hlg_commit(void);
HLG_API const char *hlg_features(void);

/* Sets result[room] to the path at which a file written to `path` ends up, with links followed.
 * With `partial`, it gives NAME.partial.EXT, where the result of a stopped clique search goes. */
HLG_API hlg_status hlg_output_path(const char *path, int partial, char *result, int64_t room);

/* ---- Options: named settings, spelled as the program's long options without the dashes. ---- */

typedef struct hlg_options hlg_options;

/* The caller owns the result, which is NULL if memory ran out. A function that takes options
 * accepts NULL for none. */
HLG_API hlg_options *hlg_options_create(void);
/* Copies both strings. Switches take "true" or "false". The function that is given the options
 * refuses names and values that it does not know. */
HLG_API hlg_status hlg_options_set(hlg_options *options, const char *name, const char *value);
HLG_API void hlg_options_destroy(hlg_options *options);

/* Describes an option, for help texts and bindings. */
typedef struct hlg_option {
    const char *name;
    const char *value; /* A placeholder such as "N", or "FILE" for a path. NULL for a switch. */
    const char *help;
    const char *const *choices; /* NULL, or the allowed values: the default first, NULL last. */
    int repeats;                /* Whether each value counts, and not only the last. */
} hlg_option;

typedef struct hlg_option_group {
    const char *name;
    int count;
    const hlg_option *options; /* [count] */
} hlg_option_group;

/* Returns the option groups that the named function of this header takes. The list is in static
 * storage and ends with NULL. Returns NULL for a function that has no `options`. */
HLG_API const hlg_option_group *const *hlg_options_of(const char *function);

/* ---- Context: a group of ranks, each with its device. ---- */

typedef struct hlg_context hlg_context;

typedef enum hlg_event {
    HLG_EVENT_PROGRESS = 0, /* On rank 0, a few times a second once work has run for a second. */
    HLG_EVENT_NOTE = 1,     /* On rank 0: a choice that was made. */
    HLG_EVENT_WARNING = 2,  /* On rank 0: something that the user may not have meant. */
    HLG_EVENT_FATAL = 3,    /* On a rank that cannot notify the others; MPI_Abort follows. */
} hlg_event;

/* The library prints nothing, and notifies a listener instead. The text is lent for the call. */
typedef void (*hlg_listener)(void *user, hlg_event event, const char *text);

/* Communicators for callers that have none of their own. */
enum { HLG_ALL_RANKS = -1, HLG_THIS_RANK = -2 };

/* Collective. Starts MPI as hlg_context_create() would, for a caller that needs it sooner. */
HLG_API void hlg_start_mpi(void);

/* Collective. `communicator` is HLG_ALL_RANKS, HLG_THIS_RANK, or MPI_Comm_c2f() of the ranks to
 * use. If MPI is not initialised, this initialises it, and finalises it at exit; a rank that then
 * exits with a failure waits 10 seconds for the others. Otherwise MPI must provide at least
 * MPI_THREAD_FUNNELED, under which only the main thread may call. `listener` may be NULL; it and
 * `user` are kept. The caller owns *context, which is set on failure too, to carry the message.
 * Options: backend, transport, threads, memory-limit, host-memory-limit, time-limit, knob. */
HLG_API hlg_status hlg_context_create(int communicator, const hlg_options *options,
                                      hlg_listener listener, void *user, hlg_context **context);
/* Collective. */
HLG_API void hlg_context_destroy(hlg_context *context);

/* Lends the cause of the last failure until the next call. It is the same on every rank. */
HLG_API const char *hlg_context_message(const hlg_context *context);
/* The first two return what was chosen, in static storage: "cpu" or "cuda", and "mpi" or "nccl".
 * The third returns this rank's number of threads. */
HLG_API const char *hlg_context_backend(const hlg_context *context);
HLG_API const char *hlg_context_transport(const hlg_context *context);
HLG_API int hlg_context_threads(const hlg_context *context);
HLG_API int hlg_context_rank(const hlg_context *context);
HLG_API int hlg_context_ranks(const hlg_context *context);
/* Returns CUDA's number for this rank's GPU, or -1 on the CPU. */
HLG_API int hlg_context_gpu(const hlg_context *context);

/* Makes the running call, or else the next one, return HLG_STOPPED on all ranks. One rank's request
 * is enough. It is safe to call from a signal handler and from any thread. */
HLG_API void hlg_context_stop(hlg_context *context);
/* Restarts the clock of the time limit, which otherwise runs from the first solve. */
HLG_API void hlg_context_start_clock(hlg_context *context);
/* Replaces the time limit, restarts its clock, and forgets an earlier request to stop. `seconds` is
 * infinite for no limit. */
HLG_API void hlg_context_set_time_limit(hlg_context *context, double seconds);

/* Collective. Finds the least of all ranks' own values[count], none of which may be NaN, and its
 * id. Ties go to the smallest id. If `ids` is NULL, the values are numbered from 0 in rank
 * order. If there are no values, *value is NaN. The second form takes device memory that the
 * caller has finished writing. */
HLG_API hlg_status hlg_argmin(hlg_context *context, int64_t count, const double *values,
                              const int64_t *ids, double *value, int64_t *id);
HLG_API hlg_status hlg_argmin_device(hlg_context *context, int64_t count, const double *values,
                                     const int64_t *ids, double *value, int64_t *id);

/* Collective. Copies data[bytes] from the rank `root` to the others, for a caller that cannot reach
 * MPI itself. All ranks give the same root and size. */
HLG_API hlg_status hlg_broadcast(hlg_context *context, int root, void *data, int64_t bytes);

/* Collective. Returns a running total by its JSON key, such as "seconds.solve", "counters.rounds"
 * or "memory.peak_host_bytes". It is the maximum over the ranks, or for bytes sent their sum.
 * Returns NaN for a phase that has not run, and for an unknown name. */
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
    HLG_GRAPH_WIDTH = 10, /* For terrain, whose cell (x, y) has the id x + width y; else 0. */
    HLG_GRAPH_HEIGHT = 11,
    /* The number of local vertices plus ghosts, which are the other ranks' vertices that the local
     * ones point to. Columns are numbered in that order. */
    HLG_GRAPH_LOCAL_COLUMNS = 12,
    HLG_GRAPH_LOCAL_ARCS = 13,
    /* The bytes of a weight: 0 if all weights are 1; 1 or 4 for unsigned integers;
     * 8 for doubles. */
    HLG_GRAPH_WEIGHT_BYTES = 14,
    /* Whether the vertices have names. Their ids are then 0, 1, 2 and so on, in byte order. */
    HLG_GRAPH_NAMED = 15,
} hlg_graph_fact;

/* Collective. Loads `input`, which is a file name or a generator such as "kron:scale=20". The
 * caller owns *graph, which is NULL after a failure.
 * Options: format, columns, no-edge, header, directed, dataset, undirected, unweighted, reverse,
 * partition, vertices, vertex-weights, parts, solver, searches, terrain, implicit. "parts"
 * partitions the graph for that many ranks, and stores the partition with it. "solver" names the
 * solver to come, so that a graph too large for it is refused early. "searches" says how many will
 * follow, so that "auto" can tell whether partitioning pays. With the switch "terrain", a table, an
 * HDF5 file or a grid is a raster. "vertex-weights" names a table of lines "VERTEX WEIGHT", which
 * replaces any vertex weights of the input under the rules of hlg_graph_set_vertex_weights().
 *
 * With "implicit", a circulant or Paley graph stores no edges and serves only cliques. That is the
 * default if "solver" is "clique", and also if no solver is named and a graph without edge weights
 * is too large to store. A graph with "vertex-weights" or "vertices" is always stored. */
HLG_API hlg_status hlg_graph_load(hlg_context *context, const char *input,
                                  const hlg_options *options, hlg_graph **graph);
/* Collective. Works as hlg_graph_load() does on a "circulant:" input, with the same options. The
 * ids are 0 to n - 1, where n is from 1 to 2^40, and u is joined to v if u - v or v - u equals one
 * of residues[count] modulo n. All ranks give the same residues, which may be any integers.
 * Multiples of n are ignored. */
HLG_API hlg_status hlg_graph_circulant(hlg_context *context, int64_t n, int64_t count,
                                       const int64_t *residues, const hlg_options *options,
                                       hlg_graph **graph);
/* Collective. Works as hlg_graph_load() does, on each rank's own edges from[i] to to[i]. A rank may
 * give any share of the edges. The vertices are the ids that occur. `weights` may be NULL.
 * Options: undirected, unweighted, reverse, partition, parts, solver, searches. */
HLG_API hlg_status hlg_graph_from_edges(hlg_context *context, int64_t count, const int64_t *from,
                                        const int64_t *to, const double *weights,
                                        const hlg_options *options, hlg_graph **graph);
/* Collective. Works as hlg_graph_from_edges() does, on each rank's own adjacency lists. The edges
 * of ids[i] go to the ids from neighbours[offsets[i]] to before neighbours[offsets[i + 1]]. If
 * `ids` is NULL, the lists are numbered from 0 in rank order. */
HLG_API hlg_status hlg_graph_from_lists(hlg_context *context, int64_t lists, const int64_t *ids,
                                        const int64_t *offsets, const int64_t *neighbours,
                                        const double *weights, const hlg_options *options,
                                        hlg_graph **graph);
/* Collective. Works as hlg_graph_from_edges() does, on named vertices. Each rank gives its own list
 * of `names`, of which from[i] and to[i] are indices. Name k is the UTF-8 text from text[starts[k]]
 * to before text[starts[k + 1]]. Names may repeat, and each is a vertex, with edges or without.
 * A name has 1 to 65,535 bytes, and no NUL. */
HLG_API hlg_status hlg_graph_from_named_edges(hlg_context *context, int64_t names,
                                              const int64_t *starts, const char *text,
                                              int64_t count, const int64_t *from, const int64_t *to,
                                              const double *weights, const hlg_options *options,
                                              hlg_graph **graph);
HLG_API void hlg_graph_destroy(hlg_graph *graph);

/* Collective. Replaces all of the graph's vertex weights: ids[i] weighs weights[i], and a vertex
 * that no rank lists weighs 1. A rank may give any share of the vertices, and may repeat one with
 * the same weight. Weights are from 1 to 2^53, and their sum is below 2^62. After a failure the
 * graph keeps its earlier weights. The graph must store its edges, and must have no clique solver
 * yet. */
HLG_API hlg_status hlg_graph_set_vertex_weights(hlg_graph *graph, int64_t count, const int64_t *ids,
                                                const int64_t *weights);

HLG_API int64_t hlg_graph_get(const hlg_graph *graph, hlg_graph_fact fact);
/* Returns the name of the partition in use, such as "block", in static storage. */
HLG_API const char *hlg_graph_partition(const hlg_graph *graph);
/* Collective. Measures the graph's stored parts or, if it has none, those of the ranks. It gives
 * the number of edges between parts, the largest part's arcs plus vertices over the mean, and the
 * most ghosts of any part. */
HLG_API hlg_status hlg_graph_quality(const hlg_graph *graph, int64_t *edge_cut, double *imbalance,
                                     int64_t *max_halo);
/* Collective. Estimates the bytes that each solver needs on the largest of `ranks` ranks. With a
 * graph, the plan is for that graph, whatever has been loaded since, and uses its exact parts if it
 * stores edges. If `graph` is NULL, the plan is for the input that was last loaded, or refused for
 * its size. *json has "cpu", "cuda_device" and "cuda_host", each an object keyed by solver, and is
 * borrowed until the next plan or diagnosis. */
HLG_API hlg_status hlg_context_plan(hlg_context *context, const hlg_graph *graph, int ranks,
                                    const char **json);

/* Fills the caller's ids[HLG_GRAPH_LOCAL_VERTICES]. Per-vertex results follow this order. */
HLG_API void hlg_graph_local_ids(const hlg_graph *graph, int64_t *ids);
/* Fills the caller's degrees[HLG_GRAPH_LOCAL_VERTICES] with how many edges leave each vertex. */
HLG_API void hlg_graph_local_degrees(const hlg_graph *graph, int64_t *degrees);
/* Collective. These translate each rank's own `count` vertices of a named graph, with names laid
 * out as for hlg_graph_from_named_edges(). The first sets ids[i] to -1 for a name that no vertex
 * has. The second lends (*starts)[count + 1] and the text, until the next such call. */
HLG_API hlg_status hlg_graph_find_names(hlg_graph *graph, int64_t count, const int64_t *starts,
                                        const char *text, int64_t *ids);
HLG_API hlg_status hlg_graph_names(hlg_graph *graph, int64_t count, const int64_t *ids,
                                   const int64_t **starts, const char **text);
/* Collective. Reads a file of ids as the option "vertices" does, and lends every rank ids[*count]
 * until the next such call. They keep the file's order and its repeats. A file without ids is
 * refused, and so is an id that is not a vertex. */
HLG_API hlg_status hlg_graph_read_ids(hlg_graph *graph, const char *path, const int64_t **ids,
                                      int64_t *count);

/* Collective. Lends this rank's rows as CSR in device memory, for the caller's own kernels to
 * read: offsets[HLG_GRAPH_LOCAL_VERTICES + 1], columns and weights[HLG_GRAPH_LOCAL_ARCS], and
 * each column's ids[HLG_GRAPH_LOCAL_COLUMNS]. The arrays are complete on return, and last as long
 * as the graph. */
HLG_API hlg_status hlg_graph_device_csr(hlg_graph *graph, const int64_t **offsets,
                                        const uint32_t **columns, const void **weights,
                                        const int64_t **ids);
/* Collective. The path's extension picks the format. A file is replaced only on success. */
HLG_API hlg_status hlg_graph_write(const hlg_graph *graph, const char *path);

/* ---- Shortest paths. ---- */

typedef struct hlg_sssp hlg_sssp;

/* Collective. Does the work that no query changes, such as copying the graph to the device.
 * Options: cutoff, which is for hlg_sssp_solve(); origins, which has them written and verified.
 * The caller owns *sssp, which is NULL after a failure. */
HLG_API hlg_status hlg_sssp_create(hlg_graph *graph, const hlg_options *options, hlg_sssp **sssp);
HLG_API void hlg_sssp_destroy(hlg_sssp *sssp);

/* Collective. Finds each vertex's distance from the nearest of the ids sources[count]. The
 * functions below describe the last solve; what they lend lasts until the next solve or update. */
HLG_API hlg_status hlg_sssp_solve(hlg_sssp *sssp, const int64_t *sources, int64_t count);
/* Collective. Works as hlg_sssp_solve() does, but leaves the vertices farther than `cutoff`
 * unreached. The cutoff may be infinite, and replaces the option. If there are ids in
 * targets[target_count], the vertices farther than all of them are unreached too.
 *
 * Such a solve takes time in proportion to the part of the graph that it reaches. So do the
 * functions that summarize it, list its reached vertices, and give a few distances or a path. */
HLG_API hlg_status hlg_sssp_solve_within(hlg_sssp *sssp, const int64_t *sources, int64_t count,
                                         double cutoff, const int64_t *targets,
                                         int64_t target_count);

/* Collective. Gives the edges from[i] to to[i] new weights, in one batch that all ranks pass. A
 * missing edge is inserted, and an infinite weight deletes an edge. Edges are given as in the
 * input, before "undirected", "unweighted" or "reverse" was applied. The distances of the last
 * solve are repaired, and equal those of a fresh solve with the same cutoff and targets, bit for
 * bit. Only this solver sees the change, because its first update copies the graph. */
HLG_API hlg_status hlg_sssp_update(hlg_sssp *sssp, const int64_t *from, const int64_t *to,
                                   const double *weights, int64_t count);
/* Collective. Applies each batch of a file of lines "BATCH U V WEIGHT", in increasing order. */
HLG_API hlg_status hlg_sssp_update_from_file(hlg_sssp *sssp, const char *path);

/* Collective. Lends [HLG_GRAPH_LOCAL_VERTICES] distances, infinite where there is no path. */
HLG_API hlg_status hlg_sssp_distances(hlg_sssp *sssp, const double **distances);
/* Collective. Fills every rank's distances[count] with those of ids[count]. */
HLG_API hlg_status hlg_sssp_distances_of(hlg_sssp *sssp, const int64_t *ids, int64_t count,
                                         double *distances);
/* Collective. Lends ids[*count], this rank's reached vertices in increasing order, and their
 * distances[*count]. */
HLG_API hlg_status hlg_sssp_reached(hlg_sssp *sssp, const int64_t **ids, const double **distances,
                                    int64_t *count);
/* Collective. Lends [HLG_GRAPH_LOCAL_VERTICES] ids of parents. A source is its own parent; where
 * the distance is infinite the entry is -1. The tree does not depend on ranks or back end. */
HLG_API hlg_status hlg_sssp_parents(hlg_sssp *sssp, const int64_t **parents);
/* Collective. Lends [HLG_GRAPH_LOCAL_VERTICES] ids of origins: the source to which each vertex's
 * parents lead. Where the distance is infinite the entry is -1. */
HLG_API hlg_status hlg_sssp_origins(hlg_sssp *sssp, const int64_t **origins);
/* Collective. Gives the number, sum and maximum of the finite distances of the whole graph. */
HLG_API hlg_status hlg_sssp_summarize(hlg_sssp *sssp, int64_t *reached, double *sum,
                                      double *maximum);
/* Collective. Finds the nearest of targets[count]. Ties go to the smallest id. *distance is
 * infinite if no target is reached. */
HLG_API hlg_status hlg_sssp_nearest(hlg_sssp *sssp, const int64_t *targets, int64_t count,
                                    int64_t *target, double *distance);
/* Collective. Lends every rank path[*length], the ids from a source to `target`, until the next
 * such call. *length is 0 if there is no path. */
HLG_API hlg_status hlg_sssp_path(hlg_sssp *sssp, int64_t target, const int64_t **path,
                                 int64_t *length);
/* Collective. Checks the optimality conditions, the parent tree, and the origins if they have been
 * asked for. Returns HLG_NOT_VERIFIED if a check fails. */
HLG_API hlg_status hlg_sssp_verify(hlg_sssp *sssp);
/* Collective. Writes distances and parents, in id order, to a .csv or .h5 file. With the option
 * origins it writes those too. */
HLG_API hlg_status hlg_sssp_write(hlg_sssp *sssp, const char *path);

/* ---- Distances between many pairs of vertices. ---- */

typedef struct hlg_distances hlg_distances;

/* Collective. Options: cutoff, past which a pair is unreached; paths. The caller owns *solver,
 * which is NULL after a failure. */
HLG_API hlg_status hlg_distances_create(hlg_graph *graph, const hlg_options *options,
                                        hlg_distances **solver);
HLG_API void hlg_distances_destroy(hlg_distances *solver);

/* Collective. Makes later queries write their answers to a .csv or .h5 file as they go. */
HLG_API hlg_status hlg_distances_stream(hlg_distances *solver, const char *path);

/* Collective. The three queries. A table pairs each source with every target, row by row. A list
 * pairs sources[i] with targets[i], or the ids of each line "SOURCE TARGET" of a file. Distances
 * and paths are those of hlg_sssp_solve(), and the distance of an unreached pair is infinite.
 *
 * Every rank's `distances` gets one number for each pair. If it is NULL on all ranks, no answer is
 * kept, and a table may be larger than the memory. */
HLG_API hlg_status hlg_distances_table(hlg_distances *solver, const int64_t *sources,
                                       int64_t source_count, const int64_t *targets,
                                       int64_t target_count, double *distances);
HLG_API hlg_status hlg_distances_pairs(hlg_distances *solver, const int64_t *sources,
                                       const int64_t *targets, int64_t count, double *distances);
HLG_API hlg_status hlg_distances_pairs_from_file(hlg_distances *solver, const char *path);

/* Collective. Gives the last query's number of pairs, and the number, sum and maximum of its finite
 * distances. */
HLG_API hlg_status hlg_distances_summarize(hlg_distances *solver, int64_t *pairs, int64_t *reached,
                                           double *sum, double *maximum);
/* Collective. With the option paths, and after a query that was given `distances`, lends every rank
 * starts[pairs + 1] and the ids, until the next query. The path of pair i runs from ids[starts[i]]
 * to before ids[starts[i + 1]], and is empty if the pair is unreached. */
HLG_API hlg_status hlg_distances_paths(hlg_distances *solver, const int64_t **starts,
                                       const int64_t **ids);
/* Collective. Repeats the last query by another method, and checks each of its searches as
 * hlg_sssp_verify() does. Returns HLG_NOT_VERIFIED if a check fails or an answer differs. */
HLG_API hlg_status hlg_distances_verify(hlg_distances *solver);

/* ---- Routes: agents that head for the nearest of their goals, over terrain or any graph. ---- */

typedef struct hlg_route hlg_route;

typedef enum hlg_route_fact {
    HLG_ROUTE_AGENTS = 0,      /* The length of arrays by agent, which counts removed agents too. */
    HLG_ROUTE_UNREACHABLE = 1, /* Agents in the state HLG_AGENT_CUT_OFF. */
    HLG_ROUTE_TICKS = 2,       /* The last tick of a simulation in which an agent moved. */
    HLG_ROUTE_CLOCK = 3,       /* The tick that a simulation has reached. */
    HLG_ROUTE_UNDER_WAY =
        4,                 /* Agents of a simulation that have neither arrived nor been removed. */
    HLG_ROUTE_AT_REST = 5, /* 1 if no agent will move before the next event or change. */
    HLG_ROUTE_GROUPS = 6,  /* Named groups, which are numbered from 1. */
} hlg_route_fact;

typedef enum hlg_agent_state {
    HLG_AGENT_OFF_MAP = 0, /* It waits for its start to become free. */
    HLG_AGENT_ON_MAP = 1,
    HLG_AGENT_ARRIVED = 2,
    HLG_AGENT_CUT_OFF = 3,    /* No path leads to its goals. It walks on if one opens. */
    HLG_AGENT_DEADLOCKED = 4, /* At the end of hlg_route_simulate(), others block its path. */
    HLG_AGENT_REMOVED = 5,
} hlg_agent_state;

/* Collective. Works as hlg_graph_load() does on a raster. All ranks give the same
 * costs[height x width], row by row from the top. A cost is not negative, and infinity blocks its
 * cell. The options are those of hlg_graph_from_edges(). */
HLG_API hlg_status hlg_graph_from_raster(hlg_context *context, int64_t width, int64_t height,
                                         const double *costs, const hlg_options *options,
                                         hlg_graph **graph);
/* Collective. Sets *cells to whether a file of goals gives positions as X Y, and not as ids. That
 * tells whether a table or a grid is to be loaded as terrain. A pipe is not read, and gives 0. */
HLG_API hlg_status hlg_route_lists_cells(hlg_context *context, const char *path, int *cells);

/* Collective. The search runs from the goals against the edges, so a directed graph is copied in
 * reverse, unless the switch "turned" says that agents already travel against its edges. With
 * "avoid-crowds", the agents of a simulation weigh the queue on each way. With "no-history" a
 * simulation keeps no trajectories and no log of events, so it can run for ever in bounded memory,
 * but has no paths to read, write or verify. The caller owns *route, which is NULL after a failure.
 * Options: turned, avoid-crowds, no-history. */
HLG_API hlg_status hlg_route_create(hlg_graph *graph, const hlg_options *options,
                                    hlg_route **route);
HLG_API void hlg_route_destroy(hlg_route *route);

/* Collective. The first two add the goals ids[count], or those that a file lists, and the third
 * drops all goals. `group` is a name, or NULL for none. An agent in a group heads for that group's
 * goals, and an agent in none for all goals. Each of the three ends a simulation. */
HLG_API hlg_status hlg_route_add_goals(hlg_route *route, const int64_t *ids, int64_t count,
                                       const char *group);
HLG_API hlg_status hlg_route_load_goals(hlg_route *route, const char *path);
HLG_API hlg_status hlg_route_clear_goals(hlg_route *route);
/* Collective. Finds each vertex's distance to the nearest goal of each group. */
HLG_API hlg_status hlg_route_solve_goals(hlg_route *route);
/* Collective. Makes the id `goal` the only goal, and solves for it. */
HLG_API hlg_status hlg_route_solve(hlg_route *route, int64_t goal);
/* Lends the distances to the nearest of all goals. The hlg_sssp functions may read this field, but
 * not solve or update it. */
HLG_API hlg_sssp *hlg_route_field(hlg_route *route);

/* Collective. These replace the agents by those that start at ids[count], which all ranks give, or
 * by those that a file lists. Both end a simulation. */
HLG_API hlg_status hlg_route_set_agents(hlg_route *route, const int64_t *ids, int64_t count);
HLG_API hlg_status hlg_route_load_agents(hlg_route *route, const char *path);
/* Collective. Adds agents of a group, or of none, that start at ids[count]. They join the
 * simulation at once if one is under way. Unless it is NULL, agents[count] gets their numbers. With
 * "no-history", the numbers of removed agents are given out again. */
HLG_API hlg_status hlg_route_add_agents(hlg_route *route, const int64_t *ids, int64_t count,
                                        const char *group, int64_t *agents);
/* Collective. Adds events for the next plan or simulation, or for the one under way. At ticks[i]
 * the edge from[i] to to[i] gets costs[i], as by hlg_sssp_update(). On terrain `to` is NULL, and it
 * is the cell from[i] that gets the cost. An event whose tick has passed happens in the next. */
HLG_API hlg_status hlg_route_add_events(hlg_route *route, const int64_t *ticks, const int64_t *from,
                                        const int64_t *to, const double *costs, int64_t count);
HLG_API hlg_status hlg_route_load_events(hlg_route *route, const char *path);

/* Collective. These three work on the simulation that is under way, and begin one at tick 0 if
 * there is none. The first advances its clock by `ticks`; any failure but bad input ends it. The
 * second takes agents[count] out of it, whether they have arrived or not. The third changes cells
 * or edges as events of the next tick do. */
HLG_API hlg_status hlg_route_step(hlg_route *route, int64_t ticks);
HLG_API hlg_status hlg_route_remove_agents(hlg_route *route, const int64_t *agents, int64_t count);
HLG_API hlg_status hlg_route_change(hlg_route *route, const int64_t *from, const int64_t *to,
                                    const double *costs, int64_t count);
/* Collective. Goes back to before tick 0: to the graph as it was given, to the agents that were
 * given outside a simulation, and to the events that were given before the first plan or
 * simulation. The goals stay. */
HLG_API hlg_status hlg_route_reset(hlg_route *route);

/* Collective. Each of these three gives every agent a path; the functions below describe the one
 * that ran last, or the simulation so far. A plan has the shortest paths after all events. A
 * simulation steps until no agent can move and no event is left, and then ends. A Moving AI
 * scenario file brings its own agents, each with a goal. */
HLG_API hlg_status hlg_route_plan(hlg_route *route);
HLG_API hlg_status hlg_route_simulate(hlg_route *route);
HLG_API hlg_status hlg_route_solve_scenario(hlg_route *route, const char *path);
/* Returns the same value on every rank. The facts of a simulation are -1 if there is none. */
HLG_API int64_t hlg_route_get(const hlg_route *route, hlg_route_fact fact);
/* These fill the caller's arrays of [HLG_ROUTE_AGENTS] items on any rank, and skip those that are
 * NULL. ids[i] is where agent i stands, starts, has arrived or was removed, and states[i] is its
 * hlg_agent_state. arrivals[i] is the tick of its arrival in a simulation, or -1, and waits[i] the
 * number of ticks in which it took no step. groups[i] is the number of its group, or 0. */
HLG_API void hlg_route_positions(const hlg_route *route, int64_t *ids, int64_t *states);
HLG_API void hlg_route_times(const hlg_route *route, int64_t *arrivals, int64_t *waits);
HLG_API void hlg_route_groups(const hlg_route *route, int64_t *groups);
/* Lends a group's name until the next collective call, or returns NULL if there is none. */
HLG_API const char *hlg_route_group_name(const hlg_route *route, int64_t group);
/* Lends every rank the [HLG_ROUTE_AGENTS] paths' costs, infinite where no goal is reached. They
 * last until the agents are added to, replaced or routed anew. */
HLG_API const double *hlg_route_costs(const hlg_route *route);
/* Collective. Lends every rank ids[*length], an agent's path from its start, until the next such
 * call. After a simulation (*ticks)[i] is the tick at which the agent reached ids[i]; otherwise it
 * is i. `ticks` may be NULL. */
HLG_API hlg_status hlg_route_path(hlg_route *route, int64_t agent, const int64_t **ids,
                                  const int64_t **ticks, int64_t *length);
/* Collective. Checks the distance fields and the paths; returns HLG_NOT_VERIFIED if wrong. */
HLG_API hlg_status hlg_route_verify(hlg_route *route);
/* Collective. The first writes the routes to a .csv, .h5 or .png file. The second writes a row for
 * each agent, with its outcome and its times, to a .csv or .h5 file. */
HLG_API hlg_status hlg_route_write(hlg_route *route, const char *path);
HLG_API hlg_status hlg_route_write_agents(hlg_route *route, const char *path);

/* ---- Cliques. ---- */

typedef struct hlg_clique hlg_clique;

typedef enum hlg_clique_fact {
    HLG_CLIQUE_SIZE = 0,        /* The size of the largest, or the heaviest, clique found. */
    HLG_CLIQUE_UPPER_BOUND = 1, /* No clique is larger or, with the option weighted, heavier. */
    HLG_CLIQUE_OPTIMAL = 2,
    HLG_CLIQUE_SIZE_SUM = 3,        /* Known only with per-vertex, and not with count. */
    HLG_CLIQUE_MAXIMAL_CLIQUES = 4, /* Known only with the option maximal. */
    HLG_CLIQUE_FOUND = 5,           /* Known with at-least, unless the search stopped undecided. */
    HLG_CLIQUE_SEARCH_NODES = 6,
    HLG_CLIQUE_BUSIEST_RANK_NODES = 7,
    HLG_CLIQUE_BATCHES = 8,        /* The most batches that any rank loaded. */
    HLG_CLIQUE_WEIGHT = 9,         /* Known only with the option weighted. */
    HLG_CLIQUE_COUNTED_SIZES = 10, /* The length of hlg_clique_counts(), with count or maximal. */
} hlg_clique_fact;

/* Collective. Orders the vertices of an undirected graph for the search.
 * Options: per-vertex, maximal, min-size, at-least, count, weighted, complement, checkpoint,
 * checkpoint-every. "weighted" is the default if the caller has given the graph vertex weights.
 * The caller owns *clique, which is NULL after a failure. */
HLG_API hlg_status hlg_clique_create(hlg_graph *graph, const hlg_options *options,
                                     hlg_clique **clique);
HLG_API void hlg_clique_destroy(hlg_clique *clique);

/* Collective. Makes later solves write their maximal cliques to a .txt or .h5 file as they go. */
HLG_API hlg_status hlg_clique_stream(hlg_clique *clique, const char *path);
/* Collective. Runs the search. The functions below describe the last solve, even if it returned
 * HLG_STOPPED, and what they lend is valid until the next solve. The files of a stopped solve are
 * named as by hlg_output_path(). */
HLG_API hlg_status hlg_clique_solve(hlg_clique *clique);

/* Returns the same value on every rank, which is -1 for a fact that is not known. */
HLG_API int64_t hlg_clique_get(const hlg_clique *clique, hlg_clique_fact fact);
/* Returns an estimate of the share of the search that is done, from 0 to 1. */
HLG_API double hlg_clique_progress(const hlg_clique *clique);
/* Lends the [HLG_CLIQUE_SIZE] ids of the best clique found, in increasing order. */
HLG_API const int64_t *hlg_clique_vertices(const hlg_clique *clique);
/* Lends [HLG_CLIQUE_COUNTED_SIZES] numbers of cliques, for the sizes 1, 2 and so on: of all with
 * count, and of the maximal ones with maximal. Otherwise it returns NULL. A number of 2^63 or more
 * is -1. With count, the second function lends the number for any of the sizes in decimal. */
HLG_API const int64_t *hlg_clique_counts(const hlg_clique *clique);
HLG_API const char *hlg_clique_count_text(const hlg_clique *clique, int64_t size);
/* Collective. With per-vertex, lends [HLG_GRAPH_LOCAL_VERTICES] numbers: for each vertex, the size
 * of the largest clique that contains it or, with count K, how many cliques of K vertices do. */
HLG_API hlg_status hlg_clique_sizes(hlg_clique *clique, const int64_t **sizes);
/* Collective. Returns HLG_NOT_VERIFIED if the graph contradicts the clique, its weight, or what
 * can be checked of the sizes and counts. */
HLG_API hlg_status hlg_clique_verify(hlg_clique *clique);
/* Collective. Writes the best clique to a .txt, .csv or .h5 file. With per-vertex, a .csv or .h5
 * file gets the vertices' sizes or counts instead. */
HLG_API hlg_status hlg_clique_write(hlg_clique *clique, const char *path);

/* ---- Sparse matrices: square, each rank owning consecutive rows. ---- */

typedef struct hlg_matrix hlg_matrix;
typedef struct hlg_solution hlg_solution;

typedef enum hlg_matrix_fact {
    HLG_MATRIX_ROWS = 0,
    HLG_MATRIX_NONZEROS = 1,
    HLG_MATRIX_FIRST_ROW = 2, /* The first row that this rank owns. */
    HLG_MATRIX_LOCAL_ROWS = 3,
} hlg_matrix_fact;

typedef enum hlg_matrix_part {
    HLG_PART_MATRIX = 0,
    HLG_PART_RHS = 1,
    HLG_PART_SOLUTION = 2
} hlg_matrix_part;

typedef enum hlg_solution_fact {
    HLG_SOLUTION_ITERATIONS = 0,
    HLG_SOLUTION_RELATIVE_RESIDUAL = 1, /* Of the true residual, b - A x. */
    HLG_SOLUTION_MINIMUM = 2,
    HLG_SOLUTION_MAXIMUM = 3,
    HLG_SOLUTION_STEPS = 4,          /* The time steps that a transient problem has taken. */
    HLG_SOLUTION_LEVELS = 5,         /* Multigrid's levels; 0 if only Jacobi's method was used. */
    HLG_SOLUTION_ERROR_ESTIMATE = 6, /* A generous estimate of the largest error in any unknown. */
    HLG_SOLUTION_NONLINEAR_ITERATIONS = 7, /* Of all time steps; 0 for a linear problem. */
} hlg_solution_fact;

/* Collective. Makes the pattern from each rank's own entries (rows[i], columns[i]), numbered from
 * 0. Entries may repeat, and may lie in any rank's rows. This rank will own `local_rows` rows, in
 * rank order. The caller owns *matrix, which is NULL after a failure. */
HLG_API hlg_status hlg_matrix_create(hlg_context *context, int64_t local_rows, int64_t count,
                                     const int64_t *rows, const int64_t *columns,
                                     hlg_matrix **matrix);
/* Collective. Works as hlg_matrix_create() does, on this rank's rows in CSR form, in device memory
 * that the caller has finished writing. offsets[local_rows + 1] start at 0, and `columns` are
 * global and in any order. Both are signed integers of `index_bytes`, 4 or 8. Neither is kept. */
HLG_API hlg_status hlg_matrix_create_csr(hlg_context *context, int64_t local_rows, int index_bytes,
                                         const void *offsets, const void *columns,
                                         hlg_matrix **matrix);
/* Collective. Works as hlg_matrix_create() does, on a .mtx or .h5 file. It also loads the values,
 * and any right-hand side that is stored there. */
HLG_API hlg_status hlg_matrix_load(hlg_context *context, const char *path, hlg_matrix **matrix);
HLG_API void hlg_matrix_destroy(hlg_matrix *matrix);

/* Collective. Sets the matrix to the sum of each rank's values[count], one for each entry that it
 * gave. It neither searches nor allocates, and the same values give the same bits. */
HLG_API hlg_status hlg_matrix_fill(hlg_matrix *matrix, const double *values);
/* Collective. Works as hlg_matrix_fill() does, but `values` is device memory that the caller has
 * finished writing. On the CPU back end, device memory is host memory. */
HLG_API hlg_status hlg_matrix_fill_device(hlg_matrix *matrix, const double *values);
/* Collective. These set the right-hand side from each rank's values[HLG_MATRIX_LOCAL_ROWS], or
 * from a file. */
HLG_API hlg_status hlg_matrix_set_rhs(hlg_matrix *matrix, const double *values);
HLG_API hlg_status hlg_matrix_load_rhs(hlg_matrix *matrix, const char *path);

HLG_API int64_t hlg_matrix_get(const hlg_matrix *matrix, hlg_matrix_fact fact);
/* Collective. */
HLG_API hlg_status hlg_matrix_norms(hlg_matrix *matrix, double *trace, double *frobenius_norm);
/* Collective. Lends this rank's rows in CSR form, in device memory, for as long as the matrix
 * lives. A row's columns rise. They are local: column c is global_columns[c] of the whole matrix,
 * which on one rank is c. *values is NULL before the first fill. */
HLG_API hlg_status hlg_matrix_device_csr(hlg_matrix *matrix, const int64_t **offsets,
                                         const uint32_t **columns, const double **values,
                                         const int64_t **global_columns);
/* Collective. Computes y = A x. Each rank gives and gets [HLG_MATRIX_LOCAL_ROWS] values. */
HLG_API hlg_status hlg_matrix_multiply(hlg_matrix *matrix, const double *x, double *y);
/* Collective. Solves A x = b, where b is all ones if it has not been set. The method is conjugate
 * gradients unless it is "gmres", which takes any nonsingular matrix. *solution is borrowed until
 * the next solve. It is also set with HLG_NOT_CONVERGED and HLG_STOPPED if there is an iterate, and
 * is NULL after other failures.
 * Options: method, restart, rtol, max-iterations, preconditioner. */
HLG_API hlg_status hlg_matrix_solve(hlg_matrix *matrix, const hlg_options *options,
                                    const hlg_solution **solution);
/* Collective. Works as hlg_matrix_solve() does, on [HLG_MATRIX_LOCAL_ROWS] values each in device
 * memory. It sets the right-hand side to `rhs`, starts from `guess` unless that is NULL, and has
 * finished writing `x` when it returns. `x` may be either of the others. The values stay on the
 * device, so hlg_solution_values() may give NULL. */
HLG_API hlg_status hlg_matrix_solve_device(hlg_matrix *matrix, const hlg_options *options,
                                           const double *rhs, const double *guess, double *x,
                                           const hlg_solution **solution);
/* Collective. Checks the residual and the error of the last solve and, unless that was by GMRES,
 * that the matrix is symmetric. Returns HLG_NOT_VERIFIED if a check fails. */
HLG_API hlg_status hlg_matrix_verify(hlg_matrix *matrix);
/* Collective. Writes the matrix, the right-hand side or the solution to a .mtx or .h5 file. */
HLG_API hlg_status hlg_matrix_write(hlg_matrix *matrix, hlg_matrix_part part, const char *path);

/* Returns the same value on every rank. */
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

/* The numbers are Gmsh's element types, and a cell lists its nodes in Gmsh's order. */
typedef enum hlg_cell_type {
    HLG_CELL_POINT = 15,
    HLG_CELL_LINE = 1,
    HLG_CELL_LINE3 = 8,
    HLG_CELL_TRI = 2,
    HLG_CELL_TRI6 = 9,
    HLG_CELL_QUAD = 3,
    HLG_CELL_QUAD8 = 16,
    HLG_CELL_QUAD9 = 10,
    HLG_CELL_TET = 4,
    HLG_CELL_TET10 = 11,
    HLG_CELL_HEX = 5,
    HLG_CELL_HEX20 = 17,
    HLG_CELL_HEX27 = 12,
    HLG_CELL_PRISM = 6,
    HLG_CELL_PYRAMID = 7,
} hlg_cell_type;

/* Collective. Returns whether `path` is an HDF5 file that holds a solver's result. */
HLG_API int hlg_file_holds_result(hlg_context *context, const char *path);
/* Collective. Returns whether `input` is a Gmsh file, an HDF5 mesh, or a grid of elements. */
HLG_API int hlg_input_is_mesh(hlg_context *context, const char *input);
/* Collective. Loads a mesh, or a grid without elements as a stencil. The caller owns *mesh, which
 * is NULL after a failure. Options: partition, parts, solver, shell. */
HLG_API hlg_status hlg_mesh_load(hlg_context *context, const char *input,
                                 const hlg_options *options, hlg_mesh **mesh);
/* Collective. Works as hlg_mesh_load() does, on arrays that are not kept. A rank may give any share
 * of the points and of the cells, but each point is given once.
 *
 * Point i has the id ids[i], and lies at row i of coordinates[points x axes], where `axes` is 2 or
 * 3. If `ids` is NULL, the points are numbered from 0 in rank order. Cell i is of the hlg_cell_type
 * types[i], and takes its points' ids from nodes[node_count], one cell after another. It is in the
 * group with the number groups[i], or in none if that is 0 or `groups` is NULL. A cell may be given
 * again for another group. Groups of the highest dimension are regions, and the others are sides.
 * Messages number the cells from 0 in rank order. Options: partition, parts, solver. */
HLG_API hlg_status hlg_mesh_from_arrays(hlg_context *context, int64_t points, int axes,
                                        const double *coordinates, const int64_t *ids,
                                        int64_t cells, const int32_t *types, const int64_t *groups,
                                        int64_t node_count, const int64_t *nodes,
                                        const hlg_options *options, hlg_mesh **mesh);
/* Collective. Names the group of that dimension and number, for later calls of hlg_heat_create().
 * All ranks give the same name, of 1 to 255 bytes. */
HLG_API hlg_status hlg_mesh_name_group(hlg_mesh *mesh, int dimension, int64_t number,
                                       const char *name);
HLG_API void hlg_mesh_destroy(hlg_mesh *mesh);

HLG_API int64_t hlg_mesh_get(const hlg_mesh *mesh, hlg_mesh_fact fact);
/* These work as they do for a graph, here the one whose edges join the vertices of each cell. */
HLG_API const char *hlg_mesh_partition(const hlg_mesh *mesh);
HLG_API hlg_status hlg_mesh_quality(const hlg_mesh *mesh, int64_t *edge_cut, double *imbalance,
                                    int64_t *max_halo);
/* Describes a physical group and lends its name, or NULL unless 0 <= index < HLG_MESH_GROUPS. */
HLG_API const char *hlg_mesh_group(const hlg_mesh *mesh, int64_t index, int *dimension,
                                   int64_t *number, int64_t *cells);
/* Fills the caller's ids[HLG_MESH_LOCAL_VERTICES]. Matrix rows and temperatures use this order. */
HLG_API void hlg_mesh_local_ids(const hlg_mesh *mesh, int64_t *ids);
/* Collective. Writes the mesh to an .h5 file. */
HLG_API hlg_status hlg_mesh_write(const hlg_mesh *mesh, const char *path);

/* Collective. Sets up a heat problem. The caller owns *heat, which is NULL after a failure.
 * Options: conductivity, capacity, heat-source, dirichlet, flux, convection, radiation, table,
 * initial and probe, which may repeat; end-time, steps, mass, output-every, history; operator,
 * drop-fixed, allow-unjoined; checkpoint, checkpoint-every; and those of hlg_matrix_solve(). With
 * "base-" before its name, each of the first eight gives a value that those without the prefix
 * replace, as the command line replaces those of a config file. */
HLG_API hlg_status hlg_heat_create(const hlg_mesh *mesh, const hlg_options *options,
                                   hlg_heat **heat);
HLG_API void hlg_heat_destroy(hlg_heat *heat);

/* Collective. Lends the matrix and right-hand side at `time`, until the next call on `heat`. Only
 * the first call builds the pattern. A nonlinear problem is linearised at its first guess. */
HLG_API hlg_status hlg_heat_assemble(hlg_heat *heat, double time, hlg_matrix **matrix);
/* Collective. Makes later solves write a .vtkhdf, .png, .csv or .h5 file. */
HLG_API hlg_status hlg_heat_output(hlg_heat *heat, const char *path);
/* Collective. Solves, and lends the final temperatures in *solution as hlg_matrix_solve() does. */
HLG_API hlg_status hlg_heat_solve(hlg_heat *heat, const hlg_solution **solution);
/* Lends the final temperatures at the *count probes. */
HLG_API const double *hlg_heat_probes(const hlg_heat *heat, int64_t *count);
/* Collective. Applies hlg_matrix_verify() to the last system that was solved, and checks the energy
 * balance of a finished solve. */
HLG_API hlg_status hlg_heat_verify(hlg_heat *heat);

typedef enum hlg_heat_table { HLG_HEAT_SIDES = 0, HLG_HEAT_REGIONS = 1 } hlg_heat_table;

typedef enum hlg_heat_figure {
    HLG_HEAT_SIZE = 0,    /* A side's area, or a region's volume. */
    HLG_HEAT_FLOW = 1,    /* The heat flow into the body through a side, or a region's power. */
    HLG_HEAT_MINIMUM = 2, /* These three are temperatures. */
    HLG_HEAT_MEAN = 3,
    HLG_HEAT_MAXIMUM = 4,
} hlg_heat_figure;

typedef enum hlg_balance_term {
    HLG_BALANCE_INFLOW = 0,
    HLG_BALANCE_SOURCE = 1,
    HLG_BALANCE_STORED = 2,
    HLG_BALANCE_RELATIVE_ERROR = 3,
} hlg_balance_term;

/* The functions below describe the last solve, if it has finished, and give the same on every rank.
 * Otherwise, or for an index out of range, they return 0, NULL or NaN. What they lend lasts until
 * the next solve. */
/* Returns the number of sides or of regions that are reported. */
HLG_API int64_t hlg_heat_count(const hlg_heat *heat, hlg_heat_table table);
HLG_API const char *hlg_heat_name(const hlg_heat *heat, hlg_heat_table table, int64_t index);
HLG_API double hlg_heat_get(const hlg_heat *heat, hlg_heat_table table, int64_t index,
                            hlg_heat_figure figure);
HLG_API double hlg_heat_balance(const hlg_heat *heat, hlg_balance_term term);
/* With the option "history", these lend that file's [*rows x *columns] values, row by row, and the
 * name of a column. */
HLG_API const double *hlg_heat_history(const hlg_heat *heat, int64_t *rows, int64_t *columns);
HLG_API const char *hlg_heat_history_name(const hlg_heat *heat, int64_t column);

#ifdef __cplusplus
}
#endif

#endif
