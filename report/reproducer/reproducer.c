#include "report/reproducer/reproducer.h"

#include "base/bits.h"
#include "report/reproducer/callbacks.h"
#include "report/reproducer/calls.h"
#include "report/reproducer/heading.h"
#include "report/reproducer/preempt.h"

EMBED(main_text, "report/reproducer/main.in.c");

enum { ROUNDS = 2000, SLOW_ROUNDS = 200, LONG_PREFIX = 12 };

#define UNDER_DUET(statement) "#ifdef DUET_TEST\n    " statement "\n#endif\n"
#define LET_THREADS_REST "    usleep(10000); /* the library's threads come to rest */\n"

struct writer {
    GString *out;
    const struct draft *draft;
    const struct expectation *expectation;
    const GPtrArray *statements; /* a list for each call */
    uint32_t threads;
};

#define PUT(...) g_string_append_printf(writer->out, __VA_ARGS__)

const char *reproducer_file_name(const struct finding *finding, enum reproducer_file file)
{
    return intern_printf("%s_%s.c", file == REPRODUCER_TEST ? "test" : "preempt", finding->id);
}

/* Returns the condition under which the objects that a call takes are there, or NULL. */
static char *guard_of(const struct writer *writer, uint32_t index)
{
    const struct draft *draft = writer->draft;
    g_autoptr(GPtrArray) conditions = list_new();
    for (uint32_t i = draft->test->prefix; i < index && writer->expectation->may_skip[index]; i++)
        if (call_uses(draft->api, &draft->test->calls[index], i) &&
            calls_product_is_valid(draft, i))
            list_add(conditions, calls_product_is_valid(draft, i));
    return conditions->len ? list_join(conditions, " && ") : NULL;
}

static void put_call(const struct writer *writer, uint32_t index)
{
    g_autofree char *guard = guard_of(writer, index);
    bool counts = writer->expectation->counts_callbacks && index >= writer->draft->test->prefix;
    if (counts)
        PUT("    " CALLBACK_COUNT " = 0;\n");
    if (guard)
        PUT("    if (%s) {\n", guard);
    FOR_EACH (const char, statement, (const GPtrArray *)writer->statements->pdata[index])
        PUT("    %s%s\n", guard ? "    " : "", statement);
    if (guard)
        PUT("    }\n");
    if (counts)
        PUT("    %s = " CALLBACK_COUNT ";\n", terms_callback_count(index));
}

static void put_thread(const struct writer *writer, uint32_t thread)
{
    const struct test *test = writer->draft->test;
    unsigned faults = writer->draft->finding->faults;
    PUT("\nstatic void *thread_%u(void *unused)\n{\n    wait_for_the_others();\n", thread);
    if (has_bit(faults, FAULT_TIMEOUT))
        PUT(UNDER_DUET("duet_allow_timeouts();"));
    if (has_bit(faults, FAULT_ALLOCATION))
        PUT(UNDER_DUET("duet_allow_failed_allocations();"));
    for (uint32_t i = test->prefix; i < test->prefix + test->concurrent; i++) {
        if (test->calls[i].thread != thread)
            continue;
        if (has_bit(writer->expectation->timed_starts, i - test->prefix))
            PUT("    %s = ++moments;\n", expectation_moment(i, false));
        put_call(writer, i);
        if (has_bit(writer->expectation->timed_ends, i - test->prefix))
            PUT("    %s = ++moments;\n", expectation_moment(i, true));
        if (writer->expectation->blocked->len)
            PUT("    %s++;\n", expectation_counter(thread));
    }
    if (writer->expectation->checks_locks)
        PUT(UNDER_DUET("CU_ASSERT(duet_locks_held() == 0);"));
    PUT("    return unused;\n}\n");
}

static void put_predicate(const struct writer *writer, const char *name, const GPtrArray *outcomes)
{
    if (!outcomes->len)
        return;
    PUT("\nstatic bool %s(void)\n{\n    return ", name);
    for (unsigned i = 0; i < outcomes->len; i++)
        PUT(outcomes->len > 1 ? "%s(%s)" : "%s%s", i ? " ||\n           " : "",
            list_at(outcomes, i));
    PUT(";\n}\n");
}

/* The subject's threads rest between the calls, as they do in a search. The work that the last call
 * hands them is still to do when the test's threads start. */
static void put_prefix(const struct writer *writer)
{
    const struct draft *draft = writer->draft;
    uint32_t count = draft->test->prefix;
    bool has_threads = writer->expectation->has_threads;
    uint32_t explored = count - (count && draft_function(draft, count - 1)->role == ROLE_OPERATION);
    PUT("%s", draft->preparation->str);
    for (uint32_t i = 0; i < draft->api->function_count; i++)
        if (draft->api->functions[i].role == ROLE_SETUP)
            PUT("    %s();\n", draft->api->functions[i].name);
    for (uint32_t i = 0; i <= count; i++) {
        if (has_threads ? i == explored : i == count && count > LONG_PREFIX)
            PUT(UNDER_DUET("duet_start_exploring();"));
        if (i < count)
            put_call(writer, i);
        if (has_threads && i < explored)
            PUT(LET_THREADS_REST);
    }
}

/* Under duet, a sleep ends only when no other thread can go on. */
static void put_wait(const struct writer *writer)
{
    const struct test *test = writer->draft->test;
    g_autoptr(GPtrArray) counters = list_new();
    for (uint32_t thread = 1; thread <= writer->threads; thread++)
        list_add(counters, expectation_counter(thread));
    g_autofree char *sum = list_join(counters, " + ");
    PUT("    do {\n        usleep(10000);\n        if (calls_may_stay_blocked())\n            "
        "return;\n"
        "        CU_ASSERT_FATAL(++waits < 200);\n    } while (%s < %u);\n",
        sum, test->concurrent);
}

static void put_concurrent_part(const struct writer *writer)
{
    PUT("\n    pthread_barrier_init(&starting_line, NULL, %u);\n", writer->threads);
    for (uint32_t i = 0; i < writer->threads; i++)
        PUT("    pthread_create(&threads[%u], NULL, thread_%u, NULL);\n", i, i + 1);
    if (writer->expectation->blocked->len)
        put_wait(writer);
    for (uint32_t i = 0; i < writer->threads; i++)
        PUT("    pthread_join(threads[%u], NULL);\n", i);
    PUT("\n");
}

static void put_test(const struct writer *writer)
{
    const struct expectation *expectation = writer->expectation;
    const struct test *test = writer->draft->test;
    PUT("\nstatic void test_calls(void)\n{\n");
    if (writer->threads)
        PUT("    pthread_t threads[%u];\n%s", writer->threads,
            expectation->blocked->len ? "    int waits = 0;\n" : "");
    put_prefix(writer);
    if (writer->threads)
        put_concurrent_part(writer);
    for (uint32_t i = test->prefix + (writer->threads ? test->concurrent : 0);
         i < test_length(test); i++) {
        PUT("%s", expectation->has_threads ? LET_THREADS_REST : "");
        put_call(writer, i);
    }
    if (expectation->finished->len)
        PUT("    CU_ASSERT(outcome_is_allowed());\n");
    else
        PUT("    CU_PASS(\"the calls have returned\");\n");
    if (expectation->needs_callback)
        PUT("    CU_ASSERT(" CALLBACK_COUNT " > 0);\n");
    if (writer->draft->finding->kind == KIND_LEAK)
        PUT("%s" UNDER_DUET("CU_ASSERT(duet_leaked_blocks() <= %u);"),
            expectation->has_threads ? LET_THREADS_REST : "", expectation->leaked);
    PUT("}\n");
}

static void put_moments(const struct writer *writer)
{
    uint32_t first = writer->draft->test->prefix;
    if (!writer->expectation->timed_ends)
        return;
    PUT("static _Atomic int moments");
    FOR_EACH_BIT (call, writer->expectation->timed_starts)
        PUT(", %s", expectation_moment(first + call, false));
    FOR_EACH_BIT (call, writer->expectation->timed_ends)
        PUT(", %s", expectation_moment(first + call, true));
    PUT(";\n");
}

static void put_definitions(const struct writer *writer)
{
    const struct draft *draft = writer->draft;
    const struct expectation *expectation = writer->expectation;
    bool uses_built_in = false;
    for (uint32_t i = 0; i < test_length(draft->test); i++)
        uses_built_in |= draft_function(draft, i)->built_in;
    if (uses_built_in)
        PUT("\n%s", api_built_ins(draft->api));
    PUT("\n%s", draft->variables->str);
    for (uint32_t i = draft->test->prefix; i < test_length(draft->test); i++)
        if (expectation->counts_callbacks)
            PUT("static int %s;\n", terms_callback_count(i));
    for (uint32_t thread = 1; thread <= writer->threads && expectation->blocked->len; thread++)
        PUT("static _Atomic int %s;\n", expectation_counter(thread));
    put_moments(writer);
    if (writer->threads)
        PUT("pthread_barrier_t starting_line;\n");
    if (expectation->counts_callbacks || expectation->needs_callback)
        PUT("static %s int " CALLBACK_COUNT ";\n",
            expectation->needs_callback ? "_Atomic" : "__thread");
    callbacks_define(writer->out, draft,
                     expectation->counts_callbacks || expectation->needs_callback);
    if (writer->threads)
        PUT("\nstatic void wait_for_the_others(void)\n{\n    if (ROUNDS)\n"
            "        pthread_barrier_wait(&starting_line);\n}\n");
    for (uint32_t thread = 1; thread <= writer->threads; thread++)
        put_thread(writer, thread);
    put_predicate(writer, "outcome_is_allowed", expectation->finished);
    if (writer->threads)
        put_predicate(writer, "calls_may_stay_blocked", expectation->blocked);
    put_test(writer);
}

/* `body` is the text that follows, and may use some of duet's functions. */
static void put_settings(const struct writer *writer, const char *body)
{
    static const struct {
        const char *result, *name;
    } offered[] = {{"void", "duet_start_exploring"},
                   {"void", "duet_allow_timeouts"},
                   {"void", "duet_allow_failed_allocations"},
                   {"int", "duet_locks_held"},
                   {"int", "duet_leaked_blocks"}};
    bool is_slow = writer->expectation->has_threads || writer->expectation->blocked->len;
    PUT("\n#ifdef DUET_TEST\n#define ROUNDS 0 /* duet runs the test under each schedule */\n");
    for (size_t i = 0; i < LENGTH(offered); i++)
        if (strstr(body, intern_printf("%s()", offered[i].name)))
            PUT("%s %s(void);\n", offered[i].result, offered[i].name);
    if (writer->draft->copies_strings)
        PUT("char *duet_copy_string(const char *);\n#define strdup duet_copy_string\n");
    PUT("#elif !defined ROUNDS\n#define ROUNDS %d\n#endif\n", !writer->threads ? 1
                                                              : is_slow        ? SLOW_ROUNDS
                                                                               : ROUNDS);
}

static struct reproducer *write_draft(struct draft *draft, const char *rows)
{
    const struct test *test = draft->test;
    g_autoptr(GPtrArray) statements =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GString) body = g_string_new(NULL);
    for (uint32_t i = 0; i < test_length(test); i++)
        g_ptr_array_add(statements, calls_spell(draft, i));
    struct expectation expectation = expectation_make(draft, rows);
    struct writer writer = {
        body, draft, &expectation, statements,
        draft->finding->sequential ? 0 : test_concurrent(test)[test->concurrent - 1].thread};
    put_definitions(&writer);
    writer.out = g_string_new(NULL);
    heading_put(writer.out, draft, &expectation);
    put_settings(&writer, body->str);
    g_string_append_printf(writer.out, "%s%s", body->str, main_text);
    struct reproducer *reproducer = g_new(struct reproducer, 1);
    reproducer->sources[REPRODUCER_TEST] = g_string_free(writer.out, false);
    reproducer->sources[REPRODUCER_PREEMPT] = preempt_source(draft, &expectation);
    expectation_clear(&expectation);
    return reproducer;
}

struct reproducer *reproducer_make(const struct finding *finding, const struct test *test,
                                   const char *rows, const struct reproduced *subject)
{
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL),
                          callbacks = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) variables = g_string_new(NULL), preparation = g_string_new(NULL);
    g_autoptr(GPtrArray) items = list_new();
    struct draft draft = {.api = subject->api,
                          .subject = subject,
                          .finding = finding,
                          .test = test,
                          .types = types,
                          .callbacks = callbacks,
                          .items = items,
                          .variables = variables,
                          .preparation = preparation};
    return write_draft(&draft, rows);
}

void reproducer_free(void *reproducer)
{
    for (size_t i = 0; i < REPRODUCER_FILES; i++)
        g_free(((struct reproducer *)reproducer)->sources[i]);
    g_free(reproducer);
}
