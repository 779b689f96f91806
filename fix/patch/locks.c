#include "fix/patch/locks.h"

enum { MAX_BORROWED = 3, MAX_WRAPPER = 12 };

static bool is_like(const char *pattern, const char *name)
{
    return g_regex_match_simple(pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static enum lock_role role_by_name(const char *callee)
{
    if (is_like("init|destroy|create|free|try|assert|wait|block|clock", callee))
        return ROLE_OTHER;
    return is_like("unlock", callee) ? ROLE_GIVES
           : is_like("lock", callee) ? ROLE_TAKES
                                     : ROLE_OTHER;
}

static enum lock_role role_by_deeds(unsigned deeds)
{
    deeds &= LINE_LOCKS | LINE_UNLOCKS | LINE_WAITS;
    return deeds == LINE_LOCKS ? ROLE_TAKES : deeds == LINE_UNLOCKS ? ROLE_GIVES : ROLE_OTHER;
}

/* A function that does more than a wrapper would is no way to take a lock, although a thread may be
 * seen to block in it. */
static bool may_wrap_lock(const struct source *source, const struct statement *call)
{
    const struct routine *callee = source_routine(source, call->callee);
    return !callee || callee->statements->len <= MAX_WRAPPER;
}

/* It goes by the name of the call, of what a macro calls, or of the one call that a wrapper is. */
static enum lock_role role_by_names(const struct source *source, const struct statement *call)
{
    const struct routine *callee = source_routine(source, call->callee);
    const struct statement *wrapped =
        callee && callee->body->parts->len == 1 ? callee->body->parts->pdata[0] : NULL;
    const char *names[] = {call->callee, call->expansion, wrapped ? wrapped->expansion : NULL};
    enum lock_role role = ROLE_OTHER;
    for (size_t i = 0; i < G_N_ELEMENTS(names) && !role; i++)
        role = names[i] ? role_by_name(names[i]) : ROLE_OTHER;
    return role;
}

/* A lock that is made of an atomic variable is released by a store, so only that very statement has
 * the role. A wrapper has it wherever it is called. */
static const char *role_key(const struct statement *call)
{
    return is_like("atomic|__sync", call->callee)
               ? intern_printf("%s(%s)", call->callee, call->arguments)
               : call->callee;
}

struct locking *locking_find(struct source *source, const struct evidence *evidence,
                             const GPtrArray *files)
{
    struct locking locking = {source, evidence, files, g_hash_table_new(NULL, NULL)};
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL); /* deeds, by role_key */
    FOR_EACH (const struct routine, routine, source->routines)
        FOR_EACH (struct statement, statement, routine->statements)
            if (statement_only_calls(statement) ||
                (statement->callee && is_like("lock$", statement->callee)))
                g_ptr_array_add(calls, statement);
    FOR_EACH (const struct statement, call, calls) {
        unsigned deeds = GPOINTER_TO_UINT(g_hash_table_lookup(seen, role_key(call)));
        if (may_wrap_lock(source, call))
            deeds |= evidence_deeds(evidence, source, call);
        g_hash_table_insert(seen, (void *)role_key(call), GUINT_TO_POINTER(deeds));
    }
    FOR_EACH (struct statement, call, calls) {
        enum lock_role role = role_by_names(source, call);
        if (role == ROLE_OTHER)
            role = role_by_deeds(GPOINTER_TO_UINT(g_hash_table_lookup(seen, role_key(call))));
        g_hash_table_insert(locking.roles, call, GUINT_TO_POINTER(role));
    }
    return g_memdup2(&locking, sizeof locking);
}

void locking_free(void *data)
{
    struct locking *locking = data;
    g_hash_table_unref(locking->roles);
    source_free(locking->source);
    g_free(locking);
}

enum lock_role locking_role(const struct locking *locking, const struct statement *statement)
{
    return statement ? GPOINTER_TO_UINT(g_hash_table_lookup(locking->roles, statement))
                     : ROLE_OTHER;
}

/* A call is given without what checks its result. */
static const char *text_of(const struct locking *locking, const struct statement *statement)
{
    return statement->callee && !statement_only_calls(statement)
               ? intern_printf("%s(%s);", statement->callee, statement->arguments)
               : source_text(locking->source, statement->begin, statement->end);
}

const struct statement *locking_check(const struct locking *locking, const struct statement *call)
{
    const struct statement *next =
        locking_role(locking, call) && call->result ? statement_sibling(call, 1) : NULL;
    return next && next->kind == STATEMENT_IF && next->parts->len == 1 &&
                   is_like(
                       intern_printf("^if\\s*\\(\\s*%s\\s*((!=|<)\\s*\\w+\\s*)?\\)", call->result),
                       source_text(locking->source, next->begin, next->end))
               ? next
               : NULL;
}

void locking_remove(const struct locking *locking, struct edits *edits,
                    const struct statement *call)
{
    const struct statement *check = locking_check(locking, call);
    if (call->result && call->kind == STATEMENT_PLAIN && !check)
        edits_replace(edits, call->begin, call->end, intern_printf("%s = 0;", call->result));
    else
        edits_remove(edits, call);
    if (check)
        edits_remove(edits, check);
}

enum lock_role locking_role_for(const struct locking *locking, const struct statement *statement,
                                const struct lock_pair *pair)
{
    enum lock_role role = locking_role(locking, statement);
    return role && (statement->arguments == pair->arguments ||
                    text_of(locking, statement) == pair->give)
               ? role
               : ROLE_OTHER;
}

/* The best has the same arguments and is in the same function. Failing all, any function's will
 * show which call releases what `take` takes. */
static const char *find_give(const struct locking *locking, const struct statement *take)
{
    const char *found = NULL;
    FOR_EACH (const struct statement, give, take->routine->statements) {
        if (locking_role(locking, give) != ROLE_GIVES)
            continue;
        if (give->arguments == take->arguments)
            return text_of(locking, give);
        if (!found && strstr(give->arguments, take->arguments))
            found = text_of(locking, give);
    }
    FOR_EACH (const struct routine, routine, locking->source->routines) {
        const struct statement *like = NULL;
        FOR_EACH (const struct statement, other, routine->statements) {
            like = other->callee == take->callee ? other : like;
            if (!found && like && locking_role(locking, other) == ROLE_GIVES &&
                other->arguments == like->arguments)
                found = intern_printf("%s(%s);", other->callee, take->arguments);
        }
    }
    return found;
}

static const char *renamed(const char *text, const char *from, const char *to)
{
    g_autoptr(GRegex) word =
        g_regex_new(intern_printf("(?<![\\w.>])%s\\b", from), G_REGEX_RAW, 0, NULL);
    g_autofree char *changed =
        word ? g_regex_replace_literal(word, text, -1, 0, to, 0, NULL) : NULL;
    return g_intern_string(changed ? changed : text);
}

static const struct local *counterpart(const struct local *local, const struct routine *routine)
{
    const struct local *found = NULL;
    FOR_EACH (const struct local, other, routine->locals)
        if (other->type == local->type && (!found || other->name == local->name))
            found = other;
    return found;
}

/* Returns false if the pair needs a variable of a type that `to` lacks. */
static bool translate(struct lock_pair *pair, const struct routine *from, const struct routine *to)
{
    FOR_EACH (const struct local, local, from->locals) {
        if (!*local->name || renamed(pair->arguments, local->name, "") == pair->arguments)
            continue;
        const struct local *other = counterpart(local, to);
        if (!other)
            return false;
        *pair = (struct lock_pair){renamed(pair->take, local->name, other->name),
                                   renamed(pair->give, local->name, other->name),
                                   renamed(pair->arguments, local->name, other->name), NULL};
    }
    return true;
}

static void add_pairs(GPtrArray *pairs, const struct locking *locking, const struct routine *from,
                      const struct routine *to, unsigned limit)
{
    FOR_EACH (const struct statement, take, from->statements) {
        if (locking_role(locking, take) != ROLE_TAKES)
            continue;
        struct lock_pair pair = {text_of(locking, take), find_give(locking, take), take->arguments,
                                 NULL};
        bool wanted = pair.give && pairs->len < limit && translate(&pair, from, to);
        FOR_EACH (const struct lock_pair, known, pairs)
            wanted &= known->take != pair.take;
        if (wanted)
            *APPEND(pairs, struct lock_pair) = pair;
    }
}

/* The locks that the failing executions take are the likeliest. */
GPtrArray *locking_pairs(const struct locking *locking, const struct routine *routine, bool borrows)
{
    GPtrArray *pairs = g_ptr_array_new_with_free_func(g_free);
    add_pairs(pairs, locking, routine, routine, UINT_MAX);
    unsigned limit = pairs->len + (borrows ? MAX_BORROWED : 0);
    FOR_EACH (const struct location, seen, locking->evidence->functions) {
        FOR_EACH (const struct locking, file, locking->files) {
            const struct routine *other = source_routine(file->source, seen->function);
            if (other)
                add_pairs(pairs, file, other, routine, limit);
        }
    }
    FOR_EACH (const struct routine, other, locking->source->routines)
        add_pairs(pairs, locking, other, routine, limit);
    return pairs;
}

const struct statement *jump_target(const struct source *source, const struct statement *jump)
{
    if (jump->kind == STATEMENT_GOTO) {
        g_autofree char *label =
            g_strdup(source_text(source, jump->begin + (unsigned)strlen("goto"), jump->end - 1));
        g_strstrip(label);
        FOR_EACH (const struct statement, other, jump->routine->statements)
            if (other->kind == STATEMENT_LABEL &&
                g_str_has_prefix(source->text + other->begin, label) &&
                strchr(": \t", source->text[other->begin + strlen(label)]))
                return other;
        return NULL;
    }
    const struct statement *outer = jump->kind == STATEMENT_RETURN ? NULL : jump->parent;
    while (outer && outer->kind != STATEMENT_LOOP &&
           !(outer->kind == STATEMENT_SWITCH && jump->kind == STATEMENT_BREAK))
        outer = outer->parent;
    return outer;
}

struct flow {
    const struct locking *locking;
    const struct lock_pair *pair;
    struct holdings holdings;
    GHashTable *jumps; /* the holding with which a label is reached, or a loop is left */
};

static enum holding follow(const struct flow *flow, const struct statement *statement,
                           enum holding state);

static enum holding follow_compound(const struct flow *flow, const struct statement *statement,
                                    enum holding state)
{
    bool branches = statement->kind == STATEMENT_IF;
    bool is_endless = statement->kind == STATEMENT_LOOP &&
                      is_like("^(for\\s*\\(\\s*;\\s*;|while\\s*\\(\\s*(1|true)\\s*\\))",
                              text_of(flow->locking, statement));
    enum holding last = state,
                 joined = branches && statement->parts->len < 2 ? state : HOLDING_UNREACHED;
    FOR_EACH (const struct statement, part, statement->parts) {
        bool is_case = part->kind == STATEMENT_LABEL && statement->parent &&
                       statement->parent->kind == STATEMENT_SWITCH;
        last = follow(flow, part, branches || is_case ? state : last);
        joined = MAX(joined, last);
    }
    if (statement->kind != STATEMENT_LOOP && statement->kind != STATEMENT_SWITCH)
        return branches ? joined : last;
    enum holding broken = holdings_at(flow->jumps, statement);
    return is_endless ? broken : last ? last : broken ? broken : state;
}

static enum holding follow(const struct flow *flow, const struct statement *statement,
                           enum holding state)
{
    enum lock_role role = locking_role_for(flow->locking, statement, flow->pair);
    if (statement->kind == STATEMENT_LABEL)
        state = MAX(state, holdings_at(flow->jumps, statement));
    g_hash_table_insert(flow->holdings.before, (void *)statement, GUINT_TO_POINTER(state));
    if (statement_jumps(statement)) {
        const struct statement *target = jump_target(flow->locking->source, statement);
        if (target && statement->kind != STATEMENT_CONTINUE)
            g_hash_table_insert(flow->jumps, (void *)target,
                                GUINT_TO_POINTER(MAX(state, holdings_at(flow->jumps, target))));
        state = HOLDING_UNREACHED;
    } else if (role) {
        state = role == ROLE_TAKES ? HOLDING_HELD : HOLDING_FREE;
    } else if (!statement->parent ||
               statement != locking_check(flow->locking, statement_sibling(statement, -1))) {
        state = follow_compound(flow, statement, state);
    }
    g_hash_table_insert(flow->holdings.after, (void *)statement, GUINT_TO_POINTER(state));
    return state;
}

struct holdings holdings_find(const struct locking *locking, const struct routine *routine,
                              const struct lock_pair *pair)
{
    g_autoptr(GHashTable) jumps = g_hash_table_new(NULL, NULL);
    struct flow flow = {
        locking, pair, {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)}, jumps};
    follow(&flow, routine->body, HOLDING_FREE);
    return flow.holdings;
}

void holdings_clear(struct holdings *holdings)
{
    g_hash_table_unref(holdings->before);
    g_hash_table_unref(holdings->after);
}
