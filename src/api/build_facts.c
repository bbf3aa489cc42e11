/* What the library was built from. Only this file includes the header that src/package/commit.cmake
 * writes, so a new commit recompiles nothing else. */
#include <halograph_commit.h>

#include "halograph.h"

const char *hlg_commit(void)
{
    return HALOGRAPH_COMMIT;
}

const char *hlg_features(void)
{
    return HALOGRAPH_FEATURES;
}
