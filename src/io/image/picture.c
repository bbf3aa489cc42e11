#include "io/image/picture.h"

#include <math.h>
#include <png.h>
#include <stdio.h>

#include "comm/collective.h"
#include "io/file/output.h"

/* Sizes in pixels. */
enum {
    MARGIN = 20,
    BAR_WIDTH = 24,
    SHORTEST_BAR = 240,
    TICKS = 5,
    TICK_LENGTH = 6,
    DOT = 3, /* The side of one dot of a glyph, which is 3 by 5 dots. */
    LABEL_CHARACTERS = 11,
};

typedef struct colour {
    unsigned char red, green, blue;
} colour;

typedef struct canvas {
    int width, height;
    colour *pixels;
} canvas;

/* The colour map, for a fraction from 0 to 1. It runs from dark violet through red to pale yellow,
 * and grows lighter throughout, so that it can also be read in grey. */
static colour colour_of(double fraction)
{
    static const double STOPS[][3] = {
        {15, 10, 60}, {95, 25, 120}, {190, 55, 85}, {245, 135, 25}, {252, 245, 160}};
    const size_t spans = COUNT_OF(STOPS) - 1;
    double at = fmin(fmax(fraction, 0), 1) * (double)spans;
    size_t stop = LESSER((size_t)at, COUNT_OF(STOPS) - 2);
    unsigned char mixed[3];
    for (int channel = 0; channel < 3; channel++)
        mixed[channel] = (unsigned char)lround(
            STOPS[stop][channel] +
            (at - (double)stop) * (STOPS[stop + 1][channel] - STOPS[stop][channel]));
    return (colour){mixed[0], mixed[1], mixed[2]};
}

static colour marked(colour under, int mark)
{
    static const colour INKS[] = {
        {90, 150, 220}, {70, 74, 80}, {255, 255, 255}, {0, 220, 230}, {40, 230, 60}};
    if (mark > DARKEST_SHADE)
        return INKS[mark - MARK_WATER];
    double light = 1 - 0.5 * mark / DARKEST_SHADE;
    return (colour){(unsigned char)(under.red * light), (unsigned char)(under.green * light),
                    (unsigned char)(under.blue * light)};
}

static colour colour_at(raster image, int pixel, double low, double high)
{
    const colour nothing = image.marks ? (colour){180, 184, 190} : (colour){255, 255, 255};
    double value = image.values[pixel];
    colour under =
        value == -INFINITY ? nothing : colour_of(high > low ? (value - low) / (high - low) : 0.5);
    return marked(under, image.marks ? image.marks[pixel] : 0);
}

static void paint(canvas picture, int left, int top, int width, int height, colour ink)
{
    for (int y = top; y < top + height; y++)
        for (int x = left; x < LESSER(left + width, picture.width); x++)
            picture.pixels[y * picture.width + x] = ink;
}

static void paint_text(canvas picture, int left, int top, const char *text)
{
    static const char CHARACTERS[] = "0123456789.-+e";
    /* An octal digit for each row of dots, from the top. */
    static const unsigned GLYPHS[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757,
                                      071111, 075757, 075717, 000002, 000700, 002720, 075747};
    for (; *text; text++, left += 4 * DOT) {
        const char *known = strchr(CHARACTERS, *text == ',' ? '.' : *text);
        for (int dot = 0; known && dot < 15; dot++)
            if (GLYPHS[known - CHARACTERS] >> (14 - dot) & 1)
                paint(picture, left + dot % 3 * DOT, top + dot / 3 * DOT, DOT, DOT,
                      (colour){0, 0, 0});
    }
}

static void paint_scale(canvas picture, int left, double low, double high)
{
    int length = picture.height - 2 * MARGIN;
    for (int y = 0; y < length; y++)
        paint(picture, left, MARGIN + y, BAR_WIDTH, 1, colour_of(1 - y / (length - 1.0)));
    /* Enough digits to tell the ticks apart. */
    double excess = high > low ? log10(fmax(fabs(low), fabs(high)) / (high - low)) : 0;
    int digits = 4 + (int)fmin(fmax(excess, 0), 5);
    for (int tick = 0; tick < TICKS; tick++) {
        char label[32];
        int y = MARGIN + (length - 1) * tick / (TICKS - 1);
        snprintf(label, sizeof label, "%.*g", digits, high + (low - high) * tick / (TICKS - 1));
        paint(picture, left + BAR_WIDTH, y, TICK_LENGTH, 1, (colour){0, 0, 0});
        paint_text(picture, left + BAR_WIDTH + 2 * TICK_LENGTH, y - 5 * DOT / 2, label);
    }
}

static void paint_panel(canvas picture, const panel *shown)
{
    raster image = shown->image;
    paint(picture, 0, 0, picture.width, picture.height, (colour){255, 255, 255});
    for (int i = 0; i < image.width * image.height; i++)
        paint(picture, MARGIN + i % image.width,
              (picture.height - image.height) / 2 + i / image.width, 1, 1,
              colour_at(image, i, shown->low, shown->high));
    if (!isnan(shown->low))
        paint_scale(picture, 2 * MARGIN + image.width, shown->low, shown->high);
}

static void paint_and_save(hlg_context *context, const staged_file *staged, const panel *panels,
                           int count)
{
    pool scratch = pool_open(context);
    int width =
        2 * MARGIN + panels->image.width + BAR_WIDTH + 2 * TICK_LENGTH + LABEL_CHARACTERS * 4 * DOT;
    int height = 2 * MARGIN + GREATER(panels->image.height, SHORTEST_BAR);
    int64_t panel_pixels = (int64_t)width * height;
    colour *pixels = TAKE(&scratch, colour, count * panel_pixels);
    for (int i = 0; pixels && i < count; i++)
        paint_panel((canvas){width, height, pixels + i * panel_pixels}, &panels[i]);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)width,
                     .height = (png_uint_32)(count * height),
                     .format = PNG_FORMAT_RGB};
    if (pixels && !png_image_write_to_file(&png, staged->temporary, 0, pixels, 0, NULL))
        fail(context, HLG_FAILED, "%s: cannot write: %s", staged->path, png.message);
    pool_close(&scratch);
}

hlg_status write_panels(hlg_context *context, const char *path, const panel *panels, int count)
{
    staged_file staged;
    TRY(stage_file(context, path, &staged));
    for (int i = 0; i < count; i++) {
        raster image = panels[i].image;
        int pixels = image.width * image.height;
        reduce_to_first_rank(context, image.values, pixels, AS_DOUBLE, REDUCE_MAX);
        if (image.marks)
            reduce_to_first_rank(context, image.marks, pixels, AS_BYTE, REDUCE_MAX);
    }
    if (context->rank == 0)
        paint_and_save(context, &staged, panels, count);
    return commit_file(context, &staged);
}
