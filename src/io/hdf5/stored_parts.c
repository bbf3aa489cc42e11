#include "io/hdf5/stored_parts.h"

part_list read_stored_parts(const hdf5_file *file, int64_t vertices, pool *owner)
{
    if (!hdf5_has(file, "/partition"))
        return (part_list){0};
    hdf5_array array = hdf5_open_array(file, "/partition/starts", false);
    if (array.length < 2 || array.length > MOST_PARTS + 1)
        hdf5_fail(file, "/partition/starts must have 2 to %d entries", MOST_PARTS + 1);
    part_list parts = take_parts(owner, failed(file->context) ? 0 : (int)array.length - 1);
    hdf5_read(&array, H5T_NATIVE_INT64, 0, array.length, parts.starts);
    hdf5_check_offsets(&array, &(hdf5_array){.name = "the vertices", .length = vertices}, 0,
                       parts.count, parts.starts);
    hdf5_close_array(&array);
    return parts;
}

void write_stored_parts(const hdf5_file *file, part_list parts)
{
    if (parts.count == 0)
        return;
    hdf5_create_group(file, "/partition");
    hdf5_write_slabs(file, "/partition/starts", H5T_NATIVE_INT64, parts.starts,
                     file->context->rank == 0 ? parts.count + 1 : 0);
}
