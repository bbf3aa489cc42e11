/* Formulas in x, y, z, the time t and the temperature T, evaluated on the device for many places at
 * a time. */
#ifndef HLG_FORMULA_FORMULA_H
#define HLG_FORMULA_FORMULA_H

#include "core/context.h"
#include "core/slice.h"
#include "formula/table_math.h"

enum { LONGEST_FORMULA = 19999 };
/* A place has three coordinates and a temperature. */
enum { TEMPERATURE_AXIS = 3, PLACE_AXES };

typedef struct place_box {
    double low[PLACE_AXES], high[PLACE_AXES];
} place_box;

typedef struct place_array {
    int64_t count;
    /* Device: [count] each. The temperatures may be NULL if the formula does not use them. */
    double *axes[PLACE_AXES];
    place_box box; /* Holds them all. */
} place_array;

/* A time step; or an instant, if both ends are the same. */
typedef struct time_span {
    double begin, end;
} time_span;

/* The values that a formula may take. None is infinite. */
typedef enum allowed_values { ANY_VALUE, POSITIVE_VALUE, FRACTION, KELVINS } allowed_values;

typedef struct formula {
    hlg_context *context;
    const char *option; /* The option's name and the formula's text are for messages. */
    const char *text;
    const list *tables; /* See formula_add_table(). */
    allowed_values allowed;
    bool uses_place, uses_time;
    bool uses_temperature; /* It then uses the place too. */
    struct formula_code *code;
} formula;

/* parse.c */
/* The first "=" that is not part of a comparison, or NULL. */
const char *find_lone_equals(slice text);
/* Adds a function to a list of tables, where it hides any earlier one of that name. The rows must
 * last as long as `owner`. */
void formula_add_table(pool *owner, slice name, const table_row *rows, int64_t count, list *tables);
/* Returns NULL after a failure. The formula may call the tables. */
formula *formula_parse(pool *owner, const char *option, slice text, allowed_values allowed,
                       const list *tables);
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
