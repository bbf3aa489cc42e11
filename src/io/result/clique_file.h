/* Files of cliques that grow while the search runs: text with a clique a line, or HDF5. */
#ifndef HLG_IO_RESULT_CLIQUE_FILE_H
#define HLG_IO_RESULT_CLIQUE_FILE_H

#include "graph/graph.h"
#include "io/hdf5/file.h"

typedef struct clique_list {
    int64_t *words; /* [count] each clique's size, and then its ids. */
    int64_t count;
} clique_list;

void sort_each_clique(const clique_list *cliques);

typedef struct clique_file {
    const name_dictionary *names; /* NULL if vertices are written as ids. */
    bool is_hdf5;
    text_output text;
    hdf5_file hdf5;
    hdf5_array vertices, numbers;
    int64_t cliques; /* How many all ranks together have written to the HDF5 file. */
} clique_file;

/* All collective. A file that was opened must always be finished; after a failure, finishing
 * discards the file. */
hlg_status clique_file_open(const hlg_graph *graph, const char *path, clique_file *file);
/* Appends each rank's own cliques, whose ids must be sorted, to all of files[count]. */
hlg_status clique_files_append(clique_file *files, int64_t count, const clique_list *cliques);
hlg_status clique_file_finish(clique_file *file, bool partial);

#endif
