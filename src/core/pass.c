/* Running a pass on the CPU's threads. */
#include "core/pass.h"

/* A multiple of 64, so that no two tasks share a word of a selection. */
enum { ITEMS_PER_TASK = 2048 };

void add_tally(tally *total, const tally *part)
{
    for (int i = 0; i < TALLY_WORDS; i++) {
        total->sums[i] = (int64_t)((uint64_t)total->sums[i] + (uint64_t)part->sums[i]);
        total->minima[i] = LESSER(total->minima[i], part->minima[i]);
    }
}

tally cpu_run_pass(hlg_context *context, pass_range range, pass_task task, const void *job)
{
    int threads = threads_for(context, range.end - range.begin);
    pass_item all = {.alone = true, .tally = empty_tally()};
    if (failed(context) || range.begin >= range.end)
        return all.tally;
    if (threads == 1) {
        task(job, &range, range.begin, range.end, &all);
        return all.tally;
    }
#pragma omp parallel num_threads(threads)
    {
        pass_item thread = {.tally = empty_tally()};
#pragma omp for schedule(guided) nowait
        for (int64_t begin = range.begin; begin < range.end; begin += ITEMS_PER_TASK)
            task(job, &range, begin, LESSER(begin + ITEMS_PER_TASK, range.end), &thread);
#pragma omp critical(halograph_tally)
        add_tally(&all.tally, &thread.tally);
    }
    return all.tally;
}
