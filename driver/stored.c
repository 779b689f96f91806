#include "driver/stored.h"

#include "driver/collect.h"
#include "driver/directory.h"
#include "driver/failures.h"
#include "driver/pool.h"

bool stored_open(struct stored_finding *stored, const char *out, const char *id, GError **error)
{
    *stored = (struct stored_finding){.run = directory_load(out, error)};
    stored->finding = stored->run ? run_find(stored->run, id, error) : NULL;
    if (!stored->finding)
        return false;
    if (*stored->run->compiler)
        g_setenv("CC", stored->run->compiler, false);
    stored->subject = subject_open(
        config_from_json(stored->run->config, "the report's configuration", error), out, error);
    return stored->subject;
}

void stored_close(struct stored_finding *stored)
{
    subject_close(stored->subject);
    run_free(stored->run);
}

const struct failure_record *stored_replay(const struct stored_finding *stored, bool gdb,
                                           GError **error)
{
    const struct finding *finding = stored->finding;
    const struct pool_job job = {.request = {.job = JOB_REPLAY}, .workers = 1, .gdb = gdb};
    const char *problem;
    if (finding->sequential) {
        refuse(error, "%s is a sequential difference, and has no schedule", finding->id);
        return NULL;
    }
    const struct posting posting = failures_posting(finding);
    const struct failure_record *record = failures_post(stored->subject, &posting, &problem);
    if (record && !pool_run(stored->subject, &job, error))
        return NULL;
    /* The user may quit gdb at any point, which is no problem with the test. */
    if (record && (!gdb || record->result.state == RESULT_NOT_RUNNABLE))
        problem = failures_problem(record);
    if (!problem)
        return record;
    g_set_error(error, DUET_ERROR, STATUS_GAPS, "%s could not be checked again: %s", finding->id,
                problem);
    return NULL;
}

struct finding *stored_replayed_finding(const struct stored_finding *stored,
                                        const struct failure_record *record)
{
    const struct finding *old = stored->finding;
    struct run *run = run_new();
    collect_findings(run, stored->subject, NULL);
    struct finding *finding = run->findings->len ? g_ptr_array_steal_index(run->findings, 0) : NULL;
    run_free(run);
    /* One failure says less about its cause than the whole run did, so the stored cause is kept. */
    if (finding && (!record->refound || finding->location.function == old->location.function)) {
        finding->id = old->id;
        finding->unguarded = old->unguarded;
        finding->location.function = old->location.function;
        finding->verdict = old->verdict;
        finding->why = old->why;
        finding->accepted = old->accepted;
        finding->seen_before = true;
    }
    return finding;
}

const char *stored_mark(const char *out, const char *id, enum verdict verdict, const char *why,
                        GError **error)
{
    struct run *run = directory_load(out, error);
    struct finding *finding = run ? run_find(run, id, error) : NULL;
    if (finding) {
        finding->verdict = verdict;
        finding->why = why;
    }
    const char *marked =
        finding && verdicts_store(VERDICTS_FILE, finding, error) ? finding->id : NULL;
    run_free(run);
    return marked;
}
