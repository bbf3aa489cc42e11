/* The CPU's own way to sample a formula: each instruction runs over a batch of places. What depends
 * only on the place is computed once for all times, and what depends only on the time once for all
 * places. */
#include "formula/evaluate.h"

#include <stdio.h>

#include "core/threads.h"

enum {
    BATCH = 128,
    MOST_PIECES = 1 << 21,
    /* Bisecting a span this many times for a whole batch is cheaper than splitting the batch. */
    SHARED_LEVELS = 2,
};

/* One thread's workspace. */
typedef struct evaluator {
    const formula *given;
    pool memory;
    double (*registers)[BATCH];
    bisection cuts;
    list ends;    /* Of double: where the smooth pieces of a span end. */
    bool reports; /* A fault fails the context. Threads only note it, so that the first is named. */
    bool faulty;
} evaluator;

/* Consecutive places. Their values lie at the start of the registers. */
typedef struct place_range {
    const place_array *all;
    int64_t first;
    int count;
} place_range;

static evaluator open_evaluator(const formula *given, int64_t least_pieces, bool reports)
{
    const formula_code *code = given->code;
    evaluator made = {.given = given, .memory = pool_open(given->context), .reports = reports};
    made.cuts.program = code->instructions;
    made.cuts.count = code->count;
    made.cuts.table_tolerance = table_tolerance_for(least_pieces);
    made.cuts.registers = TAKE_ZEROED(&made.memory, enclosure, code->count);
    made.registers = pool_take_zeroed(&made.memory, code->count, sizeof *made.registers);
    made.faulty = !made.registers;
    return made;
}

ALWAYS_INLINE void run_loop(opcode operation, const evaluator *work, const instruction *step,
                            int count)
{
    const double *a = work->registers[step->operands[0]];
    const double *b = work->registers[step->operands[1]];
    const double *c = work->registers[step->operands[2]];
    double *restrict out = work->registers[step->result];
    for (int i = 0; i < count; i++)
        out[i] = apply(operation, a[i], b[i], c[i]);
}

static void run_instruction(const evaluator *work, const instruction *step, place_range places,
                            double time)
{
    double *out = work->registers[step->result];
    int count = step->depends & ON_PLACE ? places.count : 1;
    if (step->operation == OP_TEMPERATURE && !work->given->uses_temperature)
        return;
    if (step->operation < OP_TIME)
        memcpy(out, places.all->axes[step->operation] + places.first, (size_t)count * sizeof *out);
    else if (step->operation <= OP_CONSTANT)
        out[0] = step->operation == OP_TIME ? time : step->constant;
    else if (step->operation == OP_TABLE)
        for (int i = 0; i < count; i++)
            out[i] = look_up(step->table, work->registers[step->operands[0]][i]);
    else if (step->operation == OP_ADD) /* The commonest operations get their own vector loops. */
        run_loop(OP_ADD, work, step, count);
    else if (step->operation == OP_SUBTRACT)
        run_loop(OP_SUBTRACT, work, step, count);
    else if (step->operation == OP_MULTIPLY)
        run_loop(OP_MULTIPLY, work, step, count);
    else
        run_loop(step->operation, work, step, count);
    for (int i = count; i < places.count; i++)
        out[i] = out[0];
}

static void refuse_value(const formula *given, const place_array *places, int64_t at, double time,
                         double value)
{
    static const char *const RULES[] = {[ANY_VALUE] = "finite",
                                        [POSITIVE_VALUE] = "positive",
                                        [FRACTION] = "from 0 to 1",
                                        [KELVINS] = "0 K or more, since radiation takes kelvin"};
    char where[160] = "";
    if (given->uses_place)
        snprintf(where, sizeof where, " at (%g, %g, %g)", places->axes[0][at], places->axes[1][at],
                 places->axes[2][at]);
    if (given->uses_time)
        snprintf(where + strlen(where), sizeof where - strlen(where), " at t = %g", time);
    if (given->uses_temperature && value != places->axes[TEMPERATURE_AXIS][at])
        snprintf(where + strlen(where), sizeof where - strlen(where), ", where T is %g",
                 places->axes[TEMPERATURE_AXIS][at]);
    bool has_run_away =
        given->uses_temperature && isinf(value) && fabs(places->axes[TEMPERATURE_AXIS][at]) > 1;
    fail(given->context, has_run_away ? HLG_NOT_CONVERGED : HLG_BAD_INPUT,
         "%s--%s: '%.200s' is %g%s, and must be %s", has_run_away ? "no convergence: " : "",
         given->option, given->text, value, where, RULES[given->allowed]);
}

/* Evaluates the formula, and returns its values until the next call. If the places are those of the
 * last call, `same_places` recomputes only what depends on the time. */
static const double *run_code(evaluator *work, place_range places, double time, bool same_places)
{
    const formula_code *code = work->given->code;
    for (int i = 0; i < code->count; i++)
        if (!same_places || code->instructions[i].depends & ON_TIME)
            run_instruction(work, &code->instructions[i], places, time);
    const double *values = work->registers[code->count - 1];
    allowed_values allowed = work->given->allowed;
    for (int i = 0; i < places.count; i++)
        if (!is_allowed_value(values[i], allowed) && !work->faulty) {
            work->faulty = true;
            if (work->reports)
                refuse_value(work->given, places.all, places.first + i, time, values[i]);
        }
    return values;
}

/* Bisects the span up to `levels` times, and lists the ends of its pieces. Only the kinds of
 * roughness in `rough_mask` count. Returns whether all pieces are smooth. */
static bool cut_span(evaluator *work, const place_box *box, time_span span, int rough_mask,
                     int levels)
{
    const formula *given = work->given;
    bisection *cuts = &work->cuts;
    work->ends.count = 0;
    start_bisection(cuts, span, rough_mask, levels);
    while (!work->faulty && next_piece(cuts, box)) {
        list_append(&work->memory, &work->ends, &cuts->piece.end, 1, sizeof(double));
        work->faulty = work->ends.count < cuts->pieces || cuts->pieces > MOST_PIECES;
        if (cuts->pieces > MOST_PIECES && work->reports)
            fail(given->context, HLG_BAD_INPUT,
                 "--%s: '%.200s' changes too often within the time step near t = %g; take more "
                 "steps",
                 given->option, given->text, cuts->piece.begin);
    }
    return !cuts->is_rough || work->faulty;
}

/* Sets the means over the span, by Gauss quadrature on the pieces that cut_span() has found. */
static void integrate(evaluator *work, place_range places, time_span span, double *restrict means)
{
    const double *ends = work->ends.items;
    double first_piece = 0;
    memset(means, 0, (size_t)places.count * sizeof *means);
    for (int64_t nth = 0; nth < work->ends.count && !work->faulty; nth++) {
        time_span piece = {nth > 0 ? ends[nth - 1] : span.begin, ends[nth]};
        for (int point = 0; point < GAUSS_POINTS; point++) {
            const double *values =
                run_code(work, places, gauss_time(piece, point), nth > 0 || point > 0);
            double weight = gauss_weight(piece, point, span);
            for (int i = 0; i < places.count; i++)
                means[i] += weight * values[i];
        }
        first_piece = nth == 0 ? means[0] : first_piece;
    }
    if (may_start_at_pole(work->ends.count, first_piece, means[0]))
        run_code(work, places, span.begin, false);
}

static place_box bounding_box(place_range places)
{
    place_box box = {{0}, {0}};
    for (int axis = 0; axis < PLACE_AXES && places.all->axes[axis]; axis++) {
        const double *along = places.all->axes[axis] + places.first;
        box.low[axis] = box.high[axis] = along[0];
        for (int i = 1; i < places.count; i++) {
            box.low[axis] = LESSER(box.low[axis], along[i]);
            box.high[axis] = GREATER(box.high[axis], along[i]);
        }
    }
    return box;
}

static int roughness(const evaluator *work, const place_box *box, time_span span)
{
    return roughness_of(work->cuts.program, work->cuts.count, work->cuts.registers, box, span,
                        work->cuts.table_tolerance);
}

/* Samples with the pieces that cut_span() has found. */
static void sample_pieces(evaluator *work, place_range places, time_span span, int64_t least_pieces,
                          double *values)
{
    if (work->ends.count >= least_pieces)
        integrate(work, places, span, values);
    else if (!work->faulty)
        memcpy(values, run_code(work, places, span.end, false),
               (size_t)places.count * sizeof *values);
}

/* The places share one set of pieces, unless the formula is rough at times that differ between
 * them; then each half of the places is sampled by itself. */
static void cut_and_sample(evaluator *work, place_range places, time_span span,
                           int64_t least_pieces, double *values)
{
    place_box box = bounding_box(places);
    int rough = roughness(work, &box, span);
    bool differ = rough & ON_PLACE && places.count > 1;
    if (cut_span(work, &box, span, rough, differ ? SHARED_LEVELS : DEEPEST) || !differ) {
        sample_pieces(work, places, span, least_pieces, values);
        return;
    }
    int half = places.count / 2;
    cut_and_sample(work, (place_range){places.all, places.first, half}, span, least_pieces, values);
    cut_and_sample(work, (place_range){places.all, places.first + half, places.count - half}, span,
                   least_pieces, values + half);
}

/* Returns false if the pieces may differ between the places of the box. */
static bool cut_for_box(evaluator *work, const place_box *box, time_span span)
{
    int rough = work->faulty ? 0 : roughness(work, box, span);
    if (!(rough & ON_PLACE))
        cut_span(work, box, span, rough, DEEPEST);
    return !(rough & ON_PLACE);
}

/* Samples some of the batches. Returns whether all went well. */
static bool sample_batches(const formula *given, const place_array *places, item_range batches,
                           time_span span, int64_t least_pieces, double *values, bool reports)
{
    evaluator work = open_evaluator(given, least_pieces, reports);
    bool shared =
        !given->uses_time || span.begin == span.end || cut_for_box(&work, &places->box, span);
    for (int64_t first = batches.begin * BATCH; first < batches.end * BATCH && !work.faulty;
         first += BATCH) {
        place_range batch = {places, first, (int)LESSER(places->count - first, BATCH)};
        (shared ? sample_pieces : cut_and_sample)(&work, batch, span, least_pieces, values + first);
    }
    pool_close(&work.memory);
    return !work.faulty;
}

void sample_on_host(const formula *given, const place_array *places, time_span span,
                    int64_t least_pieces, double *values)
{
    item_range all = {0, divide_up(places->count, BATCH)};
    int threads = threads_for(given->context, places->count);
    bool done = threads > 1;
    if (threads > 1) {
#pragma omp parallel num_threads(threads) reduction(&& : done)
        done =
            sample_batches(given, places, thread_share(all.end), span, least_pieces, values, false);
    }
    if (!done)
        sample_batches(given, places, all, span, least_pieces, values, true);
}

bool cut_for_all_places(const formula *given, const place_box *box, time_span span,
                        int64_t least_pieces, pool *owner, list *ends)
{
    evaluator work = open_evaluator(given, least_pieces, true);
    bool shared = cut_for_box(&work, box, span);
    list_append(owner, ends, work.ends.items, work.ends.count, sizeof(double));
    pool_close(&work.memory);
    return shared;
}

bool formula_is_abrupt(const formula *given, time_span span)
{
    static const place_box EVERYWHERE = {{-INFINITY, -INFINITY, -INFINITY, -INFINITY},
                                         {INFINITY, INFINITY, INFINITY, INFINITY}};
    if (!given->uses_time)
        return false;
    evaluator work = open_evaluator(given, ABRUPT_PIECES, true);
    cut_span(&work, &EVERYWHERE, span, ON_TIME, DEEPEST);
    pool_close(&work.memory);
    return work.ends.count >= ABRUPT_PIECES;
}
