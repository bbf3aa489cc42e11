/* Interval arithmetic (Moore, 1966), to decide whether a formula is smooth over a span of time.
 * Sampling cannot decide that: a pulse may fall between any two samples.
 *
 * Each value gets bounds, and a drift: the most that it changes over the span at any one place. A
 * value is smooth if no comparison in it can change, and if the argument of each function drifts
 * little compared with the distance to the function's nearest singularity, or with its period.
 * Three-point Gauss quadrature then integrates it to about 1e-5. Bounds are not rounded outwards,
 * since an error in the last digit only moves the time of a switch by as much. */
#ifndef HLG_FORMULA_ENCLOSE_MATH_H
#define HLG_FORMULA_ENCLOSE_MATH_H

#include "formula/code.h"
#include "formula/formula.h"

/* What is known of a value over a box of places and a span of time. */
typedef struct enclosure {
    double low, high;
    double drift; /* The most that it changes over the span, at any one place. */
    /* 0 if the value is smooth in time. ON_TIME is set if it may be rough at times that are the
     * same for all places, and ON_PLACE if those times depend on the place. */
    int rough;
} enclosure;

/* Below this argument, exp() is lost in rounding beside a term of ordinary size. */
#define NEGLIGIBLE_EXPONENT (-40.0)
/* Up to this degree, Gauss's rule is exact. */
#define EXACT_DEGREE 5.0

HOST_DEVICE enclosure enclosure_of(double low, double high, double drift)
{
    enclosure made = {low, high, drift, 0};
    return made;
}

HOST_DEVICE enclosure hull_of(double a, double b, double c, double d)
{
    return enclosure_of(fmin(fmin(a, b), fmin(c, d)), fmax(fmax(a, b), fmax(c, d)), INFINITY);
}

HOST_DEVICE enclosure at_corners(opcode operation, enclosure a, enclosure b)
{
    return hull_of(apply(operation, a.low, b.low, 0), apply(operation, a.low, b.high, 0),
                   apply(operation, a.high, b.low, 0), apply(operation, a.high, b.high, 0));
}

#define ANYTHING enclosure_of(-INFINITY, INFINITY, INFINITY)

HOST_DEVICE double magnitude_of(enclosure a)
{
    return fmax(-a.low, a.high);
}

HOST_DEVICE double distance_to(enclosure a, double point)
{
    return fmax(fmax(a.low - point, point - a.high), 0.0);
}

/* factor times drift, except that 0 times infinity is 0. */
HOST_DEVICE double scale_drift(double factor, double drift)
{
    return drift > 0 && factor > 0 ? factor * drift : 0;
}

/* Whether the interval holds `point` plus a multiple of `period`. */
HOST_DEVICE bool holds_periodic(enclosure a, double point, double period)
{
    return !(point + period * ceil((a.low - point) / period) > a.high);
}

/* Encloses a function of one argument. Sets *smooth_drift to the largest drift of the argument that
 * still counts as smooth. */
HOST_DEVICE enclosure enclose_function(opcode operation, enclosure a, double *smooth_drift)
{
    enclosure result = at_corners(operation, a, a);
    double from_zero = distance_to(a, 0);
    *smooth_drift = 1;
    if (operation == OP_SIN || operation == OP_COS) {
        double crest = operation == OP_SIN ? M_PI / 2 : 0;
        result.high = holds_periodic(a, crest, 2 * M_PI) ? 1 : result.high;
        result.low = holds_periodic(a, crest + M_PI, 2 * M_PI) ? -1 : result.low;
    } else if (operation == OP_TAN) {
        *smooth_drift = holds_periodic(a, M_PI / 2, M_PI) ? 0 : atan(1 / magnitude_of(result)) / 2;
        result = *smooth_drift > 0 ? result : ANYTHING;
    } else if (operation == OP_COSH) {
        result.low = cosh(from_zero);
    } else if (operation == OP_EXP) {
        *smooth_drift = a.high < NEGLIGIBLE_EXPONENT ? INFINITY : 0.5 - fmin(a.high, 0.0) / 4;
    } else if (operation == OP_FLOOR) {
        *smooth_drift = result.low == result.high ? INFINITY : 0;
    } else if (operation == OP_ATAN || operation == OP_ASINH || operation == OP_TANH) {
        *smooth_drift = hypot(from_zero, 1.0) / 2;
    } else if (operation != OP_SINH) { /* The others are singular at 0, or at 1 and -1. */
        bool ends_at_zero = operation >= OP_LOG;
        *smooth_drift =
            (ends_at_zero ? from_zero : fmin(distance_to(a, 1), distance_to(a, -1))) / 2;
        result = *smooth_drift > 0 ? result : ANYTHING;
    }
    return result;
}

HOST_DEVICE enclosure enclose_power(enclosure base, enclosure exponent, bool *smooth)
{
    enclosure result = at_corners(OP_POWER, base, exponent);
    double degree = exponent.low;
    bool whole = degree == exponent.high && degree == floor(degree);
    if (whole && degree > 0) {
        result.low = fmod(degree, 2.0) == 0 ? pow(distance_to(base, 0), degree) : result.low;
        result.drift = scale_drift(degree * pow(magnitude_of(base), degree - 1), base.drift);
        *smooth = degree <= EXACT_DEGREE || degree * base.drift <= magnitude_of(base);
        return result;
    }
    double logarithm = fmax(fabs(log(fabs(base.low))), fabs(log(fabs(base.high))));
    *smooth = scale_drift(fmax(magnitude_of(exponent), 2.0), base.drift) <= distance_to(base, 0) &&
              scale_drift(logarithm, exponent.drift) <= 1;
    return base.low >= 0 || (whole && base.high < 0) ? result : ANYTHING;
}

HOST_DEVICE enclosure enclose_comparison(opcode operation, enclosure a, enclosure b, bool *smooth)
{
    bool always = operation == OP_EQUAL ? a.low == b.high && a.high == b.low
                                        : apply(operation, a.high, b.low, 0) != 0;
    bool never = operation == OP_EQUAL ? a.low > b.high || b.low > a.high
                                       : apply(operation, a.low, b.high, 0) == 0;
    *smooth = always || never;
    return enclosure_of(always, !never, INFINITY);
}

HOST_DEVICE enclosure enclose_arithmetic(opcode operation, enclosure a, enclosure b, bool *smooth)
{
    enclosure result = at_corners(operation, a, b);
    double divisor = distance_to(b, 0);
    if (operation == OP_MULTIPLY) {
        result.drift =
            scale_drift(magnitude_of(a), b.drift) + scale_drift(magnitude_of(b), a.drift);
    } else if (operation == OP_DIVIDE) {
        result = divisor > 0 ? result : ANYTHING;
        result.drift =
            scale_drift(1 / divisor, a.drift + scale_drift(magnitude_of(result), b.drift));
        *smooth = b.drift <= divisor / 2;
    } else if (operation == OP_ATAN2) {
        bool crosses_cut = b.low <= 0 && a.low <= 0 && a.high >= 0;
        result = crosses_cut ? hull_of(-M_PI, M_PI, 0, 0) : result;
        *smooth = !crosses_cut && a.drift + b.drift <= hypot(distance_to(a, 0), divisor) / 2;
    } else {
        result.drift = a.drift + b.drift;
        *smooth = operation == OP_ADD || operation == OP_SUBTRACT;
    }
    return result;
}

/* A table is smooth where it stays near its chord: within `tolerance` times the range of its
 * values. So the many slight kinks of measured data need not count as sudden changes. */
HOST_DEVICE enclosure enclose_table(const lookup_table *table, enclosure a, double tolerance,
                                    bool *smooth)
{
    if (a.drift == 0 && a.low < a.high)
        return enclosure_of(table->least, table->most, 0);
    int64_t begin = rows_up_to(table, a.low);
    int64_t end = rows_up_to(table, a.high);
    while (end > begin && table->rows[end - 1].argument == a.high)
        end--;
    table_row first = {a.low, value_after(table, begin, a.low)};
    table_row last = {a.high, value_after(table, end, a.high)};
    enclosure result = hull_of(first.value, last.value, first.value, last.value);
    for (const table_row *row = table->rows + begin; row < table->rows + end; row++) {
        result.low = fmin(result.low, row->value);
        result.high = fmax(result.high, row->value);
        *smooth &= fabs(row->value - interpolate(first, last, row->argument)) <=
                   tolerance * (table->most - table->least);
    }
    return result;
}

/* The operand that the instruction certainly passes on, or NULL. */
HOST_DEVICE const enclosure *certain_choice(opcode operation, const enclosure *a,
                                            const enclosure *b, const enclosure *c)
{
    if (operation == OP_SELECT)
        return distance_to(*a, 0) > 0 ? b : magnitude_of(*a) == 0 ? c : NULL;
    if (operation != OP_MIN && operation != OP_MAX)
        return NULL;
    return a->high <= b->low   ? (operation == OP_MIN ? a : b)
           : b->high <= a->low ? (operation == OP_MIN ? b : a)
                               : NULL;
}

HOST_DEVICE enclosure enclose(const instruction *step, const enclosure *earlier,
                              double table_tolerance)
{
    opcode operation = step->operation;
    enclosure a = earlier[step->operands[0]];
    enclosure b = earlier[step->operands[1]];
    enclosure c = earlier[step->operands[2]];
    const enclosure *chosen = certain_choice(operation, &a, &b, &c);
    if (chosen)
        return *chosen;

    enclosure result;
    bool smooth = true;
    if (operation > OP_SELECT) {
        double smooth_drift;
        result = enclose_function(operation, a, &smooth_drift);
        if (isnan(result.low)) /* Undefined throughout; min() or max() may still ignore it. */
            return enclosure_of(-INFINITY, INFINITY, 0);
        smooth = a.drift <= smooth_drift;
    } else if (operation == OP_TABLE) {
        result = enclose_table(step->table, a, table_tolerance, &smooth);
    } else if (operation == OP_SELECT) {
        result = hull_of(b.low, b.high, c.low, c.high);
        result.drift = a.drift > 0 ? INFINITY : fmax(b.drift, c.drift);
    } else {
        result = operation >= OP_LESS    ? enclose_comparison(operation, a, b, &smooth)
                 : operation == OP_POWER ? enclose_power(a, b, &smooth)
                                         : enclose_arithmetic(operation, a, b, &smooth);
    }
    result = result.low <= result.high ? result : ANYTHING; /* The test fails if a bound is NaN. */
    bool still = result.low == result.high || a.drift + b.drift + c.drift == 0;
    result.drift = still ? 0 : fmin(result.drift, result.high - result.low);
    result.rough = still ? 0 : a.rough | b.rough | c.rough;
    if (!still && !smooth)
        result.rough |= step->depends & ON_PLACE ? ON_PLACE : ON_TIME;
    return result;
}

/* Returns enclosure.rough of the program's result, over the box and the span. */
HOST_DEVICE int roughness_of(const instruction *program, int count, enclosure *registers,
                             const place_box *box, time_span span, double table_tolerance)
{
    for (const instruction *step = program; step < program + count; step++)
        registers[step->result] =
            step->operation < OP_TIME
                ? enclosure_of(box->low[step->operation], box->high[step->operation], 0)
            : step->operation == OP_TIME ? enclosure_of(span.begin, span.end, span.end - span.begin)
            : step->operation == OP_CONSTANT ? enclosure_of(step->constant, step->constant, 0)
                                             : enclose(step, registers, table_tolerance);
    return registers[program[count - 1].result].rough;
}

#endif
