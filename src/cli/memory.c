/* The program's own memory: settings, lists of ids and the report. A rank that went on without some
 * of these would no longer make the same calls as the other ranks, so running out ends the job. */
#include "cli/cli.h"

#include <stdlib.h>

#include "cli/ranks.h"

void require_memory(bool granted)
{
    if (granted)
        return;
    fputs("halograph: ran out of host memory\n", stderr);
    ranks_abort(HLG_NO_MEMORY);
}

void *resize_array(void *array, size_t count, size_t item_bytes)
{
    array = reallocarray(array, count > 0 ? count : 1, item_bytes);
    require_memory(array != NULL);
    return array;
}

static void *take_for_json(size_t bytes)
{
    return resize_array(NULL, bytes, 1);
}

void guard_json_memory(void)
{
    json_set_alloc_funcs(take_for_json, free);
}
