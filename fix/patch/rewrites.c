/* Repairs that change one or two statements. */
#include "fix/patch/proposal.h"

#define WAITS "(?i)\\b\\w*(cond|cv|cnd)\\w*wait\\w*\\s*\\(|\\b\\w*wait\\w*cond\\w*\\s*\\("
#define WAKES "(?i)signal|broadcast|wake|notify"

static const char *text_of(const struct proposer *proposer, const struct statement *statement)
{
    return source_text(proposer->source, statement->begin, statement->end);
}

static bool matches(const char *pattern, const char *text)
{
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static unsigned deeds_of(const struct proposer *proposer, const struct statement *statement)
{
    return evidence_deeds(proposer->evidence, proposer->source, statement);
}

static void propose_text(const struct proposer *proposer, const struct statement *statement,
                         const char *text, const char *what)
{
    struct edits edits = edits_start(proposer->source);
    edits_replace(&edits, statement->begin, statement->end, text);
    proposal_add(proposer, &edits, "%s at line %u of %s", what, statement->line,
                 statement->routine->name);
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    g_autoptr(GString) changed = g_string_new(text);
    g_string_replace(changed, old, new, 1);
    return g_intern_string(changed->str);
}

static void propose_stronger_call(const struct proposer *proposer, const struct statement *call)
{
    static const char wake_all[] = "wake every waiter", exclude[] = "take the lock for writing";
    static const struct {
        const char *weak, *strong, *what;
    } names[] = {{"signal", "broadcast", wake_all}, {"SIGNAL", "BROADCAST", wake_all},
                 {"Signal", "Broadcast", wake_all}, {"notify_one", "notify_all", wake_all},
                 {"wake1", "wake", wake_all},       {"rdlock", "wrlock", exclude},
                 {"RDLOCK", "WRLOCK", exclude},     {"read_lock", "write_lock", exclude}};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (strstr(call->callee, names[i].weak))
            propose_text(proposer, call,
                         replaced(text_of(proposer, call), names[i].weak, names[i].strong),
                         names[i].what);
}

static void propose_for_if(const struct proposer *proposer, const struct statement *choice)
{
    const struct statement *branch = choice->parts->pdata[0];
    const char *text = text_of(proposer, choice);
    if (choice->parts->len > 1 || !g_str_has_prefix(text, "if"))
        return;
    if ((deeds_of(proposer, branch) & LINE_WAITS) || matches(WAITS, text_of(proposer, branch)))
        propose_text(proposer, choice, replaced(text, "if", "while"), "wait in a loop");
    if (branch->kind == STATEMENT_BLOCK && branch->parts->len == 1)
        branch = branch->parts->pdata[0];
    if (matches(WAKES, branch->callee))
        propose_text(proposer, choice, text_of(proposer, branch), "always wake a waiter");
}

static bool has_jump(const struct statement *outer)
{
    FOR_EACH (const struct statement, statement, outer->routine->statements)
        if (statement_holds(outer, statement) &&
            (statement_jumps(statement) || statement->kind == STATEMENT_LABEL))
            return true;
    return false;
}

/* This moves a signal under the lock, a callback out of it, or a flag behind what it announces. */
static void propose_swap(const struct proposer *proposer, const struct statement *first,
                         const struct statement *second)
{
    bool same_lock = locking_role(proposer->locking, first) &&
                     locking_role(proposer->locking, second) &&
                     first->arguments == second->arguments;
    if (!(first->callee || second->callee) || same_lock || has_jump(first) || has_jump(second))
        return;
    struct edits edits = edits_start(proposer->source);
    unsigned rank = 0;
    g_ptr_array_find(proposer->routines, first->routine, &rank);
    edits.is_long_shot = rank >= proposer->blamed;
    edits_replace(&edits, first->begin, first->end, text_of(proposer, second));
    edits_replace(&edits, second->begin, second->end, text_of(proposer, first));
    proposal_add(proposer, &edits, "swap the statements at lines %u and %u of %s", first->line,
                 second->line, first->routine->name);
}

/* Where both locks are of one kind, callers may give them in either order. */
static void propose_address_order(const struct proposer *proposer, const struct statement *first)
{
    const struct statement *second = NULL;
    FOR_EACH (const struct statement, other, first->routine->statements)
        if (!second && other->begin > first->begin && locking_role(proposer->locking, other))
            second = other;
    if (!second || second->callee != first->callee || second->arguments == first->arguments ||
        strchr(first->arguments, ','))
        return;
    struct edits edits = edits_start(proposer->source);
    for (unsigned i = 0; i < 2; i++) {
        const struct statement *own = i ? second : first, *other = i ? first : second;
        const char *choice = intern_printf("(%s < %s ? %s : %s)", first->arguments,
                                           second->arguments, own->arguments, other->arguments);
        edits_replace(
            &edits, own->begin, own->end,
            replaced(text_of(proposer, own), intern_printf("(%s)", own->arguments), choice));
    }
    proposal_add(proposer, &edits, "take the locks of %s in the order of their addresses",
                 first->routine->name);
}

/* The file shows how it wakes waiters. Each way is tried before the statement. */
static void propose_wakeups(const struct proposer *proposer, const struct statement *next)
{
    g_autoptr(GRegex) wait =
        g_regex_new("\\b(\\w*(?:cond|cnd)_)(?:timed)?wait\\s*\\(([^,;]*),", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(wait, proposer->source->text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *wakeup = g_match_info_expand_references(match, "\\1broadcast(\\2);", NULL);
        struct edits edits = edits_start(proposer->source);
        edits_surround(&edits, next, wakeup, NULL, NULL);
        proposal_add(proposer, &edits, "wake the waiters at line %u of %s", next->line,
                     next->routine->name);
    }
}

static void propose_for_unlock(const struct proposer *proposer, const struct statement *unlock)
{
    enum kind kind = proposer->evidence->finding->kind;
    if (kind == KIND_HANG)
        propose_wakeups(proposer, unlock);
    if (kind != KIND_LOCK_MISUSE)
        return;
    struct edits edits = edits_start(proposer->source);
    locking_remove(proposer->locking, &edits, unlock);
    proposal_add(proposer, &edits, "remove the unlock at line %u of %s", unlock->line,
                 unlock->routine->name);
}

static void propose_for_statement(const struct proposer *proposer,
                                  const struct statement *statement)
{
    const struct statement *next = statement_sibling(statement, 1);
    enum lock_role role = locking_role(proposer->locking, statement);
    if (next && statement->parent->kind == STATEMENT_BLOCK &&
        (deeds_of(proposer, statement) || deeds_of(proposer, next)))
        propose_swap(proposer, statement, next);
    if (statement->kind == STATEMENT_IF && statement->parts->len)
        propose_for_if(proposer, statement);
    if (statement->callee)
        propose_stronger_call(proposer, statement);
    if (role == ROLE_TAKES)
        propose_address_order(proposer, statement);
    if (role == ROLE_GIVES)
        propose_for_unlock(proposer, statement);
    /* A callee may have done the unlock. */
    if (statement->kind == STATEMENT_RETURN && statement->parent == statement->routine->body &&
        proposer->evidence->finding->kind == KIND_HANG &&
        deeds_of(proposer, statement->parent) & LINE_LOCKS)
        propose_wakeups(proposer, statement);
}

static const char *last_word(const char *expression)
{
    const char *word = expression + strlen(expression);
    while (word > expression && (g_ascii_isalnum(word[-1]) || word[-1] == '_'))
        word--;
    return *word ? word : expression;
}

/* All updates of one field become atomic together. */
static void propose_atomic(const struct proposer *proposer, const struct update *seen)
{
    struct edits edits = edits_start(proposer->source);
    FOR_EACH (const struct routine, routine, proposer->source->routines) {
        FOR_EACH (const struct update, update, routine->updates) {
            const char *operation = update->adds ? "add" : "sub";
            if (g_str_equal(last_word(update->target), last_word(seen->target)))
                edits_replace(&edits, update->begin, update->end,
                              intern_printf("__atomic_%s_%s(&%s, %s, __ATOMIC_SEQ_CST)",
                                            update->gives_old ? "fetch" : operation,
                                            update->gives_old ? operation : "fetch", update->target,
                                            update->amount));
        }
    }
    proposal_add(proposer, &edits, "make the updates of %s atomic", last_word(seen->target));
}

static void propose_for_variables(const struct proposer *proposer, const struct routine *routine)
{
    FOR_EACH (const struct update, update, routine->updates) {
        bool is_local = false;
        FOR_EACH (const struct local, local, routine->locals)
            is_local |= local->name == update->target && !local->is_static;
        if (!is_local && (deeds_of(proposer, &(struct statement){.line = update->line,
                                                                 .last_line = update->line}) &
                          LINE_SHARES_DATA))
            propose_atomic(proposer, update);
    }
    FOR_EACH (const struct local, local, routine->locals) {
        if (!g_str_has_prefix(proposer->source->text + local->begin, "static") ||
            !list_has(proposer->evidence->scratch, local->name))
            continue;
        struct edits edits = edits_start(proposer->source);
        edits_replace(&edits, local->begin, local->begin + (unsigned)strlen("static"),
                      "static __thread");
        proposal_add(proposer, &edits, "give each thread its own %s in %s", local->name,
                     routine->name);
    }
}

void propose_rewrites(const struct proposer *proposer)
{
    FOR_EACH (const struct routine, routine, proposer->routines) {
        propose_for_variables(proposer, routine);
        FOR_EACH (const struct statement, statement, routine->statements)
            if (statement->parent)
                propose_for_statement(proposer, statement);
    }
}
