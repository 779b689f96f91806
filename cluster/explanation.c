#include "cluster/explanation.h"

#include "base/bits.h"
#include "cluster/steps.h"
#include "cluster/turns.h"

enum { SHOWN_FRAMES = 3 };

static const char *result_text(const struct annotated_trace *trace, uint32_t index)
{
    const struct failure_trace *raw = trace->raw;
    switch (raw->states[index]) {
    case CALL_RETURNED:
        return g_intern_string(raw->results[index]);
    case CALL_UNFINISHED:
        if (raw->failing_thread < 0)
            return "never returns";
        return raw->failing_thread == (int)trace->test->calls[index].thread ? kind_name(raw->kind)
                                                                            : "...";
    default:
        return "not run";
    }
}

static void fill_calls(struct finding *finding, const struct annotated_trace *trace)
{
    const struct test *test = trace->test;
    for (uint32_t i = 0; i < test_length(test) && !trace->api->is_program; i++) {
        bool makes = i < test->prefix &&
                     trace->api->functions[test->calls[i].function].product.kind != TYPE_VOID;
        *APPEND(finding->calls, struct shown_call) = (struct shown_call){
            shown_call_text(trace->api, test, i), makes ? "" : result_text(trace, i),
            test->calls[i].thread, i >= test->prefix + test->concurrent};
    }
}

/* The caller frees the frames. */
static struct call_path whole_path(const struct annotated_trace *trace, int stack)
{
    return stack < 0 ? (struct call_path){0}
                     : debuginfo_path(trace->debuginfo, &trace->raw->stacks[stack], PATH_WHOLE);
}

static void fill_stack(struct finding *finding, const struct annotated_trace *trace)
{
    struct call_path path = whole_path(trace, trace->raw->failing_stack);
    for (unsigned i = path.depth; i-- > 0;)
        *APPEND(finding->stack, struct location) = path.frames[i];
    g_free(path.frames);
}

G_GNUC_PRINTF(2, 3) static void say(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(finding->explanation, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

/* Returns words such as "thread 2's second ringq_pop" for a call that is not in the prefix. */
static const char *call_words(const struct annotated_trace *trace, uint32_t index)
{
    static const char *const ordinals[MAX_THREAD_CALLS] = {"first ", "second ", "third "};
    const struct test *test = trace->test;
    const struct call *call = &test->calls[index];
    const char *name = trace->api->functions[call->function].name;
    unsigned before = 0, alike = 0;
    if (!call->thread)
        return intern_printf("%s afterwards", shown_call_text(trace->api, test, index));
    for (const struct call *other = test_concurrent(test);
         other < test_concurrent(test) + test->concurrent; other++) {
        bool same = other->thread == call->thread && other->function == call->function;
        alike += same;
        before += same && other < call;
    }
    return intern_printf("thread %u's %s%s", call->thread, alike > 1 ? ordinals[before] : "", name);
}

static void explain_alternative(struct finding *finding, const struct annotated_trace *trace,
                                const struct alternative *alternative)
{
    const struct call *calls = test_concurrent(trace->test);
    const struct order *order = &alternative->order;
    g_autoptr(GString) text = g_string_new(NULL);
    if (trace->raw->alternative_count == 1)
        g_string_assign(text, order->count == 1 ? "Alone" : "In each of them");
    else if (order->count == 2)
        g_string_printf(text, "With thread %u first", calls[order->calls[0]].thread);
    for (unsigned i = 0; trace->raw->alternative_count > 1 && order->count > 2 && i < order->count;
         i++)
        g_string_append_printf(text, i ? ", %u" : "With the threads in the order %u",
                               calls[order->calls[i]].thread);
    for (uint32_t i = 0; i < alternative->difference_count; i++) {
        const struct other_result *difference = &alternative->differences[i];
        g_string_append_printf(text, "%s%s %s%s", i ? "; " : ": ",
                               call_words(trace, difference->call),
                               difference->state == CALL_UNFINISHED ? "blocks"
                               : difference->state != CALL_RETURNED ? "does not run"
                               : *difference->result                ? "gives "
                                                                    : "returns",
                               difference->result);
    }
    say(finding, "%s%s.", text->str,
        alternative->difference_count   ? ""
        : alternative->other_background ? ": the subject's own threads make other callbacks"
        : alternative->other_releases ? ": items go to the release callback another number of times"
                                      : ": they differ in what is not shown");
}

static void explain_wrong_result(struct finding *finding, const struct annotated_trace *trace)
{
    say(finding, "No serial order gives these results.");
    for (uint32_t i = 0; i < trace->raw->alternative_count; i++)
        explain_alternative(finding, trace, &trace->raw->alternatives[i]);
}

/* Names the innermost frames, since the first is often only a wrapper of malloc or free. A snapshot
 * with no frame at all is of duet's own code. */
static void explain_site(struct finding *finding, const struct annotated_trace *trace, int stack,
                         const char *verb)
{
    const struct call_path *path = trace_stack_path(trace, stack);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = path->depth; i-- > 0 && path->depth - i <= SHOWN_FRAMES;)
        g_string_append_printf(text, *path->frames[i].file ? "%s %s (%s)" : "%s %s%s",
                               text->len ? ", called by" : "in", path->frames[i].function,
                               location_text(path->frames[i]));
    if (text->len)
        say(finding, "The block was %s %s.", verb, text->str);
    else if (stack != NO_STACK && !trace->raw->stacks[stack].depth)
        say(finding, "The block was %s by the test, in an argument or a callback.", verb);
}

static bool has_own_threads(const struct annotated_trace *trace)
{
    for (int i = 0; i < trace_length(trace); i++)
        if (trace_event(trace, i)->event.thread > MAX_TEST_THREADS)
            return true;
    return false;
}

/* A thread waits for a condition with a lock held, which it may do in a serial order too. */
static bool is_lockout(const struct annotated_trace *trace)
{
    const struct traced_wait *waits = trace->raw->waits;
    for (const struct traced_wait *wait = waits; wait < waits + MAX_THREADS; wait++)
        if (wait->waits && wait->holder >= 0 && waits[wait->holder].waits &&
            waits[wait->holder].holder < 0)
            return trace->raw->kind == KIND_DEADLOCK;
    return false;
}

/* Returns why the failure counts as a bug. With threads of the subject's own, a serial order has
 * many schedules, and some of them may fail too. */
static const char *contrast(const struct annotated_trace *trace)
{
    if (trace->raw->first_unlock != NO_EVENT)
        return "The second unlock releases the lock of any thread that has taken it meanwhile.";
    if (trace->api->is_program)
        return "The program fails under this schedule.";
    if (has_own_threads(trace) || is_lockout(trace))
        return "Other schedules of the same calls end well.";
    return trace->raw->kind == KIND_LEAK ? "No serial order leaves as much."
                                         : "No serial order does this.";
}

static void explain_kind(struct finding *finding, const struct annotated_trace *trace)
{
    static const char *const sentences[KIND_COUNT] = {
        [KIND_DEADLOCK] = "A thread waits for a lock that will never be released.",
        [KIND_HANG] = "A call never returns.",
        [KIND_LOCK_MISUSE] = ("The call returns with a lock held. On other paths it does not, and "
                              "no function releases it."),
        [KIND_LEAK] = "Memory is left that nothing points to.",
        [KIND_DATA_RACE] = ("Nothing orders these two accesses, which is a data race in C11. No "
                            "wrong result was seen."),
    };
    const struct failure_trace *raw = trace->raw;
    if (raw->kind == KIND_HANG && raw->failing_thread <= 0 && trace->api->is_program)
        say(finding, "The program never ends under this schedule.");
    else if (raw->failing_thread > 0)
        say(finding, "Thread %s %s. %s", steps_thread_name(trace, (unsigned)raw->failing_thread),
            raw->message, contrast(trace));
    else if (!raw->failing_thread)
        say(finding, "Afterwards, an observer %s. It does not after any serial order.",
            raw->message);
    else if (raw->kind == KIND_WRONG_RESULT)
        explain_wrong_result(finding, trace);
    else if (raw->kind == KIND_LEAK && raw->abandons)
        say(finding, "The work that was handed over is lost: its callback is never made. %s",
            contrast(trace));
    else if (raw->kind == KIND_LOCK_MISUSE || raw->kind == KIND_DATA_RACE)
        say(finding, "%s", sentences[raw->kind]);
    else if (sentences[raw->kind])
        say(finding, "%s %s", sentences[raw->kind], contrast(trace));
    if (raw->made_stack == NO_STACK && raw->freed_stack != NO_STACK &&
        raw->stack_count < MAX_STACKS)
        say(finding, "The block was made before the test, when the subject was set up.");
    explain_site(finding, trace, raw->made_stack, "made");
    explain_site(finding, trace, raw->freed_stack, "freed");
    FOR_EACH_BIT (fault, raw->faults)
        say(finding, "It takes %s.", fault_name(fault));
    if (raw->memory == MEMORY_TSO)
        say(finding,
            "It takes weak memory: a load overtakes its thread's earlier store. x86 does that.");
    else if (raw->memory == MEMORY_C11)
        say(finding, "It takes weak memory. C11 allows it, so the compiler or a processor such as "
                     "Arm may do it. It was not seen under x86's model.");
}

static const char *order_name(unsigned flags)
{
    return flags & EVENT_SEQ_CST       ? "seq_cst"
           : !(flags & EVENT_RELEASES) ? "acquire"
           : flags & EVENT_ACQUIRES    ? "acq_rel"
                                       : "release";
}

/* A change is made where the operation itself is, even if that is a wrapper with many callers. */
static const char *change_text(const struct annotated_trace *trace,
                               const struct order_change *change)
{
    const struct event *event = &trace_event(trace, (int)change->event)->event;
    struct location location = debuginfo_locate(trace->debuginfo, change->code);
    const char *operation =
        intern_printf("the %s %s",
                      event->kind == EVENT_FENCE    ? "fence"
                      : event->kind == EVENT_STORE  ? "store"
                      : event->kind == EVENT_UPDATE ? "update"
                      : event->flags & EVENT_LOCKED ? "failed compare-and-swap"
                                                    : "load",
                      location.line ? intern_printf("at %s", location_text(location))
                                    : intern_printf("in %s", location.function));
    if (change->adds_fence)
        return intern_printf("put %s %s fence before %s",
                             *order_name(change->flags) == 'a' ? "an" : "a",
                             order_name(change->flags), operation);
    return intern_printf("make %s %s", operation, order_name(change->flags | event->flags));
}

static void explain_advice(struct finding *finding, const struct annotated_trace *trace)
{
    const struct strengthening *advice = &trace->raw->advice;
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < advice->count; i++)
        g_string_append_printf(text, "%s%s", i ? ", and " : "",
                               change_text(trace, &advice->changes[i]));
    if (advice->count)
        say(finding, "To remove it from this test, %s.", text->str);
}

/* Mentions each constructor call whose arguments say how the object may be used. */
static void explain_construction(struct finding *finding, const struct annotated_trace *trace)
{
    for (uint32_t i = 0; i < trace->test->prefix; i++) {
        const struct function *function = &trace->api->functions[trace->test->calls[i].function];
        const struct param *params = api_params(trace->api, function->params);
        bool chosen = false;
        for (uint32_t j = 0; j < function->params.count; j++)
            chosen |= params[j].required || params[j].fixed || params[j].meaning == MEANS_FLAGS;
        if (chosen && (function->role == ROLE_CONSTRUCTOR || function->role == ROLE_INITIALISER))
            say(finding, "It shows with the constructor's arguments as in %s.",
                ((struct shown_call *)finding->calls->pdata[i])->text);
    }
}

static void explain_output(struct finding *finding, const struct annotated_trace *trace)
{
    enum { SHOWN_OUTPUT = 4 };
    g_autofree char *output = g_utf8_make_valid(
        trace->raw->output, (gssize)strnlen(trace->raw->output, OUTPUT_TAIL_SIZE));
    g_auto(GStrv) lines = g_strsplit(g_strstrip(output), "\n", 0);
    unsigned count = trace->raw->kind == KIND_DATA_RACE ? 0 : g_strv_length(lines);
    if (count)
        say(finding, "Its output ends with:");
    for (unsigned i = count - MIN(count, SHOWN_OUTPUT); i < count; i++)
        say(finding, "> %s", lines[i]);
}

void explanation_fill(struct finding *finding, const struct annotated_trace *trace,
                      const struct suspect *cause)
{
    finding->kind = trace->raw->kind;
    finding->location = cause->location;
    finding->field = cause->field;
    finding->test = g_intern_string(trace->failure->test);
    finding->schedule = g_intern_string(trace->failure->schedule);
    finding->preemptions = trace->raw->preemptions;
    finding->faults = trace->raw->faults;
    finding->memory =
        trace->raw->memory == MEMORY_SC ? NULL : memory_model_name(trace->raw->memory);
    fill_calls(finding, trace);
    fill_stack(finding, trace);
    explain_kind(finding, trace);
    explain_advice(finding, trace);
    explain_output(finding, trace);
    explain_construction(finding, trace);
    steps_fill(finding, trace, cause);
    turns_fill(finding, trace);
}
