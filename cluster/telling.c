/* The calls of a finding with their results, and the sentences that say what is wrong. */
#include "base/bits.h"
#include "cluster/cluster.h"
#include "cluster/story.h"

#include <stdio.h>
#include <stdlib.h>

static const char *result_text(const struct story *story, uint32_t index)
{
    const struct narrative *narrative = story->narrative;
    switch (narrative->states[index]) {
    case CALL_RETURNED:
        return g_intern_string(narrative->results[index]);
    case CALL_UNFINISHED:
        if (narrative->failing_thread < 0)
            return "never returns";
        return narrative->failing_thread == (int)story->test->calls[index].thread
                   ? kind_name(narrative->kind)
                   : "...";
    default:
        return "not run";
    }
}

const char *cluster_call_text(const struct api *api, const struct test *test, uint32_t index)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    test_print_call(out, api, test, index);
    fclose(out);
    return g_intern_string(text);
}

static void fill_calls(struct finding *finding, const struct story *story)
{
    const struct test *test = story->test;
    for (uint32_t i = 0; i < test_length(test); i++) {
        bool makes = i < test->prefix &&
                     story->api->functions[test->calls[i].function].product.kind != TYPE_VOID;
        *APPEND(finding->calls, struct shown_call) = (struct shown_call){
            cluster_call_text(story->api, test, i), makes ? "" : result_text(story, i),
            test->calls[i].thread, i >= test->prefix + test->concurrent};
    }
}

static void fill_stack(struct finding *finding, const struct story *story)
{
    struct frame frames[MAX_FRAMES];
    const struct told_event failing = {.moment = story->narrative->failing_moment};
    for (unsigned i = story_frames(story, story_moment(story, &failing), frames); i-- > 0;)
        *APPEND(finding->stack, struct location) = debuginfo_locate(story->debuginfo, frames[i].pc);
}

G_GNUC_PRINTF(2, 3) static void say(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(finding->explanation, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void explain_wrong_result(struct finding *finding, const struct narrative *narrative)
{
    g_autoptr(GString) alternatives = g_string_new(NULL);
    for (uint32_t i = 0; i < narrative->alternative_count; i++)
        g_string_append_printf(alternatives, "%s(%s)", i ? " or " : "", narrative->alternatives[i]);
    say(finding, "No serial order gives this. They give %s%s.", alternatives->str,
        narrative->alternative_count == MAX_ALTERNATIVES ? ", among others" : "");
}

static void explain_kind(struct finding *finding, const struct story *story)
{
    static const char *const sentences[KIND_COUNT] = {
        [KIND_DEADLOCK] = "A thread waits for a lock that will never be released. No serial order "
                          "blocks like this.",
        [KIND_HANG] = "A call never returns, though it does when the calls run one after another.",
        [KIND_LOCK_MISUSE] = "The call returns with a lock held. On other paths it does not, and "
                             "no function releases it.",
        [KIND_LEAK] = "Memory is left that nothing points to. No serial order leaves as much.",
        [KIND_DATA_RACE] = "Nothing orders these two accesses, which is a data race in C11. No "
                           "wrong result was seen.",
    };
    const struct narrative *narrative = story->narrative;
    if (narrative->failing_thread > 0)
        say(finding, "Thread %s %s. No serial order does.",
            steps_thread_name((unsigned)narrative->failing_thread), narrative->message);
    else if (!narrative->failing_thread)
        say(finding, "Afterwards, an observer %s. It does not after any serial order.",
            narrative->message);
    else if (narrative->kind == KIND_WRONG_RESULT)
        explain_wrong_result(finding, narrative);
    else if (sentences[narrative->kind])
        say(finding, "%s", sentences[narrative->kind]);
    FOR_EACH_BIT (fault, narrative->faults)
        say(finding, "It takes %s.", fault_name(fault));
}

/* The arguments of constructors that say how an object is to be used. */
static void explain_construction(struct finding *finding, const struct story *story)
{
    for (uint32_t i = 0; i < story->test->prefix; i++) {
        const struct function *function = &story->api->functions[story->test->calls[i].function];
        const struct param *params = api_params(story->api, function->params);
        bool chosen = false;
        for (uint32_t j = 0; j < function->params.count; j++)
            chosen |= params[j].required || params[j].fixed || params[j].meaning == MEANS_FLAGS;
        if (chosen && (function->role == ROLE_CONSTRUCTOR || function->role == ROLE_INITIALISER))
            say(finding, "It shows with the constructor's arguments as in %s.",
                ((struct shown_call *)finding->calls->pdata[i])->text);
    }
}

void telling_fill(struct finding *finding, const struct story *story, const struct suspect *cause)
{
    finding->kind = story->narrative->kind;
    finding->location = cause->location;
    finding->field = cause->field;
    finding->test = g_intern_string(story->witness->test);
    finding->schedule = g_intern_string(story->witness->schedule);
    finding->preemptions = story->narrative->preemptions;
    finding->faults = story->narrative->faults;
    fill_calls(finding, story);
    fill_stack(finding, story);
    explain_kind(finding, story);
    explain_construction(finding, story);
    steps_fill(finding, story, cause);
}
