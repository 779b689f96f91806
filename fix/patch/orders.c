/* Repairs for weak memory: stronger orders and new fences, where worker/advice.c has found that
 * they remove the failure from its test. Other tests may need more, so stronger patches follow. */
#include "fix/patch/proposal.h"

#define ORDER "\\b(memory_order_|__ATOMIC_)(?i:relaxed|consume|acquire|release|acq_rel|seq_cst)\\b"

static const char *order_name(unsigned flags)
{
    return flags & EVENT_SEQ_CST       ? "seq_cst"
           : !(flags & EVENT_RELEASES) ? "acquire"
           : flags & EVENT_ACQUIRES    ? "acq_rel"
                                       : "release";
}

static const char *spelled_order(bool as_c11, unsigned flags)
{
    g_autofree char *upper = g_ascii_strup(order_name(flags), -1);
    return as_c11 ? intern_printf("memory_order_%s", order_name(flags))
                  : intern_printf("__ATOMIC_%s", upper);
}

static const char *fence(const struct source *source, unsigned flags)
{
    bool as_c11 = strstr(source->text, "memory_order_");
    return intern_printf("%satomic_thread_fence(%s);", as_c11 ? "" : "__",
                         spelled_order(as_c11, flags));
}

/* Changes the orders that are named between two places, all of them or just the one at `only`.
 * Returns how many are named there. */
static unsigned change_orders(struct edits *edits, unsigned begin, unsigned end, unsigned only,
                              unsigned flags)
{
    g_autoptr(GRegex) order = g_regex_new(ORDER, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    const char *text = edits->source->text;
    unsigned count = 0;
    for (g_regex_match_full(order, text, end, (int)begin, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL), count++) {
        int from, to;
        g_match_info_fetch_pos(match, 0, &from, &to);
        if (only == UINT_MAX || only == count)
            edits_replace(edits, (unsigned)from, (unsigned)to,
                          spelled_order(text[from] == 'm', flags));
    }
    return count;
}

/* A fence before a store does for its release, and one after a load for its acquire. */
static void add_fences(struct edits *edits, const struct statement *statement, unsigned flags)
{
    const char *text = fence(edits->source, flags);
    edits_surround(edits, statement, flags & (EVENT_RELEASES | EVENT_SEQ_CST) ? text : NULL, NULL,
                   flags & (EVENT_ACQUIRES | EVENT_SEQ_CST) ? text : NULL);
}

/* The condition of a loop also follows the end of its body, and that of a `do` follows nothing
 * else.
 */
static void add_fence_before(struct edits *edits, const struct statement *statement, unsigned flags)
{
    const struct statement *last = statement->kind == STATEMENT_LOOP && statement->parts->len
                                       ? statement->parts->pdata[0]
                                       : NULL;
    const char *text = fence(edits->source, flags);
    if (!last || !g_str_has_prefix(edits->source->text + statement->begin, "do"))
        edits_surround(edits, statement, text, NULL, NULL);
    if (last && last->kind == STATEMENT_BLOCK)
        last = last->parts->len ? last->parts->pdata[last->parts->len - 1] : NULL;
    if (last)
        edits_surround(edits, last, NULL, NULL, text);
}

static void propose_advice(const struct proposer *proposer, const struct annotated_trace *trace,
                           bool by_fences)
{
    const struct strengthening *advice = &trace->raw->advice;
    struct edits edits = edits_start(proposer->source);
    for (const struct order_change *change = advice->changes;
         change < advice->changes + advice->count; change++) {
        const struct event *event = &trace_event(trace, (int)change->event)->event;
        struct location location = debuginfo_locate(trace->debuginfo, change->code);
        const struct statement *statement =
            location.file == proposer->source->path
                ? source_statement_at(proposer->source, location.line)
                : NULL;
        if (!statement)
            continue;
        unsigned which = event->kind == EVENT_LOAD && (event->flags & EVENT_LOCKED);
        unsigned end = statement->parts->len && statement->line == location.line
                           ? ((const struct statement *)statement->parts->pdata[0])->begin
                           : statement->end;
        if (change->adds_fence)
            add_fence_before(&edits, statement, change->flags);
        else if (by_fences || change_orders(&edits, statement->begin, end, which,
                                            change->flags | event->flags) <= which)
            add_fences(&edits, statement, change->flags);
    }
    proposal_add(proposer, &edits, by_fences ? "add fences" : "order the accesses");
}

void propose_orders(const struct proposer *proposer)
{
    const struct source *source = proposer->source;
    FOR_EACH (const struct annotated_trace, trace, proposer->evidence->advice->traces) {
        propose_advice(proposer, trace, false);
        propose_advice(proposer, trace, true);
    }
    struct edits edits = edits_start(source);
    FOR_EACH (const struct routine, routine, proposer->routines)
        change_orders(&edits, routine->body->begin, routine->body->end, UINT_MAX, EVENT_SEQ_CST);
    proposal_add(proposer, &edits, "make the functions that take part sequentially consistent");
    edits = edits_start(source);
    change_orders(&edits, 0, (unsigned)strlen(source->text), UINT_MAX, EVENT_SEQ_CST);
    proposal_add(proposer, &edits, "make the file sequentially consistent");
}
