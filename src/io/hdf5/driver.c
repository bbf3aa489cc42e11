/* An HDF5 virtual file driver for writing one file from all ranks. Each rank's HDF5 works out the
 * same layout by itself; rank 0 writes the metadata, and each rank its own values.
 *
 * HDF5's MPI-IO driver does the same, but does not survive a failed write: when the disk fills, a
 * rank skips a barrier and hangs the others, or the library crashes at exit. So this driver records
 * a failed write in the context and reports success to HDF5, and no rank waits for another. */
#include "io/hdf5/driver.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct driver_file {
    H5FD_t base; /* HDF5's part comes first. */
    stripe_writer writer;
    haddr_t allocated;
} driver_file;

static H5FD_t *open_file(const char *name, unsigned flags, hid_t access, haddr_t largest)
{
    const shared_file *to = H5Pget_driver_info(access);
    (void)largest;
    if (!(flags & H5F_ACC_CREAT)) /* HDF5 is only asking whether it has the file open already. */
        return NULL;
    driver_file *file = calloc(1, sizeof *file);
    if (!file) {
        fail_for_host_memory(to->context);
        return NULL;
    }
    stripe_writer_open(&file->writer, *to, name);
    return &file->base;
}

static herr_t close_file(H5FD_t *base)
{
    driver_file *file = (driver_file *)base;
    const shared_file *to = &file->writer.to;
    /* The last dataset may end in space that no rank has written. */
    if (to->context->rank == 0 && !failed(to->context) &&
        ftruncate(to->descriptor, (off_t)file->allocated) != 0)
        fail_to_write(to->context, to->path);
    stripe_writer_close(&file->writer);
    free(file);
    return 0;
}

/* The features that buffer writes are left out, since they read back what lies between two
 * writes. */
static herr_t list_features(const H5FD_t *base, unsigned long *features)
{
    (void)base;
    *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_AGGREGATE_SMALLDATA;
    return 0;
}

static haddr_t get_allocated(const H5FD_t *base, H5FD_mem_t kind)
{
    (void)kind;
    return ((const driver_file *)base)->allocated;
}

static herr_t set_allocated(H5FD_t *base, H5FD_mem_t kind, haddr_t end)
{
    (void)kind;
    ((driver_file *)base)->allocated = end;
    return 0;
}

static herr_t refuse_read(H5FD_t *base, H5FD_mem_t kind, hid_t properties, haddr_t at, size_t count,
                          void *bytes)
{
    (void)base, (void)kind, (void)properties, (void)at, (void)count, (void)bytes;
    return -1;
}

static herr_t write_bytes(H5FD_t *base, H5FD_mem_t kind, hid_t properties, haddr_t at, size_t count,
                          const void *bytes)
{
    stripe_writer *writer = &((driver_file *)base)->writer;
    (void)properties;
    if (kind == H5FD_MEM_DRAW || writer->to.context->rank == 0)
        stripe_write(writer, (int64_t)at, bytes, (int64_t)count);
    return 0;
}

static herr_t get_writer(H5FD_t *base, hid_t access, void **writer)
{
    (void)access;
    *writer = &((driver_file *)base)->writer;
    return 0;
}

static const H5FD_class_t DRIVER = {
#if H5_VERSION_GE(1, 13, 2)
    .version = H5FD_CLASS_VERSION,
    .value = H5_VFD_RESERVED, /* The first that needs no registration with the HDF Group. */
#endif
    .name = "halograph",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_WEAK,
    .fapl_size = sizeof(shared_file),
    .open = open_file,
    .close = close_file,
    .query = list_features,
    .get_eoa = get_allocated,
    .set_eoa = set_allocated,
    .get_eof = get_allocated,
    .get_handle = get_writer,
    .read = refuse_read,
    .write = write_bytes,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

/* Keeps all metadata cached until the file is closed, and caches no chunks, because the driver
 * cannot read anything back. */
static bool set_caches(hid_t access)
{
    H5AC_cache_config_t cache = {.version = H5AC__CURR_CACHE_CONFIG_VERSION};
    if (H5Pget_mdc_config(access, &cache) < 0)
        return false;
    cache.evictions_enabled = false;
    cache.incr_mode = H5C_incr__off;
    cache.flash_incr_mode = H5C_flash_incr__off;
    cache.decr_mode = H5C_decr__off;
    return H5Pset_mdc_config(access, &cache) >= 0 && H5Pset_cache(access, 0, 0, 0, 0) >= 0;
}

hid_t create_shared_hdf5(hlg_context *context, const staged_file *staged)
{
    hid_t driver = H5FDregister(&DRIVER);
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    hid_t file = H5I_INVALID_HID;
    if (H5Pset_driver(access, driver, &(shared_file){context, staged->path, -1, staged->locks}) >=
            0 &&
        set_caches(access))
        file = H5Fcreate(staged->temporary, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    H5Pclose(access);
    H5FDunregister(driver); /* An open file holds its own reference to the driver. */
    return file;
}

stripe_writer *writer_of_shared_hdf5(hid_t file)
{
    void *writer = NULL;
    H5Fget_vfd_handle(file, H5P_DEFAULT, &writer);
    return writer;
}
