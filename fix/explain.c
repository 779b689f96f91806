#include "fix/explain.h"

static GPtrArray *describe_damage(const struct repair *repair, const struct annotated_trace *trace)
{
    GPtrArray *sentences = list_new();
    for (uint32_t i = 0; trace && i < MIN(repair->count, MAX_PATCHES); i++) {
        const struct patch *patch = &repair->patches[i];
        if (patch->event >= trace->raw->event_count) {
            list_add(sentences,
                     "a field that is written past the end of the trace that duet keeps");
            continue;
        }
        const struct traced_event *event = trace_event(trace, (int)patch->event);
        struct place_name name = trace_name(trace, event);
        struct location location = trace_locate(trace, event);
        list_add(sentences,
                 intern_printf("%s is %s; %s would be valid",
                               name.shown ? name.shown
                                          : intern_printf("what %s writes", location.function),
                               steps_value(trace, event, patch->before),
                               steps_value(trace, event, patch->after)));
    }
    return sentences;
}

/* The first failure in the log is the stored one, and the repair is of its state. */
static struct advice *advise(struct subject *subject, const char *test, enum kind kind)
{
    const struct repair *repair = &subject->channel.output->repair;
    g_autoptr(GPtrArray) failures = failures_confirmed(subject);
    g_autoptr(GPtrArray) traces =
        trace_annotate_all(subject_debuginfo(subject), subject->api, failures);
    struct advice *advice = g_new(struct advice, 1);
    advice->test = g_intern_string(test);
    advice->kind = kind;
    advice->repair = repair->state;
    advice->enumeration = subject->channel.output->enumeration;
    if (advice->enumeration == ENUMERATION_COMPLETE &&
        failures->len < failure_log_count(failures_log(subject)))
        advice->enumeration = ENUMERATION_UNFINISHED;
    advice->damage = describe_damage(repair, traces->len ? traces->pdata[0] : NULL);
    g_autoptr(GPtrArray) ways = g_ptr_array_new();
    /* The enumeration has found the first again, but maybe with another race. */
    for (unsigned i = traces->len > 1 && kind != KIND_DATA_RACE; i < traces->len; i++)
        g_ptr_array_add(ways, traces->pdata[i]);
    advice->regions = regions_find(ways, kind);
    advice->traces = g_steal_pointer(&traces);
    advice->failures = g_steal_pointer(&failures);
    return advice;
}

struct advice *explain_finding(const struct stored_finding *stored, uint32_t workers,
                               GError **error)
{
    const struct pool_job enumerate = {.request = {.job = JOB_ENUMERATE}, .workers = 1};
    const struct pool_job replay = {.request = {.job = JOB_REPLAY}, .workers = workers};
    const struct failure_record *record = stored_replay(stored, false, error);
    if (!record || !record_is_confirmed(record) || !pool_run(stored->subject, &enumerate, error) ||
        !pool_run(stored->subject, &replay, error))
        return NULL;
    struct advice *advice = advise(stored->subject, record->test, record->kind);
    if (!pool_interrupted())
        return advice;
    explain_free(advice);
    g_set_error(error, DUET_ERROR, STATUS_GAPS, "interrupted, so %s is not explained",
                stored->finding->id);
    return NULL;
}

void explain_free(struct advice *advice)
{
    g_array_unref(advice->regions.list);
    g_ptr_array_unref(advice->damage);
    g_ptr_array_unref(advice->traces);
    g_ptr_array_unref(advice->failures);
    g_free(advice);
}
