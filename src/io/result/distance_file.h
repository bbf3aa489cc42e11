/* Files of distances between pairs of vertices, which grow while the searches run. */
#ifndef HLG_IO_RESULT_DISTANCE_FILE_H
#define HLG_IO_RESULT_DISTANCE_FILE_H

#include "graph/graph.h"
#include "io/hdf5/file.h"

/* Pairs of vertices, a row for each source. A row of a table has every target, and a row of a list
 * has only the target with its own number. Pairs are numbered row by row. */
typedef struct vertex_pairs {
    const int64_t *sources, *targets;
    int64_t rows, target_count;
    bool is_table;
} vertex_pairs;

static inline int64_t pairs_in_row(const vertex_pairs *pairs)
{
    return pairs->is_table ? pairs->target_count : 1;
}

static inline const int64_t *targets_of_row(const vertex_pairs *pairs, int64_t row)
{
    return pairs->is_table ? pairs->targets : pairs->targets + row;
}

/* The answers for consecutive rows, pair by pair. */
typedef struct answered_rows {
    int64_t first, rows;
    const double *distances;
    /* Both NULL without paths. The nth path is the ids from path_starts[n] to before the next. */
    const int64_t *path_starts, *path_ids;
} answered_rows;

typedef struct distance_file {
    hlg_context *context;
    const name_dictionary *names; /* NULL if vertices are written as ids. */
    const vertex_pairs *pairs;
    bool is_hdf5, has_paths;
    text_output text;
    hdf5_file hdf5;
    hdf5_array distances, path_ends, path_ids;
} distance_file;

/* All collective. A file that was opened must always be finished; after a failure, finishing
 * discards the file. */
hlg_status distance_file_open(const hlg_graph *graph, const char *path, const vertex_pairs *pairs,
                              bool has_paths, distance_file *file);
/* Appends each rank's rows, which must follow those of the rank before. */
hlg_status distance_file_append(distance_file *file, const answered_rows *own);
hlg_status distance_file_finish(distance_file *file);

#endif
