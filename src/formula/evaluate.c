/* Values of formulas, and their means over time by adaptive quadrature. A span is bisected until
 * enclose.c finds the formula smooth on each piece, and each piece gets three-point Gauss
 * quadrature. What depends only on the place is computed once for all times, and what depends only
 * on the time once for all places. */
#include "formula/code.h"

#include <stdio.h>

enum {
    /* Levels of bisection. A switch is located to within 2^-48 of the span, or to 2^-24 once there
     * are MANY_PIECES. */
    DEEPEST = 48,
    DEEPEST_OF_MANY = 24,
    MANY_PIECES = 1 << 12,
    MOST_PIECES = 1 << 21,
    /* A span with this many pieces is abrupt. A switch takes DEEPEST pieces, while a function that
     * is barely too fast for the span takes only a few. */
    ABRUPT_PIECES = 8,
    /* Bisecting a span this many times for a whole batch is cheaper than splitting the batch. */
    SHARED_LEVELS = 2,
};

/* Consecutive places of a batch. Their values lie at the start of the registers. */
typedef struct place_range {
    const place_batch *batch;
    int first, count;
} place_range;

ALWAYS_INLINE void run_loop(opcode operation, const formula_code *code, int index, int count)
{
    const int *operands = code->instructions[index].operands;
    const double *a = code->registers[operands[0]];
    const double *b = code->registers[operands[1]];
    const double *c = code->registers[operands[2]];
    double *restrict out = code->registers[index];
    for (int i = 0; i < count; i++)
        out[i] = apply(operation, a[i], b[i], c[i]);
}

static void run_instruction(const formula_code *code, int index, place_range places, double time)
{
    const instruction *step = &code->instructions[index];
    double *out = code->registers[index];
    int count = step->depends & ON_PLACE ? places.count : 1;
    if (step->operation < OP_TIME)
        memcpy(out, places.batch->axes[step->operation] + places.first,
               (size_t)count * sizeof *out);
    else if (step->operation <= OP_CONSTANT)
        out[0] = step->operation == OP_TIME ? time : step->constant;
    else if (step->operation == OP_ADD) /* The commonest operations get their own vector loops. */
        run_loop(OP_ADD, code, index, count);
    else if (step->operation == OP_SUBTRACT)
        run_loop(OP_SUBTRACT, code, index, count);
    else if (step->operation == OP_MULTIPLY)
        run_loop(OP_MULTIPLY, code, index, count);
    else
        run_loop(step->operation, code, index, count);
    for (int i = count; i < places.count; i++)
        out[i] = out[0];
}

static void refuse_value(const formula *given, place_range places, int i, double time, double value)
{
    const place_batch *batch = places.batch;
    char where[128] = "";
    if (given->uses_place)
        snprintf(where, sizeof where, " at (%g, %g, %g)", batch->axes[0][places.first + i],
                 batch->axes[1][places.first + i], batch->axes[2][places.first + i]);
    if (given->uses_time)
        snprintf(where + strlen(where), sizeof where - strlen(where), " at t = %g", time);
    fail(given->context, HLG_BAD_INPUT, "--%s: '%.200s' is %g%s, and must be %s", given->option,
         given->text, value, where, given->positive ? "positive" : "finite");
}

/* Evaluates the formula, and returns its values until the next call. If the places are those of the
 * last call, `same_places` recomputes only what depends on the time. */
static const double *run_code(const formula *given, place_range places, double time,
                              bool same_places)
{
    const formula_code *code = given->code;
    for (int i = 0; i < code->count; i++)
        if (!same_places || code->instructions[i].depends & ON_TIME)
            run_instruction(code, i, places, time);
    const double *values = code->registers[code->count - 1];
    double least = given->positive ? 0 : -INFINITY;
    for (int i = 0; i < places.count; i++)
        if (!(values[i] > least && values[i] < INFINITY) && !failed(given->context))
            refuse_value(given, places, i, time, values[i]);
    return values;
}

/* Bisects the span up to `levels` times, and adds the ends of its pieces to the cuts. Only the
 * kinds of roughness in `rough_mask` count. Returns whether all pieces are smooth. */
static bool cut_span(const formula *given, const place_box *box, time_span span, int rough_mask,
                     int levels)
{
    formula_code *code = given->code;
    double middle = span.begin + (span.end - span.begin) / 2;
    if (code->cuts.count == MOST_PIECES)
        fail(given->context, HLG_BAD_INPUT,
             "--%s: '%.200s' changes too often within the time step near t = %g; take more steps",
             given->option, given->text, span.begin);
    bool smooth =
        failed(given->context) || !rough_mask || !(roughness_of(code, box, span) & rough_mask);
    int last_level = code->cuts.count < MANY_PIECES ? 0 : DEEPEST - DEEPEST_OF_MANY;
    if (smooth || levels <= last_level || middle <= span.begin || middle >= span.end) {
        list_append(code->owner, &code->cuts, &span.end, 1, sizeof span.end);
        return smooth;
    }
    smooth = cut_span(given, box, (time_span){span.begin, middle}, rough_mask, levels - 1);
    return cut_span(given, box, (time_span){middle, span.end}, rough_mask, levels - 1) && smooth;
}

/* Sets the means over the span, by Gauss quadrature on the pieces that cut_span() has found. */
static void integrate(const formula *given, place_range places, time_span span, double *means)
{
    static const double NODES[] = {0.5, 0.11270166537925831, 0.8872983346207417};
    static const double WEIGHTS[] = {8.0 / 18, 5.0 / 18, 5.0 / 18};
    const list *cuts = &given->code->cuts;
    const double *ends = cuts->items;
    double sums[FORMULA_BATCH] = {0};
    double first_piece = 0;
    for (int64_t piece = 0; piece < cuts->count && !failed(given->context); piece++) {
        double begin = piece > 0 ? ends[piece - 1] : span.begin;
        double length = ends[piece] - begin;
        for (size_t node = 0; node < COUNT_OF(NODES); node++) {
            bool first = piece == 0 && node == 0;
            const double *values = run_code(given, places, begin + NODES[node] * length, !first);
            double weight = WEIGHTS[node] * length / (span.end - span.begin);
            for (int i = 0; i < places.count; i++)
                sums[i] += weight * values[i];
        }
        first_piece = piece == 0 ? sums[0] : first_piece;
    }
    /* Gauss points never land on a pole at the start of the span. The shortest piece adds next to
     * nothing for the integrable 1/sqrt(t), but a tenth of the sum for 1/t, which has no integral.
     * In that case the formula is evaluated at the pole, which refuses it. */
    if (cuts->count >= DEEPEST && fabs(first_piece) > 1e-4 * fabs(sums[0]))
        run_code(given, places, span.begin, false);
    memcpy(means, sums, (size_t)places.count * sizeof *means);
}

static place_box bounding_box(place_range places)
{
    place_box box;
    for (int axis = 0; axis < 3; axis++) {
        const double *along = places.batch->axes[axis] + places.first;
        box.low[axis] = box.high[axis] = along[0];
        for (int i = 1; i < places.count; i++) {
            box.low[axis] = LESSER(box.low[axis], along[i]);
            box.high[axis] = GREATER(box.high[axis], along[i]);
        }
    }
    return box;
}

/* The places share one set of pieces, unless the formula is rough at times that differ between
 * them; then each half of the places is sampled by itself. A span with fewer than `least_pieces`
 * pieces gets the value at its end instead of the mean. */
static void sample_span(const formula *given, place_range places, time_span span, int least_pieces,
                        double *values)
{
    place_box box = bounding_box(places);
    int rough = roughness_of(given->code, &box, span);
    bool differ = rough & ON_PLACE && places.count > 1;
    given->code->cuts.count = 0;
    if (!cut_span(given, &box, span, rough, differ ? SHARED_LEVELS : DEEPEST) && differ) {
        int half = places.count / 2;
        sample_span(given, (place_range){places.batch, places.first, half}, span, least_pieces,
                    values);
        sample_span(given, (place_range){places.batch, places.first + half, places.count - half},
                    span, least_pieces, values + half);
        return;
    }
    if (given->code->cuts.count >= least_pieces)
        integrate(given, places, span, values);
    else
        memcpy(values, run_code(given, places, span.end, false),
               (size_t)places.count * sizeof *values);
}

void formula_at(const formula *given, const place_batch *places, double time, double *values)
{
    if (failed(given->context))
        memset(values, 0, (size_t)places->count * sizeof *values);
    else
        memcpy(values, run_code(given, (place_range){places, 0, places->count}, time, false),
               (size_t)places->count * sizeof *values);
}

static void sample(const formula *given, const place_batch *places, time_span span,
                   int least_pieces, double *values)
{
    if (given->uses_time && span.begin < span.end && places->count > 0 && !failed(given->context))
        sample_span(given, (place_range){places, 0, places->count}, span, least_pieces, values);
    else
        formula_at(given, places, span.end, values);
}

void formula_mean(const formula *given, const place_batch *places, time_span span, double *values)
{
    sample(given, places, span, 1, values);
}

void formula_for_step(const formula *given, const place_batch *places, time_span span,
                      double *values)
{
    sample(given, places, span, ABRUPT_PIECES, values);
}

bool formula_is_abrupt(const formula *given, time_span span)
{
    static const place_box EVERYWHERE = {{-INFINITY, -INFINITY, -INFINITY},
                                         {INFINITY, INFINITY, INFINITY}};
    if (!given->uses_time)
        return false;
    given->code->cuts.count = 0;
    cut_span(given, &EVERYWHERE, span, ON_TIME, DEEPEST);
    return given->code->cuts.count >= ABRUPT_PIECES;
}
