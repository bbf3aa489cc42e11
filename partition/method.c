/* The options that choose a partition. */
#include "partition/order.h"

#include "core/options.h"

static const hlg_option PARTITION[] = {
    CHOICE("partition", "how vertices are dealt to ranks", PARTITION_NAMES)};
static const hlg_option PARTS[] = {
    OPTION("parts", "N", "cut it for so many ranks, and store that (default: this run's)")};

const hlg_option_group PARTITION_OPTIONS = OPTION_GROUP("partition", PARTITION);
const hlg_option_group PARTS_OPTIONS = OPTION_GROUP("parts", PARTS);

partition_request partition_read_request(hlg_context *context, const hlg_options *options)
{
    int choice = option_choice(context, options, PARTITION);
    partition_method method = choice == 0 ? PARTITION_AUTO : (partition_method)(choice - 1);
    if (method == PARTITION_SCOTCH && !SCOTCH_IS_BUILT_IN)
        refuse_absent_scotch(context); /* Now, and not after a long input has been read. */
    return (partition_request){method,
                               (int)option_integer(context, options, PARTS, 1, MOST_PARTS, 0)};
}
