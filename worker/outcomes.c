/* The allowed outcomes are those of the serial orders, and any others that the oracle passes. */
#include "worker/outcomes.h"

#include "base/bits.h"
#include "base/table.h"
#include "model/test_parse.h"
#include "worker/items.h"

#include <stdlib.h>

enum {
    EXPLORE_BUDGET = 2000000,
    VARIED_ORDERS = 6,
    RANDOM_VARIATIONS = 32,
    OTHER_VARIATIONS = 4,
};

struct lister {
    struct failure_listener listener; /* first, so that pointers convert */
    struct search *search;
    FILE *out;
    struct test test; /* the search's own changes while it judges */
};

static struct table listed = {.limit = 1 << 16}; /* the allowed rows, by a hash of their text */
static char cells[MAX_CALLS][CELL_TEXT_SIZE];

/* Runs the test, and returns its row without the tag. The caller frees it. */
static char *make_row(const struct test *test, const struct plan *plan, bool *clean)
{
    enum call_state states[MAX_CALLS];
    char *row;
    size_t size;
    FILE *out = open_memstream(&row, &size);
    runner_describe_cells(cells);
    const struct history *history = &runner_execute(test, plan)->history;
    unsigned holding = history->holding, has_threads = history->has_threads;
    unsigned abandons = history->handover == HANDOVER_ABANDONED;
    uint16_t preceding[MAX_CONCURRENT];
    memcpy(preceding, history->outcome.preceding, sizeof preceding);
    *clean = result_passed(history->ending) && !history->blocked && !holding;
    runner_run_observers(test, states);
    runner_describe_cells(NULL);
    fprintf(out, ROW_HEAD, *clean ? runner_state(test_length(test)).leaked : 0, holding,
            has_threads, abandons);
    for (uint32_t i = 0; i < test->concurrent; i++)
        fprintf(out, " %u", preceding[i]);
    for (uint32_t i = test->prefix; i < test_length(test); i++)
        fprintf(out, CELL_START "%d%s", states[i], states[i] == CALL_RETURNED ? cells[i] : "");
    fclose(out);
    return row;
}

static void put_row(const struct lister *lister, enum row_tag tag, const struct plan *plan)
{
    bool clean;
    char *row = make_row(&lister->test, plan, &clean);
    if (plan->order && tag == ROW_ALLOWED && !clean)
        tag = ROW_UNCLEAN;
    bool known = tag == ROW_ALLOWED && (*table_at(&listed, hash_bytes(0, row, strlen(row))))++;
    if (!known || plan->order)
        fprintf(lister->out, "%c%s\n", tag, row);
    free(row);
}

static void put_schedule(const struct lister *lister, enum row_tag tag,
                         const struct schedule *schedule)
{
    struct replay_scheduler replay = replay_scheduler_make(schedule->decisions, schedule->length);
    put_row(lister, tag,
            &(struct plan){&replay.scheduler, schedule->faults, 1, SERIAL_BUDGET,
                           .memory = schedule->memory});
}

static void take_pass(struct failure_listener *listener, const struct schedule *schedule)
{
    put_schedule((struct lister *)listener, ROW_ALLOWED, schedule);
}

static uint32_t ignore_failure(struct failure_listener *listener,
                               const struct failing_execution *failure)
{
    (void)listener, (void)failure;
    return 1;
}

static void put_variations(const struct lister *lister, const struct plan *plan, enum row_tag tag,
                           unsigned inputs, unsigned count)
{
    for (unsigned number = 1; number <= count && !lister->search->shared->control.stop; number++) {
        runner_vary_inputs((struct variation){inputs, number});
        put_row(lister, tag, plan);
    }
    runner_vary_inputs((struct variation){0});
}

static void put_orders(const struct lister *lister)
{
    struct orders orders = orders_of(&lister->test, bit(lister->test.concurrent) - 1, NULL);
    const struct plan plan = {.work_budget = SERIAL_BUDGET, .order = &orders.order};
    for (unsigned count = 0; orders_next(&orders); count++) {
        put_row(lister, ROW_ALLOWED, &plan);
        if (count >= VARIED_ORDERS)
            continue;
        if (runner_execute(&lister->test, &plan)->history.inputs.digests[INPUT_RANDOM])
            put_variations(lister, &plan, ROW_OTHER_RANDOM, bit(INPUT_RANDOM), RANDOM_VARIATIONS);
        put_variations(lister, &plan, ROW_OTHER_INPUTS, bit(INPUT_CLOCK) | bit(INPUT_ADDRESS),
                       OTHER_VARIATIONS);
    }
}

/* A value that the prefix has drawn or read is different in each real run too. */
static void put_other_prefixes(const struct lister *lister)
{
    struct orders orders = orders_of(&lister->test, bit(lister->test.concurrent) - 1, NULL);
    const struct plan plan = {.work_budget = SERIAL_BUDGET, .order = &orders.order};
    orders_next(&orders);
    put_row(lister, ROW_ALLOWED, &plan);
    for (unsigned number = 1; number <= OTHER_VARIATIONS; number++) {
        runner_vary_inputs((struct variation){bit(INPUT_COUNT) - 1, number});
        bool prepared = runner_prepare(&lister->test);
        runner_vary_inputs((struct variation){0});
        if (prepared)
            put_row(lister, ROW_OTHER_INPUTS, &plan);
    }
}

static void list_outcomes(void *context, const char *line, FILE *out)
{
    struct search *search = context;
    static struct schedule schedule;
    struct lister lister = {{.failed = ignore_failure, .passed = take_pass}, search, out, {0}};
    char error[MESSAGE_SIZE], *text = strdup(line), *rest = text;
    bool parsed = test_parse(search->api, strsep(&rest, "\n"), &lister.test, error);
    bool has_schedule = rest && schedule_parse(rest, &schedule);
    free(text);
    if (!has_schedule)
        schedule_parse("", &schedule);
    runner_use_sites(&schedule);
    if (!parsed || !given_run_prefix(search, &lister.test, error))
        return;
    table_clear(&listed);
    if (has_schedule)
        put_schedule(&lister, ROW_FAILING, &schedule);
    put_orders(&lister);
    search->memory = MAX(search->memory, schedule.memory);
    explore(search, &(struct exploration){.listener = &lister.listener,
                                          .samples = true,
                                          .every_model = true,
                                          .faults = schedule.faults,
                                          .budget = EXPLORE_BUDGET});
    put_other_prefixes(&lister);
}

void outcomes_job(struct search *search)
{
    items_answer_lines(search, list_outcomes, search);
}
