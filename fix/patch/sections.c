/* Repairs that hold a lock across a run of statements. That one edit takes a lock that was missing,
 * widens a critical section, or joins two. */
#include "fix/patch/proposal.h"

enum { MAX_ENDS = 10, SHORT_BLOCK = 6 };

/* The statements from `first` to `last` of one block, which are to run under the lock. */
struct section {
    const struct proposer *proposer;
    const struct statement *first, *last;
    const struct lock_pair *pair;
    bool is_recursive;      /* a guess that callees may take the lock again */
    const char *null_check; /* a statement to put before the lock is taken, or NULL */
};

struct sectioning {
    struct section section;
    struct holdings holdings;
    struct edits *edits;
    GPtrArray *copied; /* the functions that have been given a variant without the lock */
};

static bool is_inside(const struct section *section, const struct statement *statement)
{
    return statement && section->first->begin <= statement->begin &&
           statement->end <= section->last->end;
}

static enum lock_role role_of(const struct section *section, const struct statement *statement)
{
    return locking_role_for(section->proposer->locking, statement, section->pair);
}

static bool leaves(const struct section *section, const struct statement *statement)
{
    return is_inside(section, statement) && statement_jumps(statement) &&
           !is_inside(section, jump_target(section->proposer->source, statement));
}

/* Returns the expression of a return statement if it may touch shared memory, or else NULL. */
static const char *guarded_value(const struct source *source, const struct statement *statement)
{
    const char *text = source_text(source, statement->begin, statement->end - 1);
    if (!g_str_has_prefix(text, "return") ||
        !g_regex_match_simple("\\w\\s*[[(]|->|\\*|\\+\\+|--", text + strlen("return"), G_REGEX_RAW,
                              0))
        return NULL;
    text += strlen("return");
    return text + strspn(text, " \t\r\n");
}

/* An unlock stays if the section ends or is left right after it. */
static bool keeps_unlock(const struct section *section, const struct statement *unlock)
{
    const struct statement *next = unlock ? statement_sibling(unlock, 1) : NULL;
    return role_of(section, unlock) == ROLE_GIVES && is_inside(section, unlock) &&
           (unlock == section->last ||
            (leaves(section, next) && !guarded_value(section->proposer->source, next)));
}

/* Returns the function's lock if that is taken by the same call as the section's, or NULL. */
static struct lock_pair *same_kind_of_lock(const struct section *section,
                                           const struct routine *callee)
{
    g_autoptr(GPtrArray) pairs = locking_pairs(section->proposer->locking, callee, false);
    size_t length = strcspn(section->pair->give, "(") + 1;
    return pairs->len && !section->pair->definition &&
                   !strncmp(((struct lock_pair *)pairs->pdata[0])->give, section->pair->give,
                            length)
               ? g_ptr_array_steal_index(pairs, 0)
               : NULL;
}

/* Copies a function without its lock, for the section to call. */
static void define_variant(const struct sectioning *work, const struct routine *callee,
                           const struct lock_pair *pair)
{
    const struct section *section = &work->section;
    const struct source *source = section->proposer->source;
    struct edits edits = edits_start(source);
    unsigned name_end = callee->name_begin + (unsigned)strlen(callee->name);
    const char *start =
        intern_printf("static %s%s%s_locked", callee->result,
                      g_str_has_suffix(callee->result, "*") ? "" : " ", callee->name);
    edits_replace(&edits, 0, name_end, start);
    edits_replace(&edits, callee->body->end, (unsigned)strlen(source->text), "");
    FOR_EACH (const struct statement, statement, callee->statements)
        if (locking_role_for(section->proposer->locking, statement, pair))
            locking_remove(section->proposer->locking, &edits, statement);
    g_autofree char *copy = edits_finish(&edits);
    g_autofree char *parameters =
        g_strchomp(g_strdup(source_text(source, name_end, callee->body->begin)));
    if (!copy)
        return;
    edits_replace(work->edits, callee->body->end, callee->body->end, intern_printf("\n\n%s", copy));
    if (callee->begin > section->first->begin)
        edits_declare(work->edits, section->first->routine,
                      intern_printf("%s%s;", start, parameters));
}

/* Returns the text with each call of a function that would take the lock again changed to its
 * variant. */
static const char *without_relocking(const struct sectioning *work, const char *text)
{
    const struct section *section = &work->section;
    FOR_EACH (struct routine, callee, section->proposer->source->routines) {
        if (section->is_recursive || callee == section->first->routine ||
            !strstr(text, callee->name))
            continue;
        g_autoptr(GRegex) call = g_regex_new(
            intern_printf("(?<![\\w.>])%s(?=\\s*\\()", callee->name), G_REGEX_RAW, 0, NULL);
        g_autofree struct lock_pair *pair = same_kind_of_lock(section, callee);
        if (!pair || !call || !g_regex_match(call, text, 0, NULL))
            continue;
        g_autofree char *changed = g_regex_replace(call, text, -1, 0, "\\0_locked", 0, NULL);
        text = g_intern_string(changed);
        if (!g_ptr_array_find(work->copied, callee, NULL)) {
            g_ptr_array_add(work->copied, callee);
            define_variant(work, callee, pair);
        }
    }
    return text;
}

static const char *free_name(const struct routine *routine)
{
    const char *name = "result";
    FOR_EACH (const struct local, local, routine->locals)
        if (g_str_equal(local->name, name))
            name = intern_printf("guarded_%s", name);
    return name;
}

static void unlock_before_jump(const struct sectioning *work, const struct statement *jump,
                               bool was_free)
{
    const struct section *section = &work->section;
    const char *value = guarded_value(section->proposer->source, jump),
               *type = jump->routine->result;
    const char *name = free_name(jump->routine), *give = section->pair->give;
    if (!value) {
        edits_surround(work->edits, jump, give, NULL, NULL);
        return;
    }
    value = was_free ? without_relocking(work, value) : value;
    if (g_str_equal(type, "void"))
        edits_surround(work->edits, jump, intern_printf("%s;\n%s", value, give), "return;", NULL);
    else
        edits_surround(work->edits, jump,
                       intern_printf("%s%s%s = %s;\n%s", type,
                                     g_str_has_suffix(type, "*") ? "" : " ", name, value, give),
                       intern_printf("return %s;", name), NULL);
}

static void guard_statement(const struct sectioning *work, const struct statement *statement)
{
    const struct section *section = &work->section;
    bool was_free = holdings_at(work->holdings.before, statement) == HOLDING_FREE;
    enum lock_role role = role_of(section, statement);
    if (role == ROLE_TAKES ? statement != section->first
                           : role && !keeps_unlock(section, statement)) {
        locking_remove(section->proposer->locking, work->edits, statement);
    } else if (was_free && leaves(section, statement)) {
        if (!keeps_unlock(section, statement_sibling(statement, -1)))
            unlock_before_jump(work, statement, true);
    } else if (was_free && !role && statement->kind != STATEMENT_BLOCK) {
        unsigned end = statement->parts->len
                           ? ((const struct statement *)statement->parts->pdata[0])->begin
                           : statement->end;
        while (g_ascii_isspace(section->proposer->source->text[end - 1]))
            end--;
        const char *own = source_text(section->proposer->source, statement->begin, end);
        const char *changed = without_relocking(work, own);
        if (changed != own)
            edits_replace(work->edits, statement->begin, end, changed);
    }
}

/* A wait lets go of its own lock only, so a new one would keep out the thread that is waited for.
 */
static bool holds_new_lock_in_wait(const struct section *section)
{
    const struct statement lines = {.line = section->first->line,
                                    .last_line = section->last->last_line};
    return section->pair->definition &&
           (evidence_deeds(section->proposer->evidence, section->proposer->source, &lines) &
            LINE_WAITS);
}

static void guard(struct edits *edits, struct section section, GPtrArray *copied)
{
    const struct routine *routine = section.first->routine;
    struct sectioning work = {
        section, holdings_find(section.proposer->locking, routine, section.pair), edits, copied};
    if (holdings_at(work.holdings.before, section.first) != HOLDING_HELD &&
        role_of(&section, section.first) != ROLE_TAKES)
        edits_surround(edits, section.first,
                       section.null_check
                           ? intern_printf("%s\n%s", section.null_check, section.pair->take)
                           : section.pair->take,
                       NULL, NULL);
    FOR_EACH (const struct statement, statement, routine->statements)
        if (is_inside(&section, statement))
            guard_statement(&work, statement);
    if (holdings_at(work.holdings.after, section.last) == HOLDING_FREE &&
        !keeps_unlock(&section, section.last))
        edits_surround(edits, section.last, NULL, NULL, section.pair->give);
    holdings_clear(&work.holdings);
}

static void define_lock(struct edits *edits, const struct lock_pair *pair,
                        const struct routine *first_user)
{
    edits->adds_lock = pair->definition;
    if (pair->definition)
        edits_declare(
            edits, first_user,
            intern_printf(
                "%s%s", strstr(edits->source->text, "pthread.h") ? "" : "#include <pthread.h>\n\n",
                pair->definition));
}

static struct lock_pair new_lock(const struct routine *routine)
{
    const char *name = intern_printf("%s_mutex", routine->name);
    return (struct lock_pair){
        intern_printf("pthread_mutex_lock(&%s);", name),
        intern_printf("pthread_mutex_unlock(&%s);", name), intern_printf("&%s", name),
        intern_printf("static pthread_mutex_t %s = PTHREAD_MUTEX_INITIALIZER;", name)};
}

static bool covers_region(const struct section *section)
{
    const struct region *region =
        evidence_region(section->proposer->evidence, section->first->routine);
    return region && section->first->line <= region->first.line &&
           region->last_line <= section->last->last_line;
}

/* Where the function has the lock already, a section may end short of the region and join that. */
static bool is_long_shot(const struct section *section)
{
    const struct regions *regions = &section->proposer->evidence->advice->regions;
    FOR_EACH (const struct statement, statement, section->first->routine->statements)
        if (role_of(section, statement))
            return false;
    return regions->list->len && regions->removed == regions->schedules && !covers_region(section);
}

/* `context` is a pattern for what must follow the variable. */
static bool mentions(const char *text, const char *variable, const char *context)
{
    return g_regex_match_simple(intern_printf("(?<![\\w.>])%s\\b%s", variable, context), text,
                                G_REGEX_RAW, 0);
}

/* The section may start with a check such as `if (!q || !q->size) return 0;`, where the lock is in
 * `q`. Returns a statement that makes the first half of that check alone, or else NULL. */
static const char *null_check_for(const struct section *section)
{
    const struct source *source = section->proposer->source;
    const struct statement *check = section->first;
    if (check->kind != STATEMENT_IF || !check->parts->len)
        return NULL;
    const struct statement *branch = check->parts->pdata[0], *leave = branch;
    if (branch->kind == STATEMENT_BLOCK && branch->parts->len == 1)
        leave = branch->parts->pdata[0];
    if (leave->kind != STATEMENT_RETURN)
        return NULL;
    const char *condition = source_text(source, check->begin, branch->begin);
    FOR_EACH (const struct local, local, check->routine->locals)
        if (*local->name && mentions(section->pair->arguments, local->name, "") &&
            mentions(condition, local->name, "(?!\\s*(->|\\[|\\.))"))
            return edits_conditional(source, check, intern_printf("!%s", local->name));
    return NULL;
}

static void propose_guarded(struct section section)
{
    struct edits edits = edits_start(section.proposer->source);
    g_autoptr(GPtrArray) copied = g_ptr_array_new();
    define_lock(&edits, section.pair, section.first->routine);
    guard(&edits, section, copied);
    edits.is_long_shot = is_long_shot(&section);
    unsigned first = section.first->line, last = section.last->last_line;
    proposal_add(section.proposer, &edits, "hold %s lock %s of %s",
                 section.pair->definition ? "a new" : "the",
                 first == last ? intern_printf("at line %u", first)
                               : intern_printf("from line %u to line %u", first, last),
                 section.first->routine->name);
    section.is_recursive = true;
    if (copied->len)
        propose_guarded(section);
}

static void propose_section(struct section section)
{
    if (holds_new_lock_in_wait(&section))
        return;
    propose_guarded(section);
    section.null_check = null_check_for(&section);
    if (section.null_check)
        propose_guarded(section);
}

static bool is_involved(const struct proposer *proposer, const struct statement *statement)
{
    const struct region *region = evidence_region(proposer->evidence, statement->routine);
    return evidence_deeds(proposer->evidence, proposer->source, statement) ||
           (region && statement->line <= region->last_line &&
            region->first.line <= statement->last_line);
}

/* Returns the statements of a block at which a section may start or end: any in a short one, or
 * else those that the failure involves, those that lock or unlock, and the last. */
static GPtrArray *find_ends(const struct proposer *proposer, const struct statement *block)
{
    GPtrArray *ends = g_ptr_array_new();
    FOR_EACH (struct statement, part, block->parts)
        if (block->parts->len <= SHORT_BLOCK || is_involved(proposer, part) ||
            locking_role(proposer->locking, part) || !statement_sibling(part, 1))
            g_ptr_array_add(ends, part);
    if (ends->len > MAX_ENDS)
        g_ptr_array_remove_range(ends, MAX_ENDS / 2, ends->len - MAX_ENDS);
    return ends;
}

/* From the first to the last statement of the block that the failure involves. */
static struct section involved_part(const struct proposer *proposer, const struct statement *block,
                                    const struct lock_pair *pair)
{
    struct section section = {.proposer = proposer, .pair = pair};
    FOR_EACH (const struct statement, part, block->parts) {
        if (is_involved(proposer, part)) {
            section.first = section.first ? section.first : part;
            section.last = part;
        }
    }
    return section;
}

static void propose_in_block(const struct proposer *proposer, const struct statement *block,
                             const struct lock_pair *pair, bool tries_all)
{
    const struct region *region = evidence_region(proposer->evidence, block->routine);
    struct section involved = involved_part(proposer, block, pair);
    g_autoptr(GPtrArray) ends = find_ends(proposer, block);
    if (!involved.first)
        return;
    for (unsigned i = 0; i < ends->len && tries_all; i++) {
        for (unsigned j = i; j < ends->len; j++) {
            struct section section = {proposer, ends->pdata[i], ends->pdata[j], pair, false, NULL};
            if (!region ? section.first->begin <= involved.last->begin &&
                              involved.first->begin <= section.last->begin
                        : (section.first->line <= region->last_line &&
                           region->first.line <= section.last->last_line))
                propose_section(section);
        }
    }
    propose_section(involved);
}

/* Returns the function's lock that is taken by the same call as `like`, or NULL. */
static const struct lock_pair *matching_pair(const GPtrArray *pairs, const struct lock_pair *like)
{
    FOR_EACH (const struct lock_pair, pair, pairs)
        if (!strncmp(pair->take, like->take, strcspn(like->take, "(") + 1))
            return pair;
    return NULL;
}

static bool is_called_by_another(const struct proposer *proposer, const struct routine *routine,
                                 unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        const struct statement *body = ((const struct routine *)proposer->routines->pdata[i])->body;
        if (body != routine->body && strstr(source_text(proposer->source, body->begin, body->end),
                                            intern_printf("%s(", routine->name)))
            return true;
    }
    return false;
}

/* Both sides of a race may lack the lock. This guards the first `count` functions at once. */
static void propose_everywhere(const struct proposer *proposer, const struct lock_pair *like,
                               unsigned count)
{
    struct edits edits = edits_start(proposer->source);
    g_autoptr(GPtrArray) copied = g_ptr_array_new();
    const struct routine *first_user = NULL;
    for (unsigned i = 0; i < count; i++) {
        const struct routine *routine = proposer->routines->pdata[i];
        g_autoptr(GPtrArray) pairs = locking_pairs(proposer->locking, routine, true);
        struct section section = involved_part(
            proposer, routine->body, like->definition ? like : matching_pair(pairs, like));
        if (!section.pair || !section.first || holds_new_lock_in_wait(&section) ||
            is_called_by_another(proposer, routine, count))
            continue;
        guard(&edits, section, copied);
        first_user = first_user && first_user->begin < routine->begin ? first_user : routine;
    }
    edits.is_long_shot = count > proposer->blamed;
    if (first_user)
        define_lock(&edits, like, first_user);
    proposal_add(proposer, &edits, "hold %s lock in each function that takes part",
                 like->definition ? "a new" : "the");
}

/* A path that keeps the lock is one on which the function returns with it. */
static void propose_unlocks_of(const struct proposer *proposer, const struct routine *routine,
                               const struct lock_pair *pair)
{
    struct edits edits = edits_start(proposer->source);
    const GPtrArray *parts = routine->body->parts;
    struct sectioning work = {
        {proposer, parts->pdata[0], parts->pdata[parts->len - 1], pair, false, NULL},
        holdings_find(proposer->locking, routine, pair),
        &edits,
        NULL};
    FOR_EACH (const struct statement, statement, routine->statements)
        if (statement->kind == STATEMENT_RETURN &&
            holdings_at(work.holdings.before, statement) == HOLDING_HELD)
            unlock_before_jump(&work, statement, false);
    if (holdings_at(work.holdings.after, routine->body) == HOLDING_HELD)
        edits_surround(&edits, work.section.last, NULL, NULL, pair->give);
    holdings_clear(&work.holdings);
    proposal_add(proposer, &edits, "unlock on every path of %s", routine->name);
}

static void propose_unlocks(const struct proposer *proposer, const struct routine *routine)
{
    g_autoptr(GPtrArray) own = locking_pairs(proposer->locking, routine, false);
    FOR_EACH (const struct lock_pair, pair, own)
        propose_unlocks_of(proposer, routine, pair);
}

void propose_sections(const struct proposer *proposer)
{
    for (unsigned i = 0; i < proposer->routines->len; i++) {
        const struct routine *routine = proposer->routines->pdata[i];
        g_autoptr(GPtrArray) own = locking_pairs(proposer->locking, routine, false);
        g_autoptr(GPtrArray) pairs = locking_pairs(proposer->locking, routine, true);
        bool blamed = i < proposer->blamed;
        propose_unlocks(proposer, routine);
        if (blamed)
            *APPEND(pairs, struct lock_pair) = new_lock(routine);
        for (unsigned at = 0; at < pairs->len; at++) {
            const struct lock_pair *pair = pairs->pdata[at];
            FOR_EACH (const struct statement, block, routine->statements)
                if (block->kind == STATEMENT_BLOCK)
                    propose_in_block(proposer, block, pair, blamed && (at < MAX(own->len, 1)));
            if (blamed) {
                propose_everywhere(proposer, pair, proposer->blamed);
                propose_everywhere(proposer, pair, proposer->routines->len);
            }
        }
    }
    /* A trace does not show where a recursive lock is taken again. */
    FOR_EACH (const struct routine, routine, proposer->source->routines)
        if (proposer->evidence->finding->kind == KIND_LOCK_MISUSE)
            propose_unlocks(proposer, routine);
}
