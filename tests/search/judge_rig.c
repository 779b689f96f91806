#include "tests/search/judge_rig.h"

#include "base/bits.h"

struct search *rig_search(struct search_request request)
{
    static struct channel channel;
    if (!channel.input)
        CU_ASSERT_FATAL(channel_open(&channel) && channel_reserve_workers(&channel, 1));
    channel_reset(&channel);
    channel.input->api = *rig_api();
    channel.input->request = (struct request){.job = JOB_SEARCH, .search = request};
    struct search *search =
        search_new(&(struct worker_channel){channel.input, channel.output, *channel.workers}, 1);
    test_copy(&search->test, rig_test());
    return search;
}

static uint32_t ignore_failure(struct failure_listener *listener,
                               const struct failing_execution *failure)
{
    (void)listener, (void)failure;
    return 1;
}

unsigned rig_judge(struct rig_options options)
{
    static struct search *search;
    if (!search)
        search = rig_search((struct search_request){0});
    test_copy(&search->test, rig_test());
    struct explored explored = explore(
        search,
        &(struct exploration){.listener = &(struct failure_listener){.failed = ignore_failure},
                              .unreduced = options.unreduced,
                              .faults = options.faults,
                              .budget = UINT64_MAX});
    return explored_is_misuse(&explored) ? bit(KIND_COUNT) : explored.kinds;
}
