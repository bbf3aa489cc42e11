/* Means of formulas over time, by adaptive quadrature. A span is bisected until enclose_math.h
 * finds the formula smooth on each piece, and each piece gets three-point Gauss quadrature. This
 * has the bisection, which both back ends use, and a GPU's passes over places. */
#ifndef HLG_FORMULA_SAMPLE_MATH_H
#define HLG_FORMULA_SAMPLE_MATH_H

#include "core/pass.h"
#include "formula/enclose_math.h"

enum {
    /* Levels of bisection. A switch is located to within 2^-48 of the span, or to 2^-24 once there
     * are MANY_PIECES. */
    DEEPEST = 48,
    DEEPEST_OF_MANY = 24,
    MANY_PIECES = 1 << 12,
    /* A span with this many pieces is abrupt. A switch takes DEEPEST pieces, while a function that
     * is barely too fast for the span takes only a few. */
    ABRUPT_PIECES = 8,
    GAUSS_POINTS = 3,
};

HOST_DEVICE double gauss_time(time_span piece, int point)
{
    double node = point == 0 ? 0.5 : point == 1 ? 0.11270166537925831 : 0.8872983346207417;
    return piece.begin + node * (piece.end - piece.begin);
}

/* For the mean over the whole span. */
HOST_DEVICE double gauss_weight(time_span piece, int point, time_span span)
{
    return (point == 0 ? 8.0 / 18 : 5.0 / 18) * (piece.end - piece.begin) / (span.end - span.begin);
}

/* Gauss points never land on a pole at the start of the span. The shortest piece adds next to
 * nothing for the integrable 1/sqrt(t), but a tenth of the sum for 1/t, which has no integral. In
 * that case the formula is evaluated at the pole, which refuses it. */
HOST_DEVICE bool may_start_at_pole(int64_t pieces, double first_piece, double mean)
{
    return pieces >= DEEPEST && fabs(first_piece) > 1e-4 * fabs(mean);
}

HOST_DEVICE bool is_allowed_value(double value, allowed_values allowed)
{
    return allowed == ANY_VALUE        ? fabs(value) < INFINITY
           : allowed == POSITIVE_VALUE ? value > 0 && value < INFINITY
           : allowed == FRACTION       ? value >= 0 && value <= 1
                                       : value >= 0 && value < INFINITY;
}

/* How far a table may leave its chord on a smooth piece (enclose_math.h). A mean that is always
 * taken must be accurate, while the test for an abrupt step must pass over slight kinks. */
HOST_DEVICE double table_tolerance_for(int64_t least_pieces)
{
    return least_pieces == ABRUPT_PIECES ? 0.02 : 1e-9;
}

/* Gives the pieces of a span, one after another. */
typedef struct bisection {
    const instruction *program;
    int count;
    enclosure *registers;
    double table_tolerance;
    int rough_mask;  /* The kinds of roughness that count. */
    int most_levels; /* At most DEEPEST. */
    time_span piece; /* The last one given. */
    int64_t pieces;
    bool is_rough; /* Some piece was, and could not be bisected. */
    int top;       /* Of the stack of pieces to come. */
    double ends[DEEPEST + 1];
    uint8_t levels[DEEPEST + 1];
} bisection;

HOST_DEVICE void start_bisection(bisection *cuts, time_span span, int rough_mask, int most_levels)
{
    cuts->rough_mask = rough_mask;
    cuts->most_levels = most_levels;
    cuts->piece.end = span.begin;
    cuts->pieces = cuts->top = cuts->levels[0] = 0;
    cuts->is_rough = false;
    cuts->ends[0] = span.end;
}

/* Sets cuts->piece. Returns false after the last. */
HOST_DEVICE bool next_piece(bisection *cuts, const place_box *box)
{
    int most_levels = cuts->pieces < MANY_PIECES ? cuts->most_levels : (int)DEEPEST_OF_MANY;
    for (; cuts->top >= 0; cuts->top++) {
        time_span piece = {cuts->piece.end, cuts->ends[cuts->top]};
        double middle = piece.begin + (piece.end - piece.begin) / 2;
        bool rough = cuts->rough_mask && roughness_of(cuts->program, cuts->count, cuts->registers,
                                                      box, piece, cuts->table_tolerance) &
                                             cuts->rough_mask;
        if (!rough || cuts->levels[cuts->top] >= most_levels || middle <= piece.begin ||
            middle >= piece.end) {
            cuts->is_rough |= rough;
            cuts->piece = piece;
            cuts->pieces++;
            cuts->top--;
            return true;
        }
        cuts->levels[cuts->top + 1] = ++cuts->levels[cuts->top];
        cuts->ends[cuts->top + 1] = middle;
    }
    return false;
}

/* Both passes tally the places that they could not do, which the host then looks at. */
typedef struct sampling_job {
    const instruction *program;
    int count;
    allowed_values allowed;
    const double *axes[PLACE_AXES];
    time_span span;
    int64_t least_pieces; /* A span with fewer gets the value at its end instead of the mean. */
    int64_t pieces;       /* That all places share. */
    const double *ends;   /* [pieces - 1] of all but the last. */
    double *values;
} sampling_job;

/* Returns NaN for a value that is not allowed. */
PASS double value_at_place(const sampling_job *job, int64_t place, double time)
{
    double registers[DEVICE_REGISTERS];
    double value = 0;
    for (const instruction *step = job->program; step < job->program + job->count; step++) {
        const int *from = step->operands;
        value = step->operation < OP_TIME        ? job->axes[step->operation][place]
                : step->operation == OP_TIME     ? time
                : step->operation == OP_CONSTANT ? step->constant
                : step->operation == OP_TABLE    ? look_up(step->table, registers[from[0]])
                                                 : apply(step->operation, registers[from[0]],
                                                         registers[from[1]], registers[from[2]]);
        registers[step->result] = value;
    }
    return is_allowed_value(value, job->allowed) ? value : NAN;
}

PASS double integrate_piece(const sampling_job *job, int64_t place, time_span piece)
{
    double sum = 0;
    for (int point = 0; point < GAUSS_POINTS; point++)
        sum += gauss_weight(piece, point, job->span) *
               value_at_place(job, place, gauss_time(piece, point));
    return sum;
}

PASS void store_sample(const sampling_job *job, pass_item *item, int64_t pieces, double first_piece,
                       double mean)
{
    if (pieces < job->least_pieces)
        mean = value_at_place(job, item->index, job->span.end);
    else if (may_start_at_pole(pieces, first_piece, mean))
        mean += 0 * value_at_place(job, item->index, job->span.begin);
    job->values[item->index] = mean;
    tally_add(item, 0, mean != mean);
}

PASS void sample_shared_pieces(const sampling_job *job, pass_item *item)
{
    time_span piece = {0, job->span.begin};
    double first_piece = 0;
    double mean = 0;
    for (int64_t nth = 0; job->pieces >= job->least_pieces && nth < job->pieces; nth++) {
        piece.begin = piece.end;
        piece.end = nth + 1 < job->pieces ? job->ends[nth] : job->span.end;
        mean += integrate_piece(job, item->index, piece);
        first_piece = nth == 0 ? mean : first_piece;
    }
    store_sample(job, item, job->pieces, first_piece, mean);
}

PASS void sample_own_pieces(const sampling_job *job, pass_item *item)
{
    enclosure registers[DEVICE_REGISTERS];
    place_box box;
    for (int axis = 0; axis < PLACE_AXES; axis++)
        box.low[axis] = box.high[axis] = job->axes[axis] ? job->axes[axis][item->index] : 0;
    bisection cuts;
    cuts.program = job->program;
    cuts.count = job->count;
    cuts.registers = registers;
    cuts.table_tolerance = table_tolerance_for(job->least_pieces);
    start_bisection(&cuts, job->span, ON_PLACE | ON_TIME, DEEPEST);
    double first_piece = 0;
    double mean = 0;
    while (cuts.pieces < MANY_PIECES && next_piece(&cuts, &box)) {
        mean += integrate_piece(job, item->index, cuts.piece);
        first_piece = cuts.pieces == 1 ? mean : first_piece;
    }
    store_sample(job, item, cuts.pieces, first_piece, cuts.pieces < MANY_PIECES ? mean : NAN);
}

#define SAMPLING_PASSES(X, T)                                                                      \
    X(T, sample_shared_pieces, sampling_job, PASS_TALLIES)                                         \
    X(T, sample_own_pieces, sampling_job, PASS_TALLIES)
DECLARE_PASSES(sampling_passes, SAMPLING_PASSES)

#endif
