/* Causes, findings and ids, from hand-made traces. No worker runs: a tiny library is compiled only
 * so that the traces have functions, lines and variables to refer to. */
#include "cluster/cluster.h"
#include "tests/fixture.h"

#include <dlfcn.h>

enum { MAX_EVENTS = 32 };

/* The functions of the API are on lines 2 to 4. */
static const char source[] = "int count, total, first_lock, second_lock;\n"
                             "void add(void) {}\n"
                             "void get(void) {}\n"
                             "void reset(void) {}\n"
                             "void helper(void) {}\n";
static const char *const functions[] = {"add", "get", "reset"};

static struct api api;
static void *library;
static GPtrArray *modules, *failures;
static struct finding *finding_of[4];
static struct run *run;

static void free_failure(void *data)
{
    struct failure *failure = data;
    g_free(failure->trace.events);
    g_free(failure->trace.stacks);
    g_free(failure);
}

static void begin(void)
{
    fixture_begin();
    fixture_write("lib.c", source);
    EXPECT_EXIT(0, "cc -g -O0 -shared -fPIC -o lib.so lib.c");
    g_clear_pointer(&library, dlclose);
    g_clear_pointer(&modules, g_ptr_array_unref);
    g_clear_pointer(&failures, g_ptr_array_unref);
    library = dlopen("./lib.so", RTLD_NOW);
    CU_ASSERT_FATAL(library != NULL);
    modules = list_new();
    list_add(modules, "lib.so");
    failures = g_ptr_array_new_with_free_func(free_failure);
    api.function_count = G_N_ELEMENTS(functions);
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        g_strlcpy(api.functions[i].name, functions[i], NAME_SIZE);
}

static uint64_t offset_of(const char *symbol)
{
    Dl_info info = {0};
    void *address = dlsym(library, symbol);
    CU_ASSERT_FATAL(dladdr(address, &info));
    return (uintptr_t)address - (uintptr_t)info.dli_fbase;
}

/* Starts a failure of one call on each of two threads. It stands for 10 executions of 2 tests. */
static struct failure *fail(enum kind kind, const char *first, const char *second)
{
    struct failure *failure = APPEND(failures, struct failure);
    failure->test = intern_printf("{ %s() } || { %s() }", first, second);
    failure->schedule = "0//12";
    failure->count = 10;
    failure->tests = 2;
    struct failure_trace *trace = &failure->trace;
    trace->kind = kind;
    trace->failing_thread = trace->fatal_event = trace->first_unlock = trace->failing_stack = -1;
    trace->made_stack = trace->freed_stack = NO_STACK;
    trace->states[0] = trace->states[1] = CALL_RETURNED;
    trace->events = g_new0(struct traced_event, MAX_EVENTS);
    trace->stacks = g_new0(struct stack_snapshot, MAX_EVENTS);
    for (unsigned thread = 0; thread < MAX_THREADS; thread++)
        trace->waits[thread].holder = -1;
    return failure;
}

/* `path` names the functions on the stack, the outermost first, with '/' between them. */
static struct traced_event make_event(struct failure *failure, uint16_t thread, const char *path,
                                      enum event_kind kind, const char *variable)
{
    g_auto(GStrv) names = g_strsplit(path, "/", 0);
    struct stack_snapshot *stack = &failure->trace.stacks[failure->trace.stack_count];
    stack->depth = g_strv_length(names);
    for (uint32_t i = 0; i < stack->depth; i++)
        stack->frames[i].pc =
            offset_of(names[stack->depth - 1 - i]) + 1 + (kind == EVENT_UNLOCK && !i);
    return (struct traced_event){.event = {.address = offset_of(variable),
                                           .pc = stack->frames[0].pc,
                                           .size = sizeof(int),
                                           .kind = (uint8_t)kind,
                                           .thread = thread},
                                 .call = (int16_t)(thread - 1),
                                 .stack = (int16_t)failure->trace.stack_count++,
                                 .shared = true};
}

/* Appends an event, and returns its index. */
static uint32_t event(struct failure *failure, uint16_t thread, const char *path,
                      enum event_kind kind, const char *variable)
{
    failure->trace.events[failure->trace.event_count] =
        make_event(failure, thread, path, kind, variable);
    return failure->trace.event_count++;
}

/* Appends a critical section with one access, and returns the index of the access. */
static uint32_t locked(struct failure *failure, uint16_t thread, const char *function,
                       const char *path, enum event_kind kind)
{
    event(failure, thread, function, EVENT_LOCK, "first_lock");
    uint32_t access = event(failure, thread, path, kind, "count");
    event(failure, thread, function, EVENT_UNLOCK, "first_lock");
    return access;
}

static void preempt(struct failure *failure, uint32_t pause, uint32_t resume)
{
    failure->trace.events[pause].pauses = failure->trace.events[resume].resumes = true;
    failure->trace.preemptions++;
}

static void wait_for(struct failure *failure, uint16_t thread, const char *path, const char *lock,
                     int holder)
{
    failure->trace.states[thread - 1] = CALL_UNFINISHED;
    failure->trace.waits[thread] =
        (struct traced_wait){true, holder, make_event(failure, thread, path, EVENT_LOCK, lock)};
}

static void race(struct failure *failure, uint32_t earlier, uint32_t later)
{
    struct failure_trace *trace = &failure->trace;
    trace->races[trace->race_count++] = (struct traced_race){earlier, later};
    failure->signature =
        race_signature(trace->events[earlier].event.pc, trace->events[later].event.pc);
}

/* Thread 1 increments `count` with no lock. In between, `partner` writes it under the lock. */
static struct failure *lose_update(enum kind kind, const char *function, const char *path,
                                   const char *partner)
{
    struct failure *failure = fail(kind, function, partner);
    uint32_t read = event(failure, 1, path, EVENT_READ, "count");
    uint32_t other = locked(failure, 2, partner, partner, EVENT_WRITE);
    preempt(failure, read, event(failure, 1, path, EVENT_WRITE, "count"));
    race(failure, read, other);
    return failure;
}

/* Clusters the failures. Returns "kind function field" for each finding, the most harmful first. */
static const char *causes(void)
{
    struct debuginfo *debuginfo = debuginfo_open(modules);
    g_autoptr(GPtrArray) lines = list_new();
    run_free(run);
    run = run_new();
    memset(finding_of, 0, sizeof finding_of);
    findings_add(run, &api, failures, debuginfo, NULL, finding_of);
    debuginfo_close(debuginfo);
    run_rank(run);
    FOR_EACH (const struct finding, finding, run->findings)
        list_add(lines, intern_printf("%s %s %s", kind_name(finding->kind),
                                      finding->location.function, finding->field));
    g_autofree char *text = list_join(lines, "; ");
    return g_intern_string(text);
}

/* The digits are those of `printf 'ringq_pop ringq.lock' | sha256sum`. */
TEST(an_id_is_a_hash_of_the_cause)
{
    EXPECT_TEXT(findings_id("ringq_pop ringq.lock", 0), "7ffca1");
    EXPECT_TEXT(findings_id("ringq_pop ringq.lock", 1), "b47ce6");
}

TEST(the_side_of_a_race_that_has_no_lock_is_the_cause)
{
    begin();
    lose_update(KIND_WRONG_RESULT, "add", "add", "reset");
    if (!EXPECT_TEXT(causes(), "wrong-result add count"))
        return;
    const struct finding *finding = finding_of[0];
    g_autoptr(GString) steps = g_string_new(NULL);
    FOR_EACH (const struct shown_step, step, finding->steps)
        g_string_append_printf(steps, "%s %s:%u %s\n", step->thread, step->location.file,
                               step->location.line, step->action);
    EXPECT_TEXT(finding->id, "eaf527");
    EXPECT_TEXT(steps->str, "1 lib.c:2 reads count = 0\n"
                            "2 lib.c:4 writes count = 0, returns\n"
                            "1 lib.c:2 writes count = 0, returns\n");
}

TEST(partners_and_kinds_make_clusters_of_one_finding)
{
    begin();
    lose_update(KIND_WRONG_RESULT, "add", "add", "reset");
    lose_update(KIND_WRONG_RESULT, "add", "add", "get");
    lose_update(KIND_CRASH, "add", "add", "get");
    lose_update(KIND_CRASH, "add", "add", "get");
    if (!EXPECT_TEXT(causes(), "crash add count"))
        return;
    CU_ASSERT(finding_of[0] == finding_of[1] && finding_of[0] == finding_of[3]);
    EXPECT_TEXT(finding_of[0]->id, "eaf527");
    CU_ASSERT_EQUAL(finding_of[0]->clusters->len, 3);
    CU_ASSERT_EQUAL(finding_failures(finding_of[0]), 40);
}

TEST(two_fields_in_one_function_are_two_findings)
{
    begin();
    lose_update(KIND_CRASH, "add", "add", "reset");
    struct failure_trace *trace = &lose_update(KIND_WRONG_RESULT, "add", "add", "reset")->trace;
    for (uint32_t i = 0; i < trace->event_count; i++)
        if (trace->events[i].event.address == offset_of("count"))
            trace->events[i].event.address = offset_of("total");
    EXPECT_TEXT(causes(), "crash add count; wrong-result add total");
}

TEST(a_shared_helper_is_the_cause_unless_some_caller_locks_around_it)
{
    begin();
    lose_update(KIND_CRASH, "add", "add/helper", "reset");
    struct failure *second = lose_update(KIND_WRONG_RESULT, "get", "get/helper", "reset");
    EXPECT_TEXT(causes(), "crash helper count");
    locked(second, 2, "reset", "reset/helper", EVENT_READ);
    EXPECT_TEXT(causes(), "crash add count; wrong-result get count");
}

TEST(with_no_race_the_window_between_two_critical_sections_is_the_cause)
{
    begin();
    struct failure *failure = fail(KIND_WRONG_RESULT, "reset", "get");
    uint32_t check = locked(failure, 2, "get", "get", EVENT_READ);
    locked(failure, 1, "reset", "reset", EVENT_WRITE);
    uint32_t act = locked(failure, 2, "get", "get", EVENT_WRITE);
    preempt(failure, check + 1, act - 1);
    EXPECT_TEXT(causes(), "wrong-result get count");
}

TEST(a_deadlock_blames_the_call_that_locks_against_the_usual_order)
{
    begin();
    struct failure *failure = fail(KIND_DEADLOCK, "add", "reset");
    event(failure, 1, "add", EVENT_LOCK, "first_lock");
    event(failure, 2, "reset", EVENT_LOCK, "second_lock");
    wait_for(failure, 1, "add", "second_lock", 2);
    wait_for(failure, 2, "reset", "first_lock", 1);
    EXPECT_TEXT(causes(), "deadlock reset first_lock");
}

TEST(a_kept_lock_is_one_cause_behind_its_wrapper_and_its_victims)
{
    static const char *const victims[] = {"get", "reset"};
    begin();
    for (size_t i = 0; i < G_N_ELEMENTS(victims); i++) {
        struct failure *failure = fail(KIND_DEADLOCK, "add", victims[i]);
        event(failure, 1, "add/helper", EVENT_LOCK, "first_lock");
        event(failure, 1, "add", EVENT_READ, "count");
        wait_for(failure, 2, intern_printf("%s/helper", victims[i]), "first_lock", 1);
    }
    struct failure *alone = fail(KIND_LOCK_MISUSE, "add", "add");
    event(alone, 1, "add/helper", EVENT_LOCK, "first_lock");
    event(alone, 1, "add", EVENT_READ, "count");
    EXPECT_TEXT(causes(), "deadlock add first_lock");
}

TEST(a_second_unlock_blames_the_function_that_reaches_both)
{
    begin();
    struct failure *failure = fail(KIND_LOCK_MISUSE, "add", "get");
    event(failure, 1, "add", EVENT_LOCK, "first_lock");
    failure->trace.first_unlock = (int)event(failure, 1, "add/helper", EVENT_UNLOCK, "first_lock");
    failure->trace.failing_stack = make_event(failure, 1, "add", EVENT_UNLOCK, "first_lock").stack;
    failure->trace.failing_thread = 1;
    EXPECT_TEXT(causes(), "lock-misuse add first_lock");
}

TEST(a_call_that_holds_its_lock_is_the_victim_of_one_that_does_not)
{
    begin();
    struct failure *failure = fail(KIND_WRONG_RESULT, "add", "reset");
    event(failure, 1, "add", EVENT_LOCK, "first_lock");
    uint32_t read = event(failure, 1, "add", EVENT_READ, "count");
    event(failure, 2, "reset", EVENT_WRITE, "count");
    preempt(failure, read, event(failure, 1, "add", EVENT_WRITE, "count"));
    event(failure, 1, "add", EVENT_UNLOCK, "first_lock");
    EXPECT_TEXT(causes(), "wrong-result reset count");
}

TEST(the_user_of_a_freed_block_is_the_cause_and_not_the_call_that_frees_it)
{
    begin();
    struct failure *failure = fail(KIND_USE_AFTER_FREE, "get", "reset");
    uint32_t found = locked(failure, 1, "get", "get", EVENT_READ);
    locked(failure, 2, "reset", "reset", EVENT_WRITE);
    event(failure, 2, "reset", EVENT_FREE, "total");
    preempt(failure, found + 1, event(failure, 1, "get/helper", EVENT_READ, "total"));
    EXPECT_TEXT(causes(), "use-after-free get count");
}

TEST(a_thread_that_is_left_waiting_blames_the_call_that_did_not_wake_it)
{
    begin();
    struct failure *failure = fail(KIND_HANG, "get", "add");
    event(failure, 1, "get", EVENT_LOCK, "first_lock");
    event(failure, 1, "get", EVENT_READ, "count");
    event(failure, 1, "get", EVENT_WAIT, "total");
    event(failure, 1, "get", EVENT_UNLOCK, "first_lock");
    locked(failure, 2, "add", "add/helper", EVENT_WRITE);
    wait_for(failure, 1, "get", "total", -1);
    EXPECT_TEXT(causes(), "hang add total");
}

TEST(a_call_that_shares_nothing_with_a_hang_is_not_its_cause)
{
    begin();
    struct failure *failure = fail(KIND_HANG, "add", "get");
    uint32_t read = event(failure, 1, "add", EVENT_LOAD, "count");
    failure->trace.events[event(failure, 3, "helper", EVENT_STORE, "count")].call = NO_CALL;
    preempt(failure, read, event(failure, 1, "add", EVENT_STORE, "count"));
    event(failure, 2, "get", EVENT_LOAD, "total");
    event(failure, 2, "get", EVENT_WAIT, "total");
    wait_for(failure, 2, "get", "total", -1);
    EXPECT_PART(causes(), "hang get");
}

TEST(an_observer_that_only_shows_a_retry_is_the_cause)
{
    begin();
    struct failure *failure = fail(KIND_WRONG_RESULT, "add", "reset");
    struct traced_event *events = failure->trace.events;
    failure->test = "{ add() } || { reset() }; get()";
    failure->trace.by_observer = true;
    uint32_t load = event(failure, 1, "add", EVENT_LOAD, "count");
    event(failure, 2, "reset", EVENT_UPDATE, "count");
    uint32_t swap = event(failure, 1, "add", EVENT_LOAD, "count");
    event(failure, 1, "add", EVENT_UPDATE, "count");
    preempt(failure, load, swap);
    EXPECT_TEXT(causes(), "wrong-result add count");
    events[swap].event.flags = EVENT_LOCKED;
    events[swap].after = 1;
    EXPECT_TEXT(causes(), "wrong-result get ");
}

TEST(a_race_that_is_marked_expected_joins_no_other_cause)
{
    begin();
    lose_update(KIND_WRONG_RESULT, "add", "add", "reset");
    struct failure *lone = fail(KIND_DATA_RACE, "get", "add");
    uint32_t write = event(lone, 1, "get", EVENT_WRITE, "count");
    race(lone, write, event(lone, 2, "add", EVENT_READ, "count"));
    EXPECT_TEXT(causes(), "wrong-result add count");
    lone->expected = true;
    EXPECT_TEXT(causes(), "wrong-result add count; data-race get count");
}

TEST(a_lone_race_joins_the_harmful_failure_that_has_it)
{
    begin();
    lose_update(KIND_DATA_RACE, "add", "add", "reset");
    lose_update(KIND_DATA_RACE, "get", "get", "reset");
    lose_update(KIND_WRONG_RESULT, "add", "add", "reset");
    EXPECT_TEXT(causes(), "wrong-result add count; data-race get count");
    CU_ASSERT(finding_of[0] == finding_of[2] && finding_of[0] != finding_of[1]);
}

TEST(with_no_debug_information_the_unexplained_call_is_the_cause)
{
    begin();
    lose_update(KIND_WRONG_RESULT, "add", "add", "reset")->trace.unexplained = 1 << 1;
    fail(KIND_CRASH, "add", "absent");
    g_ptr_array_set_size(modules, 0);
    EXPECT_TEXT(causes(), "wrong-result reset ");
    CU_ASSERT_PTR_NULL(finding_of[1]);
}
