/* Formulas in x, y, z and t, evaluated on the host for a batch of places at a time. */
#ifndef HLG_FORMULA_FORMULA_H
#define HLG_FORMULA_FORMULA_H

#include "core/context.h"
#include "core/slice.h"

enum { FORMULA_BATCH = 64, LONGEST_FORMULA = 19999 };

typedef struct place_batch {
    int count;
    double axes[3][FORMULA_BATCH];
} place_batch;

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
/* Returns NULL after a failure. The formula keeps the pointer `owner`, so the pool must not move
 * while the formula is in use. */
formula *formula_parse(pool *owner, const char *option, slice text, bool positive);
/* Compiles the product of two formulas. Returns NULL after a failure. */
formula *formula_product(pool *owner, const formula *a, const formula *b);

/* evaluate.c. Each sets values[places->count]. A value that is not allowed fails the context. */
void formula_at(const formula *given, const place_batch *places, double time, double *values);
/* The mean over the span, however briefly anything happens within it. */
void formula_mean(const formula *given, const place_batch *places, time_span span, double *values);
/* The value at the span's end; but the mean at places where the formula is abrupt in the span. */
void formula_for_step(const formula *given, const place_batch *places, time_span span,
                      double *values);
/* Whether the formula jumps, has a kink or varies far faster than the span, at moments that do not
 * depend on the place. */
bool formula_is_abrupt(const formula *given, time_span span);

#endif
