#include "search/observe.h"

#include "oracle/oracle.h"
#include "runner/queue.h"

enum { READER_CALLS = 12, MAX_SEQUENCES = 64, VARIATIONS = 16, SLOW_OBSERVER = 16 };

/* What one sequence of observers returned. It stops at the first that does not end cleanly. */
struct observation {
    uint32_t count;
    enum kind kind; /* of the last, or KIND_COUNT */
    bool broken;
    uint64_t work; /* of the slowest */
    struct result results[MAX_OBSERVERS];
};

static uint32_t first_observer(void)
{
    return worker.test.prefix + worker.test.concurrent;
}

static void observe(const struct recording *recording, struct observation *observation)
{
    recording_revisit(recording);
    observation->kind = KIND_COUNT;
    observation->broken = false;
    observation->work = 0;
    for (observation->count = 0; observation->count < worker.test.observers;) {
        uint32_t at = observation->count++;
        enum call_end end = runner_call(first_observer() + at, &observation->results[at], NULL,
                                        (uint64_t)OBSERVER_BUDGET * engine.patience);
        observation->work = MAX(observation->work, engine_work());
        if (end == CALL_END_CLEAN || end == CALL_END_SKIPPED)
            continue;
        observation->broken = end != CALL_END_BLOCKED;
        if (end == CALL_END_BLOCKED || engine.ending.end == END_BUDGET)
            observation->kind = KIND_HANG;
        else if (engine.ending.end == END_FAILED)
            observation->kind = engine.ending.kind;
        return;
    }
}

static bool is_excused(uint32_t observer)
{
    uint32_t function = worker.test.calls[first_observer() + observer].function;
    return worker.api->functions[function].weakness == WEAK_ANY || subject.facts[function].varies;
}

/* How many observers it takes to tell the two apart; 0 when they do not. An observer that breaks
 * after a serial order is a misuse, and proves nothing. */
static uint32_t difference(const struct observation *seen, const struct observation *serial)
{
    for (uint32_t i = 0; i < seen->count && i < serial->count; i++) {
        bool last = i + 1 == seen->count;
        if ((serial->broken && i + 1 == serial->count) ||
            (last && seen->broken && seen->kind == KIND_COUNT))
            return 0;
        if (last && seen->broken)
            return seen->kind == KIND_HANG && serial->work > OBSERVER_BUDGET / SLOW_OBSERVER
                       ? 0
                       : i + 1;
        if (seen->results[i].state != serial->results[i].state ||
            (!is_excused(i) && !oracle_result_fits(&seen->results[i], &serial->results[i])))
            return i + 1;
    }
    return 0;
}

static bool follows_chance(const struct recording *serial, const struct observation *usual)
{
    static struct observation varied;
    bool follows = false;
    for (chance.variation = 1; chance.variation <= VARIATIONS && !follows; chance.variation++) {
        observe(serial, &varied);
        follows = difference(&varied, usual);
    }
    chance.variation = 0;
    return follows;
}

/* On a difference, cuts the test's observers down to those that show it. */
static enum kind compare(const struct recording *recording, struct recording *const *serials,
                         uint32_t count)
{
    static struct observation seen, serial;
    uint32_t needed = 0;
    if (!worker.test.observers)
        return KIND_COUNT;
    observe(recording, &seen);
    bool chancy = chance.random_drawn || (chance.time_read && chance.time_moved);
    for (uint32_t i = 0; i < count; i++) {
        observe(serials[i], &serial);
        uint32_t length = difference(&seen, &serial);
        if (!length || (chancy && follows_chance(serials[i], &serial)))
            return KIND_COUNT;
        needed = MAX(needed, length);
    }
    worker.test.observers = needed;
    return needed == seen.count && seen.kind != KIND_COUNT ? seen.kind : KIND_WRONG_RESULT;
}

static bool may_observe(uint32_t function)
{
    enum role role = worker.api->functions[function].role;
    return worker_may_call(function) && !subject.facts[function].lends_lock &&
           (role == ROLE_OPERATION || role == ROLE_DESTRUCTOR || role == ROLE_CONSTRUCTOR);
}

static bool is_reader(uint32_t function)
{
    const struct facts *facts = &subject.facts[function];
    return facts->returns && !facts->mutates && !facts->blocks &&
           worker.api->functions[function].role == ROLE_OPERATION;
}

/* The first of the test's observers that breaks or changes the state, or their count. */
static uint32_t first_false_reader(struct recording *serial)
{
    static struct observation observation;
    uint64_t state = recording_state(serial)->hash;
    observe(serial, &observation);
    if (observation.broken || observation.kind != KIND_COUNT)
        return observation.count - 1;
    if (state_hash(first_observer()) == state)
        return worker.test.observers;
    recording_revisit(serial);
    uint32_t at = 0;
    for (; at + 1 < worker.test.observers; at++) {
        runner_call(first_observer() + at, observation.results, NULL, OBSERVER_BUDGET);
        if (state_hash(first_observer()) != state)
            break;
    }
    subject.facts[worker.test.calls[first_observer() + at].function].mutates = true;
    return at;
}

/* The calls that change nothing and end well after a serial order. */
static uint32_t gather_readers(struct recording *serial, struct call readers[MAX_READERS])
{
    uint32_t count = 0, functions = 0;
    for (uint32_t function = 0; function < worker.api->function_count; function++)
        functions += may_observe(function) && is_reader(function);
    for (uint32_t function = 0; function < worker.api->function_count; function++)
        if (may_observe(function) && is_reader(function))
            count += gen_observers(&worker.gen, &worker.test, function, readers + count,
                                   MIN(MAX(2 * MAX_READERS / (functions + 2), 1),
                                       MIN(READER_CALLS, MAX_READERS - count)));
    while (count) {
        worker.test.observers = count;
        memcpy(&worker.test.calls[first_observer()], readers, count * sizeof *readers);
        uint32_t at = first_false_reader(serial);
        if (at == count)
            break;
        memmove(readers + at, readers + at + 1, (--count - at) * sizeof *readers);
    }
    return count;
}

/* The readers alone come first; then each other function, followed by the readers. */
enum kind observe_difference(const struct recording *seen, struct recording *const *serials,
                             uint32_t count)
{
    static struct call readers[MAX_READERS];
    struct test *test = &worker.test;
    if (test->observers)
        return compare(seen, serials, count);
    uint32_t reader_count = gather_readers(serials[0], readers), sequences = 0;
    test->observers = reader_count;
    enum kind kind = compare(seen, serials, count);
    for (uint32_t function = 0;
         function < worker.api->function_count && kind == KIND_COUNT && sequences < MAX_SEQUENCES;
         function++) {
        if (!may_observe(function) || is_reader(function))
            continue;
        test->observers =
            gen_observers(&worker.gen, test, function, &test->calls[first_observer()], MAX_PROBES);
        if (!test->observers)
            continue;
        if (worker.api->functions[function].role != ROLE_DESTRUCTOR) {
            memcpy(&test->calls[test_length(test)], readers, reader_count * sizeof *readers);
            test->observers += reader_count;
        }
        sequences++;
        kind = compare(seen, serials, count);
    }
    if (kind == KIND_COUNT)
        test->observers = 0;
    return kind;
}
