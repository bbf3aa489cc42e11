/* Formulas in x, y, z and t, evaluated on the device for many places at a time. */
#ifndef HLG_FORMULA_FORMULA_H
#define HLG_FORMULA_FORMULA_H

#include "core/context.h"
#include "core/slice.h"

enum { LONGEST_FORMULA = 19999 };

typedef struct place_box {
    double low[3], high[3];
} place_box;

typedef struct place_array {
    int64_t count;
    double *axes[3]; /* Device: [count] each. */
    place_box box;   /* Holds them all. */
} place_array;

/* A time step; or an instant, if both ends are the same. */
typedef struct time_span {
    double begin, end;
} time_span;

typedef struct formula {
    hlg_context *context;
    const char *option; /* The option's name and the formula's text are for messages. */
    const char *text;
    bool positive; /* A value of 0 or less is an error. */
    bool uses_place, uses_time;
    struct formula_code *code;
} formula;

/* parse.c */
/* The first "=" that is not part of a comparison, or NULL. */
const char *find_lone_equals(slice text);
/* Returns NULL after a failure. */
formula *formula_parse(pool *owner, const char *option, slice text, bool positive);
/* Compiles the product of two formulas. Returns NULL after a failure. */
formula *formula_product(pool *owner, const formula *a, const formula *b);

typedef enum sampling {
    SAMPLE_MEAN, /* The mean over the span, however briefly anything happens within it. */
    /* The value at the span's end; but the mean at places where the formula is abrupt in it. */
    SAMPLE_FOR_STEP,
} sampling;

/* sample.c. Sets the device's values[places->count]. A value that is not allowed fails the
 * context. */
void formula_sample(const formula *given, const place_array *places, time_span span, sampling how,
                    double *values);

/* evaluate.c */
/* Whether the formula jumps, has a kink or varies far faster than the span, at moments that do not
 * depend on the place. */
bool formula_is_abrupt(const formula *given, time_span span);

#endif
