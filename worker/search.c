#include "worker/search.h"

#include "base/memory.h"
#include "worker/mutate.h"

struct block_log {
    struct feedback *feedback;
    bool seen[COVERAGE_SIZE * 4];
};

static void note_block(void *context, uintptr_t pc)
{
    struct block_log *log = context;
    bool *seen = &log->seen[pc % sizeof log->seen];
    if (*seen)
        return;
    *seen = true;
    uint32_t index = log->feedback->block_count++;
    if (index < MAX_BLOCKS)
        log->feedback->blocks[index] = runner_locate(pc);
}

void search_job(struct search *search)
{
    struct block_log *log = memory_reserve(sizeof *log);
    log->feedback = &search->shared->feedback;
    runner_watch_blocks(note_block, log);
    if (search->request->surveys)
        mutate_survey(search);
    search_run(search);
}
