#include "runner/settings.h"

#include "runner/calls/coverage.h"
#include "runner/calls/results.h"
#include "runner/fiber/spin.h"

void runner_set_budget_factor(unsigned factor)
{
    runtime.engine.budget_factor = factor;
}

unsigned runner_budget_factor(void)
{
    return runtime.engine.budget_factor;
}

void runner_vary_inputs(struct variation variation)
{
    runtime.input_variation = variation;
}

void runner_use_sites(const struct schedule *schedule)
{
    sites_clear(&runtime.sites);
    mutation_add_sites();
    for (uint32_t i = 0; schedule && i < schedule->site_count; i++)
        sites_add(&runtime.sites, modules_decode(schedule->sites[i]));
}

void runner_forget_spins(void)
{
    spin_forget();
}

void runner_distrust_spins(void)
{
    spin_distrust();
}

void runner_avoid_fault(uintptr_t pc)
{
    engine_avoid_fault(pc);
}

bool runner_avoids_fault(uintptr_t pc)
{
    return engine_avoids_fault(pc);
}

unsigned runner_useful_faults(unsigned faults)
{
    const struct offers *offers = &runtime.engine.offers;
    for (unsigned i = 0; i < offers->count; i++)
        if (offers->count == MAX_OFFERS || !engine_avoids_fault(offers->places[i]))
            return faults;
    return faults & ~bit(FAULT_ALLOCATION);
}

void runner_forget_offers(void)
{
    runtime.engine.offers.count = 0;
}

void runner_describe_results(char (*texts)[RESULT_TEXT_SIZE])
{
    runtime.subject.texts = texts;
}

void runner_describe_in_detail(size_t start)
{
    runtime.subject.text_start = start;
    results_forget_described();
}

void runner_describe_cells(char (*cells)[CELL_TEXT_SIZE])
{
    runtime.subject.cells = cells;
}

void runner_watch_blocks(block_watcher reached, void *context)
{
    coverage_watch(reached, context);
}
