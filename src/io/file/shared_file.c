#include "io/file/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

void fail_to_write(hlg_context *context, const char *path)
{
    fail(context, HLG_FAILED, "%s: cannot write: %s", path, strerror(errno));
}

bool needs_range_locks(const hlg_context *context, const char *path)
{
    struct statfs about;
    return context->node_ranks < context->ranks && statfs(path, &about) == 0 &&
           about.f_type == NFS_SUPER_MAGIC;
}

static void set_lock(const shared_file *file, short kind, int64_t offset, int64_t count)
{
    struct flock range = {.l_type = kind, .l_whence = SEEK_SET, .l_start = offset, .l_len = count};
    if (file->locks && count > 0 &&
        TEMP_FAILURE_RETRY(fcntl(file->descriptor, F_SETLKW, &range)) != 0)
        fail(file->context, HLG_FAILED,
             "%s: cannot lock: %s; on NFS, several nodes need a mount with locks", file->path,
             strerror(errno));
}

void write_range(const shared_file *file, int64_t offset, const void *bytes, int64_t count)
{
    if (failed(file->context))
        return;
    set_lock(file, F_WRLCK, offset, count);
    for (int64_t done = 0; done < count && !failed(file->context);) {
        ssize_t written = TEMP_FAILURE_RETRY(pwrite(file->descriptor, (const char *)bytes + done,
                                                    (size_t)(count - done), offset + done));
        if (written < 0)
            fail_to_write(file->context, file->path);
        done += written;
    }
    set_lock(file, F_UNLCK, offset, count);
}

void read_shared_range(const shared_file *file, int64_t offset, void *bytes, int64_t count)
{
    if (failed(file->context))
        return;
    set_lock(file, F_RDLCK, offset, count);
    for (int64_t done = 0; done < count && !failed(file->context);) {
        ssize_t got = TEMP_FAILURE_RETRY(
            pread(file->descriptor, (char *)bytes + done, (size_t)(count - done), offset + done));
        if (got < 0)
            fail(file->context, HLG_FAILED, "%s: cannot read: %s", file->path, strerror(errno));
        else if (got == 0)
            fail(file->context, HLG_BAD_INPUT, "%s: the file is cut short", file->path);
        done += got;
    }
    set_lock(file, F_UNLCK, offset, count);
}
