/* Sampling a formula on the device. On a GPU a thread takes each place. The host takes over where
 * that fails: it names the value that is not allowed, or does what is too long for a thread. */
#include "formula/evaluate.h"

/* Returns whether it has set all values. */
static bool sample_on_gpu(const formula *given, const place_array *places, sampling_job job,
                          pool *scratch)
{
    hlg_context *context = given->context;
    pass_range all = over_items(places->count);
    list ends = {0};
    if (given->uses_time && job.span.begin < job.span.end &&
        !cut_for_all_places(given, &places->box, job.span, job.least_pieces, scratch, &ends))
        return run_sample_own_pieces(context, all, &job).sums[0] == 0;
    job.pieces = ends.count;
    job.ends =
        ends.count > 1 ? pool_to_device(scratch, ends.items, ends.count, sizeof(double)) : NULL;
    return run_sample_shared_pieces(context, all, &job).sums[0] == 0;
}

static void sample_for_gpu(const formula *given, const place_array *places, sampling_job job,
                           pool *scratch)
{
    hlg_context *context = given->context;
    if (!given->uses_place) {
        double value = 0;
        sample_on_host(given, &(place_array){1, {&value, &value, &value}, places->box}, job.span,
                       job.least_pieces, &value);
        context->device->fill(context, job.values, places->count, bits_of(value));
        return;
    }
    if (job.program && sample_on_gpu(given, places, job, scratch))
        return;
    place_array copy = *places;
    for (int axis = 0; axis < PLACE_AXES; axis++)
        copy.axes[axis] = pool_to_host(scratch, places->axes[axis], places->count, sizeof(double));
    double *values = TAKE(scratch, double, places->count);
    sample_on_host(given, &copy, job.span, job.least_pieces, values);
    context->device->upload(context, job.values, values, (size_t)places->count * sizeof *values);
    context->device->wait(context);
}

void formula_sample(const formula *given, const place_array *places, time_span span, sampling how,
                    double *values)
{
    int64_t least_pieces = how == SAMPLE_MEAN ? 1 : ABRUPT_PIECES;
    if (failed(given->context) || places->count == 0)
        return;
    if (given->context->device->is_host) {
        sample_on_host(given, places, span, least_pieces, values);
        return;
    }
    pool scratch = pool_open(given->context);
    sample_for_gpu(given, places,
                   (sampling_job){given->code->compact,
                                  given->code->compact_count,
                                  given->allowed,
                                  {places->axes[0], places->axes[1], places->axes[2],
                                   places->axes[TEMPERATURE_AXIS]},
                                  span,
                                  least_pieces,
                                  .values = values},
                   &scratch);
    pool_close(&scratch);
}
