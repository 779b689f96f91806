#include "driver/reproducers.h"

#include "driver/directory.h"
#include "driver/pool.h"
#include "model/test_parse.h"
#include "model/test_print.h"
#include "report/report.h"

/* The call that differs from a reference is made the one concurrent call, since that is judged. */
static bool parse(const struct api *api, const struct finding *finding, struct test *test)
{
    char reason[MESSAGE_SIZE];
    if (!finding->sequential)
        return test_parse(api, finding->test, test, reason);
    if (!test_parse_sequence(api, finding->test, test, reason) || !test->prefix)
        return false;
    test->calls[--test->prefix].thread = test->concurrent = 1;
    return true;
}

struct batch {
    struct run *run;
    const struct subject *subject;
    const char *out;
    struct deadline deadline;
};

/* `authority` is the build that says which outcomes are allowed. */
static bool write_some(const struct batch *batch, struct subject *authority, bool sequential,
                       GError **error)
{
    const struct subject *subject = batch->subject;
    const struct reproduced reproduced = {subject->api, subject->details, subject->recipe};
    g_autofree struct test *test = g_new(struct test, 1);
    g_autoptr(GPtrArray) findings = g_ptr_array_new(), lines = list_new();
    FOR_EACH (struct finding, finding, batch->run->findings) {
        if (finding->sequential != sequential || !parse(subject->api, finding, test))
            continue;
        g_ptr_array_add(findings, finding);
        g_ptr_array_add(lines, sequential
                                   ? test_text(subject->api, test)
                                   : g_strjoin("\n", finding->test, finding->schedule, NULL));
    }
    if (!lines->len)
        return true;
    g_autoptr(GPtrArray) answers = pool_ask(authority, &(struct request){.job = JOB_OUTCOMES},
                                            lines, batch->deadline, NULL, error);
    for (unsigned i = 0; answers && i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (i >= answers->len || !*list_at(answers, i)) {
            list_add(
                batch->run->notes,
                intern_printf(
                    "%s has no reproducer, since the run ended before its outcomes were listed",
                    finding->id));
            continue;
        }
        parse(subject->api, finding, test);
        struct reproducer *reproducer =
            reproducer_make(finding, test, list_at(answers, i), &reproduced);
        bool written = directory_write_reproducer(batch->out, finding, reproducer, error);
        reproducer_free(reproducer);
        if (!written)
            return false;
    }
    return answers;
}

bool reproducers_write(struct run *run, struct subject *subject, struct subject *reference,
                       const char *out, struct deadline deadline, GError **error)
{
    const struct batch batch = {run, subject, out, deadline};
    return subject->api->is_program || (write_some(&batch, subject, false, error) &&
                                        (!reference || write_some(&batch, reference, true, error)));
}
