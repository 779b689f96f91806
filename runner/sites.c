#include "runner/sites.h"

#include "runner/engine.h"
#include "runner/modules.h"

bool site_table[SITE_TABLE_SIZE];
static uint32_t entries[SITE_TABLE_SIZE];
static size_t entry_count;

bool sites_add(uintptr_t pc)
{
    if (site_is_point(pc))
        return false;
    entries[entry_count++] = pc % SITE_TABLE_SIZE;
    site_table[pc % SITE_TABLE_SIZE] = true;
    return true;
}

static void record(struct schedule *schedule, uintptr_t pc)
{
    if (!pc || !site_is_point(pc) || schedule->site_count == MAX_SITES)
        return;
    uint32_t at = 0;
    schedule->sites[schedule->site_count] = modules_encode(pc);
    while (schedule->sites[at] != schedule->sites[schedule->site_count])
        at++;
    schedule->site_count += at == schedule->site_count;
}

void sites_record(struct schedule *schedule)
{
    schedule->site_count = 0;
    for (uint32_t i = 0; i < trace.mark_count; i++)
        if (trace.events[trace.marks[i]].flags & EVENT_POINT)
            record(schedule, trace.events[trace.marks[i]].pc);
    FOR_EACH_BIT (id, engine.unfinished)
        record(schedule, engine.threads[id].site);
}

void sites_adopt(const struct schedule *schedule)
{
    while (entry_count)
        site_table[entries[--entry_count]] = false;
    for (uint32_t i = 0; i < schedule->site_count; i++)
        sites_add(modules_decode(schedule->sites[i]));
}
