/* Writing an image of values as a PNG, with a colour scale beside it. */
#ifndef HLG_IO_IMAGE_PICTURE_H
#define HLG_IO_IMAGE_PICTURE_H

#include "core/context.h"

/* Marks up to DARKEST_SHADE darken a pixel, and the others cover it. */
enum { DARKEST_SHADE = 100, MARK_WATER, MARK_WALL, MARK_PATH, MARK_START, MARK_GOAL };

typedef struct raster {
    int width, height;
    double *values; /* [height x width] from the top left; minus infinity where there is nothing. */
    unsigned char *marks; /* [height x width], or NULL. */
} raster;

/* An image with its scale, which runs from `low` to `high` and is left out if `low` is NaN. */
typedef struct panel {
    raster image;
    double low, high;
} panel;

/* Collective. Writes panels[count], whose images are of one size, each below the one before. Each
 * pixel takes the largest of the ranks' values and marks. */
hlg_status write_panels(hlg_context *context, const char *path, const panel *panels, int count);

#endif
