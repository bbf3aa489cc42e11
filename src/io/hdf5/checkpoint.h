/* Checkpoints: /checkpoint of an HDF5 file, replaced atomically, and a journal beside it for
 * results that only grow. Nothing in either depends on the ranks, the partition or the back end. */
#ifndef HLG_IO_HDF5_CHECKPOINT_H
#define HLG_IO_HDF5_CHECKPOINT_H

#include "io/file/word_file.h"
#include "io/hdf5/file.h"

typedef enum checkpoint_solver { CHECKPOINT_CLIQUE = 1, CHECKPOINT_HEAT = 2 } checkpoint_solver;

typedef struct checkpoint_choices {
    char *path;   /* NULL for none. */
    double every; /* Seconds. */
} checkpoint_choices;

extern const hlg_option_group CHECKPOINT_OPTIONS;

checkpoint_choices checkpoint_read_choices(pool *owner, const hlg_options *options);

typedef struct checkpoint {
    checkpoint_choices choices;
    checkpoint_solver solver;
    uint64_t input, options, settings; /* Fingerprints, the same on every rank. */
    bool has_journal;

    /* Set by checkpoint_open(). */
    hlg_context *context;
    double due;
    hdf5_file file;
    bool resuming; /* Then the file is open, to be read until checkpoint_resumed(). */
    bool resumed;
    word_file journal;
    char journal_path[PATH_MAX];
    int lock; /* Rank 0 holds this file locked for the whole run; else negative. */
    char lock_path[PATH_MAX + 8];
} checkpoint;

/* Collective. Locks out other runs. Checks an existing file whole, and changes nothing if it is
 * refused. Close the checkpoint whatever the outcome. */
hlg_status checkpoint_open(hlg_context *context, checkpoint *point);
void checkpoint_close(checkpoint *point);

/* Local. A dataset's length; and a range of its words, or NULL after a failure. */
int64_t checkpoint_length(const checkpoint *point, const char *name);
int64_t *checkpoint_read(const checkpoint *point, const char *name, hid_t type, int64_t first,
                         int64_t count, pool *owner);
/* Collective. */
hlg_status checkpoint_resumed(checkpoint *point);

/* Collective. Before results are made of it: fails unless the journal holds what was put into it.
 */
hlg_status checkpoint_check_journal(const checkpoint *point);

/* Local. */
bool checkpoint_is_due(const checkpoint *point);

/* One rank's part of a dataset of H5T_NATIVE_INT64 or H5T_NATIVE_DOUBLE. */
typedef struct saved_slab {
    const char *name;
    hid_t type;
    const void *words;
    int64_t count;
} saved_slab;

/* Collective. */
hlg_status checkpoint_save(checkpoint *point, const saved_slab *slabs, size_t count);

#endif
