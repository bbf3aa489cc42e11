/* With HALOGRAPH_EMULATION_COUNTS=PREFIX each rank leaves the emulation's own counts, as JSON, in
 * the file PREFIX.RANK. They are those of the moment at which the program last read a measure, for
 * which the linker sends its calls of hlg_context_measure() here. */
#include <cstdlib>
#include <fstream>
#include <string>

#include "halograph.h"
#include "internal.h"

using emulation::counts;

extern "C" double __real_hlg_context_measure(hlg_context *context, const char *name);

extern "C" double __wrap_hlg_context_measure(hlg_context *context, const char *name)
{
    int64_t collectives = counts.collectives;
    double value = __real_hlg_context_measure(context, name);
    counts.collectives = collectives;
    if (const char *prefix = std::getenv("HALOGRAPH_EMULATION_COUNTS"))
        std::ofstream(std::string(prefix) + "." + std::to_string(hlg_context_rank(context)))
            << "{\"bytes_to_device\": " << counts.bytes_to_device
            << ", \"bytes_to_host\": " << counts.bytes_to_host
            << ", \"launched_threads\": " << counts.launched_threads
            << ", \"appends\": " << counts.appends
            << ", \"counter_atomics\": " << counts.counter_atomics
            << ", \"colouring_steps\": " << counts.colouring_steps
            << ", \"busy_lanes\": " << counts.busy_lanes << ", \"collectives\": " << collectives
            << ", \"seconds\": " << counts.seconds << "}\n";
    return value;
}
