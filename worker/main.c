/* duet-worker: loads the subject, and does one job for the driver. */
#include "base/fatal.h"
#include "runner/runner.h"
#include "worker/compose.h"
#include "worker/cover.h"
#include "worker/enumerate.h"
#include "worker/mutate.h"
#include "worker/outcomes.h"
#include "worker/replay.h"
#include "worker/search.h"
#include "worker/shrink.h"
#include "worker/transcribe.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static void describe_subject(const struct api *api, struct loaded_subject *subject)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < api->function_count; i++)
        subject->missing[i] = function_callable(&api->functions[i]) && !runner_defines(i);
    for (const char *path; (path = runner_module_path(count)); count++)
        snprintf(subject->modules[count], sizeof subject->modules[count], "%s", path);
    subject->module_count = count;
}

/* Each shard, each worker and each start of that worker has random numbers of its own. */
static uint64_t seed_of(const struct worker_channel *channel, uint32_t index)
{
    const struct request *request = &channel->input->request;
    bool searching = request->job == JOB_SEARCH;
    uint64_t seed = searching                     ? request->search.seed
                    : request->job == JOB_COMPOSE ? request->compose.seed
                                                  : 0;
    uint32_t shard = searching ? request->search.shard : 0;
    return hash_mix(seed, hash_mix(hash_mix(shard, index), channel->slot->status.starts));
}

static void do_job(struct search *search, const struct request *request, struct trial *trial)
{
    switch (request->job) {
    case JOB_SEARCH:
        search_job(search);
        break;
    case JOB_SHRINK:
        shrink_job(search, &request->shrink);
        break;
    case JOB_REPLAY:
        replay_job(search);
        break;
    case JOB_ENUMERATE:
        enumerate_job(search);
        break;
    case JOB_COMPOSE:
        compose_job(search);
        break;
    case JOB_TRANSCRIBE:
        transcribe_job(search);
        break;
    case JOB_UNREACHED:
        mutate_list_unreached(search);
        break;
    case JOB_MUTATE:
        mutate_job(search, trial);
        break;
    case JOB_OUTCOMES:
        outcomes_job(search);
        break;
    case JOB_COVER:
        cover_job(search);
        break;
    }
}

static int work(char **arguments)
{
    struct worker_channel channel;
    uint32_t index = arguments[1] ? (uint32_t)strtoul(arguments[1], NULL, 10) : MAX_WORKERS;
    if (index >= MAX_WORKERS || !channel_attach(&channel, index, runner_spare_addresses()))
        fatal("this program is for duet to start");
    const struct request *request = &channel.input->request;
    struct worker_status *status = &channel.slot->status;
    if (request->driver && getppid() != request->driver)
        return EXIT_FAILURE; /* the driver died before this worker could ask to die with it */
    fatal_message = status->fault;
    struct trial *trial = request->job == JOB_MUTATE ? mutate_take_trial(&channel) : NULL;
    if (request->job == JOB_MUTATE && !trial) {
        status->loaded = true; /* the others have taken all, which is no failure to start */
        return EXIT_SUCCESS;
    }
    if (trial || request->job == JOB_UNREACHED ||
        (request->job == JOB_SEARCH && request->search.surveys))
        runner_allow_mutants();
    if (!runner_open(&channel.input->api, channel.output->feedback.facts, request->subject,
                     status->error))
        return EXIT_SUCCESS;
    dup2(STDOUT_FILENO, STDERR_FILENO); /* the driver's log is only for what loading has to say */
    status->loaded = true;
    describe_subject(&channel.input->api, &channel.output->subject);
    do_job(search_new(&channel, trial ? trial->search.seed : seed_of(&channel, index)), request,
           trial);
    return EXIT_SUCCESS;
}

int main(int count, char **words)
{
    (void)count;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    runner_main(work, words);
}
