/* Reading and writing byte ranges of a file that other ranks write at the same time. */
#ifndef HLG_IO_FILE_SHARED_FILE_H
#define HLG_IO_FILE_SHARED_FILE_H

#include "core/context.h"

typedef struct shared_file {
    hlg_context *context;
    const char *path; /* For messages. */
    int descriptor;   /* Negative if it is not open. */
    bool locks;       /* From needs_range_locks(). */
} shared_file;

/* Returns whether the file is on NFS and the ranks are on several nodes. Without a lock an NFS
 * client may write back whole pages, and so undo another node's bytes, or it may read stale
 * bytes. */
bool needs_range_locks(const hlg_context *context, const char *path);

/* Fails with errno's cause. */
void fail_to_write(hlg_context *context, const char *path);

/* Both do nothing after a failure. */
void write_range(const shared_file *file, int64_t offset, const void *bytes, int64_t count);
void read_shared_range(const shared_file *file, int64_t offset, void *bytes, int64_t count);

#endif
