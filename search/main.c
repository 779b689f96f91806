/* duet-worker: loads the subject and does one job for the driver. */
#include "base/fatal.h"
#include "base/memory.h"
#include "runner/effects.h"
#include "runner/modules.h"
#include "search/given.h"
#include "search/lines.h"
#include "search/strategies.h"
#include "search/witness.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static void note_block(uintptr_t pc)
{
    static bool seen[COVERAGE_SIZE * 4];
    if (seen[pc % sizeof seen] || worker.board->block_count >= MAX_BLOCKS - MAX_WORKERS)
        return;
    seen[pc % sizeof seen] = true;
    worker.board->blocks[worker.board->block_count++] = modules_encode(pc);
}

static void search(void)
{
    static void (*const strategies[STRATEGY_COUNT])(void) = {
        [STRATEGY_GUIDED] = search_guided,
        [STRATEGY_BALLERINA] = search_ballerina,
        [STRATEGY_RANDOM] = search_random,
    };
    coverage_watch(note_block);
    if (worker.request->test[0])
        search_given_test();
    else if (worker.request->suite)
        search_suite();
    else
        strategies[worker.request->strategy]();
    worker_cpu_seconds();
}

/* The counts are those of the search alone. */
static void for_each_witness(void (*job)(struct witness *))
{
    struct board *board = worker.board;
    const struct tally searched = *worker.tally;
    for (uint32_t index; (index = board->cursor++) < board_witness_count(board);) {
        worker.tally->witness = (int)index;
        if (board->witnesses[index].state == WITNESS_FOUND &&
            (job == replay_witness || !board->witnesses[index].stored))
            job(&board->witnesses[index]);
    }
    *worker.tally = searched;
}

static void shrink(void)
{
    for_each_witness(shrink_witness);
}

static void replay(void)
{
    for_each_witness(replay_witness);
}

static void dissect(void)
{
    if (!worker.board->cursor++)
        dissect_witness(worker.board->witnesses);
}

static void describe_subject(struct board *board)
{
    for (uint32_t i = 0; i < board->api.function_count; i++)
        board->functions[i].missing =
            function_callable(&board->api.functions[i]) && !runner_defines(i);
    for (unsigned i = 0; i < module_count; i++)
        snprintf(board->modules[i], sizeof board->modules[i], "%s", modules[i].path);
    board->module_count = module_count;
}

static int work(char **arguments)
{
    struct board *board = mmap(MEMORY_FAR + ARENA_SIZE, sizeof *board, PROT_READ | PROT_WRITE,
                               MAP_SHARED, BOARD_DESCRIPTOR, 0);
    uint32_t index = arguments[1] ? (uint32_t)strtoul(arguments[1], NULL, 10) : MAX_WORKERS;
    if (board == MAP_FAILED || index >= MAX_WORKERS)
        fatal("this program is for duet to start");
    close(BOARD_DESCRIPTOR);
    const struct request *request = &board->request;
    if (request->driver && getppid() != request->driver)
        return EXIT_FAILURE; /* it died before this worker could ask to die with it */
    worker.board = board;
    worker.api = &board->api;
    worker.request = request;
    worker.index = index;
    worker.tally = &board->tallies[index];
    fatal_message = worker.tally->fault;
    worker.earlier_cpu_seconds = worker.tally->cpu_seconds;
    if (!runner_open(worker.api, board->facts, request->subject)) {
        memcpy(worker.tally->error, engine.ending.message, sizeof worker.tally->error);
        return EXIT_SUCCESS;
    }
    dup2(STDOUT_FILENO, STDERR_FILENO); /* the driver wanted only what loading had to say */
    worker.tally->loaded = true;
    describe_subject(board);
    uint64_t stream = hash_mix(hash_mix(request->shard, index), worker.tally->starts);
    gen_start(&worker.gen, worker.api, board->facts, hash_mix(request->seed, stream));
    static void (*const jobs[])(void) = {
        [JOB_SEARCH] = search,         [JOB_SHRINK] = shrink,
        [JOB_REPLAY] = replay,         [JOB_DISSECT] = dissect,
        [JOB_COMPOSE] = lines_compose, [JOB_TRANSCRIBE] = lines_transcribe,
        [JOB_COVER] = lines_cover};
    jobs[request->job]();
    return EXIT_SUCCESS;
}

int main(int count, char **words)
{
    (void)count;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    memory_pin_layout();
    effects_host(work, words);
}
