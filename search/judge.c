#include "search/judge.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/effort.h"
#include "search/guards.h"
#include "search/observers.h"

/* A concurrent execution may do SLACK_FACTOR times the work of a serial one and SLACK_WORK more.
 * It counts as a hang only when it outlasts LONGEST_WORK, or twice its budget if that is more. Once
 * a function has done so, HANG_FACTOR times the budget is enough for the search, and in the same
 * loop twice the budget is. The last LOOP_EVENTS events show the loop. */
enum { SLACK_FACTOR = 16, SLACK_WORK = 8192, HANG_FACTOR = 64, LONGEST_WORK = 1 << 24 };
enum { LOOP_EVENTS = 1024, HOPELESS_SHARE = 64 };

struct judge {
    struct serial_source source; /* first, so that pointers convert */
    struct oracle oracle;
    struct search *search;
    struct serial_cache *cache;
    struct replayable seen;
    struct observer_choice observers;
    struct test given; /* the test, while its own observers are set aside */
    uint32_t function; /* the call that the execution ended in, or else its first */
    uint64_t needed;   /* a budget under which that execution would end otherwise, or 0 */
    bool is_hopeless;  /* the test is generated and outlasts a serial budget, so it shows no hang */
    bool outlasts[API_MAX_FUNCTIONS], spins[API_MAX_FUNCTIONS]; /* it has been seen to hang so */
    struct table endless; /* the code of the loops in which executions have hung */
    struct table alike;   /* the oracle's */
    struct decision decisions[MAX_DECISIONS];
};

static struct judge *judge_of(struct serial_source *source)
{
    return (struct judge *)source;
}

static const struct serial_set *run(struct serial_source *source, const struct order *order,
                                    bool every_schedule)
{
    return serial_run(judge_of(source)->cache, order, every_schedule);
}

static const struct history *run_varied(struct serial_source *source, const struct order *order,
                                        struct variation variation)
{
    runner_vary_inputs(variation);
    const struct execution *execution =
        runner_execute(judge_of(source)->oracle.test,
                       &(struct plan){.work_budget = SERIAL_BUDGET, .order = order});
    runner_vary_inputs((struct variation){0});
    return &execution->history;
}

static struct result run_resting(struct serial_source *source, const struct order *order)
{
    const struct test *test = judge_of(source)->oracle.test;
    runner_rewind();
    for (unsigned i = 0; i < order->count; i++) {
        const struct call_run *run =
            runner_call(test, test->prefix + order->calls[i], NULL, SERIAL_BUDGET);
        if (run->end != CALL_END_CLEAN && run->end != CALL_END_SKIPPED)
            return run->ending->result;
    }
    return runner_await_idle(SERIAL_BUDGET)->result;
}

static unsigned run_woken(struct serial_source *source, const struct recording *recording)
{
    struct replayable *replayable = replayable_of(recording);
    replayable->plan.wakes_at_rest = true;
    const struct history *history =
        &replayable_run(replayable, judge_of(source)->oracle.test)->history;
    replayable->plan.wakes_at_rest = false;
    return result_passed(history->ending) ? history->blocked : recording->history.blocked;
}

static uint32_t count_leaked(struct serial_source *source)
{
    return runner_state(test_length(judge_of(source)->oracle.test)).leaked;
}

/* Whether the trace ends in code that is known to loop for ever. With `learn`, it is from now on.
 */
static bool ends_in_endless_loop(struct judge *judge, const struct trace *trace, bool learn)
{
    bool known = trace->event_count >= LOOP_EVENTS;
    for (uint32_t i = trace->event_count - MIN(trace->event_count, LOOP_EVENTS);
         i < trace->event_count; i++)
        known &= (*table_at(&judge->endless, trace->events[i].pc) |= learn) != 0;
    return known;
}

static struct result run_longer(struct serial_source *source, const struct recording *recording)
{
    struct judge *judge = judge_of(source);
    if (judge->is_hopeless)
        return result_pass();
    struct replayable longer = *replayable_of(recording);
    uint64_t budget = longer.plan.work_budget, longest = MAX(2 * budget, (uint64_t)LONGEST_WORK);
    bool known = (judge->outlasts[judge->function] || guards_test_is_exposed(judge->search)) &&
                 runner_budget_factor() == 1;
    longer.plan.work_budget = 2 * budget;
    const struct execution *execution = known ? replayable_run(&longer, judge->oracle.test) : NULL;
    longer.plan.work_budget = known ? MIN(HANG_FACTOR * budget, longest) : longest;
    if (!execution || !ends_in_endless_loop(judge, &execution->trace, false))
        execution = replayable_run(&longer, judge->oracle.test);
    if (result_has_reason(execution->ending->result, REASON_BUDGET)) {
        judge->outlasts[judge->function] = true;
        ends_in_endless_loop(judge, &execution->trace, true);
    } else if (execution->work < longest / 2) {
        judge->needed = 2 * MAX(execution->work, budget);
    }
    return execution->ending->result;
}

/* Whether a hang goes away when its spin loops get their whole budget. */
static bool was_cut_short(struct judge *judge)
{
    if (judge->spins[judge->function] && runner_budget_factor() == 1)
        return false;
    runner_forget_spins();
    const struct history *history = &replayable_run(&judge->seen, judge->oracle.test)->history;
    judge->spins[judge->function] = history->blocked == judge->seen.recording.history.blocked;
    return !judge->spins[judge->function];
}

static struct state state(struct serial_source *source, const struct recording *recording)
{
    return replayable_state(replayable_of(recording), judge_of(source)->oracle.test);
}

static bool choose_observers(struct serial_source *source, const struct recording *serial,
                             enum observer_use use, bool first)
{
    struct judge *judge = judge_of(source);
    judge->observers.wants_all = use == OBSERVE_LEAKS;
    return observers_choose(judge->search, &judge->observers, replayable_of(serial), first);
}

static void set_observers_aside(struct serial_source *source, bool aside)
{
    struct judge *judge = judge_of(source);
    struct test *test = &judge->search->test;
    table_clear(&judge->alike);
    if (aside) {
        test->observers = judge->observers.given;
        test_copy(&judge->given, test);
    } else {
        test_copy(test, &judge->given);
    }
    judge->observers.given = aside ? 0 : test->observers;
}

static void observe(struct serial_source *source, const struct recording *recording,
                    struct variation variation, struct observation *observation)
{
    runner_vary_inputs(variation);
    observers_run(judge_of(source)->search, replayable_of(recording), observation);
    runner_vary_inputs((struct variation){0});
}

struct judge *judge_new(struct search *search, bool replaying)
{
    struct judge *judge = memory_reserve(sizeof *judge);
    judge->source = (struct serial_source){.run = run,
                                           .run_varied = run_varied,
                                           .run_resting = run_resting,
                                           .run_longer = run_longer,
                                           .run_woken = run_woken,
                                           .state = state,
                                           .choose_observers = choose_observers,
                                           .set_observers_aside = set_observers_aside,
                                           .observe = observe,
                                           .count_leaked = count_leaked,
                                           .constant = runner_constant};
    judge->oracle = (struct oracle){.api = search->api,
                                    .test = &search->test,
                                    .facts = search->facts,
                                    .source = &judge->source,
                                    .replaying = replaying,
                                    .excused = search->statistics->excused,
                                    .alike = &judge->alike};
    judge->search = search;
    judge->endless.limit = judge->alike.limit = 1 << 16;
    judge->cache = serial_cache_new(search);
    return judge;
}

const struct oracle *judge_oracle(const struct judge *judge)
{
    return &judge->oracle;
}

const struct serial_ending *judge_bad_ending(const struct judge *judge)
{
    return serial_last_ending(judge->cache);
}

void judge_reset(struct judge *judge)
{
    serial_clear(judge->cache);
    table_clear(&judge->alike);
    judge->needed = 0;
    judge->is_hopeless = false;
    judge->observers.given = judge->oracle.test->observers;
}

struct result judge_begin(struct judge *judge, uint64_t *work_budget)
{
    struct orders orders = orders_of(judge->oracle.test, oracle_calls(&judge->oracle), NULL);
    judge_reset(judge);
    orders_next(&orders);
    struct result usual = serial_run(judge->cache, &orders.order, false)->usual;
    bool overruns = result_has_reason(usual, REASON_BUDGET);
    uint64_t work = serial_last_ending(judge->cache)->work + 1;
    judge->is_hopeless = overruns && effort_is_spent(judge->search);
    *work_budget = SLACK_WORK + (!overruns            ? SLACK_FACTOR * work
                                 : judge->is_hopeless ? work / HOPELESS_SHARE
                                                      : work);
    if (!result_failed(usual))
        return usual;
    return oracle_is_misuse(&judge->oracle) ? result_not_runnable(REASON_MISUSE) : result_pass();
}

struct judgement judge_execution(struct judge *judge, const struct plan *plan,
                                 const struct execution *execution)
{
    struct test *test = &judge->search->test;
    bool presumed_stuck = execution->presumed_stuck;
    judge->function = test_concurrent(test)[MAX(execution->ending_call, 0)].function;
    judge->needed = 0;
    search_note_ending(judge->search, judge->function, execution->ending);
    replayable_make(&judge->seen, test, plan, execution, judge->decisions);
    if (execution->history.has_threads && result_passed(execution->history.ending) &&
        !judge->oracle.api->is_program)
        replayable_note_state(&judge->seen, test); /* the oracle will ask, and this saves a run */
    struct judgement judgement = oracle_judge(&judge->oracle, &judge->seen.recording);
    if (presumed_stuck && result_failed(judgement.result) && was_cut_short(judge)) {
        runner_distrust_spins();
        judge->needed = plan->work_budget;
        judgement = (struct judgement){.result = result_unknown(REASON_BUDGET)};
    }
    bool observed = result_failed(judgement.result) && judgement.observers;
    test->observers = observed ? judgement.observers : judge->observers.given;
    return judgement;
}

uint64_t judge_needed_budget(const struct judge *judge)
{
    return judge->needed;
}
