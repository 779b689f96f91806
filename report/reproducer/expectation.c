#include "report/reproducer/expectation.h"

#include "base/bits.h"

#include <inttypes.h>
#include <stdlib.h>

#define ALL_BITS G_MAXSIZE

static const struct term *find_term(const struct row *row, const char *expression)
{
    FOR_EACH (const struct term, term, row->terms)
        if (term->expression == expression)
            return term;
    return NULL;
}

static size_t number_of(const struct term *term)
{
    return strtoull(term->number, NULL, 10);
}

/* Of a number that follows `rand`, the bits above the highest that is seen to change are kept. A
 * time or an address may change in any bit, however steady it is here. */
static void note_variation(GHashTable *loose, const struct row *usual, const struct row *varied)
{
    FOR_EACH (const struct term, term, usual->terms) {
        const struct term *other = find_term(varied, term->expression);
        if (other && other->condition == term->condition)
            continue;
        size_t bits = ALL_BITS;
        if (varied->tag == ROW_OTHER_RANDOM && other && other->number && term->number)
            bits >>= __builtin_clzl((number_of(term) ^ number_of(other)) | 1);
        bits |= GPOINTER_TO_SIZE(g_hash_table_lookup(loose, term->expression));
        g_hash_table_insert(loose, (void *)term->expression, GSIZE_TO_POINTER(bits));
    }
}

/* Returns the bits of each expression that differ from one real run to the next. */
static GHashTable *find_loose_bits(const GPtrArray *rows)
{
    GHashTable *loose = g_hash_table_new(NULL, NULL);
    const struct row *usual = NULL;
    FOR_EACH (const struct row, row, rows) {
        if (row->tag != ROW_OTHER_RANDOM && row->tag != ROW_OTHER_INPUTS)
            usual = row;
        else if (usual)
            note_variation(loose, usual, row);
    }
    return loose;
}

const char *expectation_counter(uint32_t thread)
{
    return intern_printf("done_%u", thread);
}

const char *expectation_moment(uint32_t index, bool end)
{
    return intern_printf("%s_%u", end ? "ended" : "began", index + 1);
}

static bool is_blocked(const struct draft *draft, const struct row *row)
{
    for (uint32_t i = 0; i < draft->test->concurrent; i++)
        if (row->states[i] == CALL_UNFINISHED)
            return true;
    return false;
}

static void add_progress(GPtrArray *conditions, const struct test *test, const struct row *row)
{
    unsigned done[MAX_TEST_THREADS + 1] = {0};
    for (uint32_t i = 0; i < test->concurrent; i++)
        done[test_concurrent(test)[i].thread] += row->states[i] >= CALL_RETURNED;
    for (uint32_t thread = 1; thread <= test_concurrent(test)[test->concurrent - 1].thread;
         thread++)
        list_add(conditions, intern_printf("%s == %u", expectation_counter(thread), done[thread]));
}

/* What the conditions are made from. */
struct view {
    const struct draft *draft;
    GHashTable *loose;
    enum term_level level;
    const struct row *untimely; /* the failing row, if only the order in real time makes it wrong */
    const char *its_order;      /* the condition that the calls came in that order */
};

static GPtrArray *conditions_of(const struct view *view, const struct row *row)
{
    GPtrArray *conditions = list_new();
    if (is_blocked(view->draft, row))
        add_progress(conditions, view->draft->test, row);
    FOR_EACH (const struct term, term, row->terms) {
        size_t bits = GPOINTER_TO_SIZE(g_hash_table_lookup(view->loose, term->expression));
        if (term->level > view->level || (term->level && term->level < view->level))
            continue;
        if (!bits)
            list_add(conditions, term->condition);
        else if (bits != ALL_BITS && term->number)
            list_add(conditions, intern_printf("(%s | %#zx) == %#zx", term->expression, bits,
                                               number_of(term) | bits));
    }
    return conditions;
}

static bool implies(const GPtrArray *strong, const GPtrArray *weak)
{
    FOR_EACH (const char, condition, weak)
        if (!list_has(strong, condition))
            return false;
    return true;
}

static bool admits(const struct view *view, const struct row *row, const struct row *failing)
{
    g_autoptr(GPtrArray) seen = conditions_of(view, failing), allowed = conditions_of(view, row);
    return row->tag == ROW_ALLOWED && implies(seen, allowed) &&
           is_blocked(view->draft, row) == is_blocked(view->draft, failing);
}

static bool seems_allowed(const struct view *view, const GPtrArray *rows, const struct row *failing)
{
    FOR_EACH (const struct row, row, rows)
        if (admits(view, row, failing))
            return true;
    return false;
}

static bool keeps_order(const struct row *row, const struct row *failing)
{
    for (unsigned call = 0; call < MAX_CONCURRENT; call++)
        if (failing->preceding[call] & ~row->preceding[call])
            return false;
    return true;
}

/* Results may be right in themselves, and wrong because one call had returned before another began.
 * Returns whether that order tells the failure from every allowed outcome, and if so notes it. */
static bool choose_order(struct view *view, struct expectation *expectation, const GPtrArray *rows,
                         const struct row *failing)
{
    const struct test *test = view->draft->test;
    g_autoptr(GPtrArray) conditions = list_new();
    FOR_EACH (const struct row, row, rows)
        if (view->draft->finding->memory ||
            (admits(view, row, failing) && keeps_order(row, failing)))
            return false;
    for (uint32_t later = 0; later < test->concurrent; later++) {
        FOR_EACH_BIT (earlier, failing->preceding[later]) {
            if (test_concurrent(test)[earlier].thread == test_concurrent(test)[later].thread)
                continue;
            list_add(conditions,
                     intern_printf("%s < %s", expectation_moment(test->prefix + earlier, true),
                                   expectation_moment(test->prefix + later, false)));
            expectation->timed_ends |= bit(earlier);
            expectation->timed_starts |= bit(later);
        }
    }
    g_autofree char *order = list_join(conditions, " && ");
    view->untimely = conditions->len ? failing : NULL;
    view->its_order = g_intern_string(order);
    return view->untimely;
}

/* Sets the least level that tells the failure from the allowed outcomes, if there is one. */
static bool choose_level(struct view *view, const GPtrArray *rows, const struct row *failing)
{
    for (view->level = TERM_VALUE; seems_allowed(view, rows, failing); view->level++) {
        if (view->level == TERM_IDENTITY) {
            view->level = TERM_VALUE;
            return false;
        }
    }
    return true;
}

static void add_allowed(struct expectation *expectation, const struct view *view,
                        const struct row *row)
{
    const struct test *test = view->draft->test;
    g_autoptr(GPtrArray) conditions = conditions_of(view, row);
    if (view->untimely && admits(view, row, view->untimely))
        list_add(conditions, intern_printf("!(%s)", view->its_order));
    g_autofree char *text = conditions->len ? list_join(conditions, " && ") : g_strdup("true");
    GPtrArray *list = is_blocked(view->draft, row) ? expectation->blocked : expectation->finished;
    if (!list_has(list, text))
        list_add(list, text);
    for (uint32_t i = test->prefix; i < test_length(test); i++)
        expectation->may_skip[i] |= row->states[i - test->prefix] == CALL_SKIPPED;
    expectation->leaked = MAX(expectation->leaked, row->leaked);
    expectation->checks_locks &= !row->holding;
}

struct expectation expectation_make(const struct draft *draft, const char *text)
{
    g_autoptr(GPtrArray) rows = terms_read_rows(draft, text);
    g_autoptr(GHashTable) loose = find_loose_bits(rows);
    struct expectation expectation = {.finished = list_new(), .blocked = list_new()};
    struct view view = {.draft = draft, .loose = loose, .level = TERM_VALUE};
    enum kind kind = draft->finding->kind;
    bool has_unclean = false;
    FOR_EACH (const struct row, row, rows) {
        expectation.has_threads |= row->has_threads;
        has_unclean |= row->tag == ROW_UNCLEAN;
        if (row->tag == ROW_ALLOWED)
            add_allowed(&expectation, &view, row);
        if (row->tag != ROW_FAILING)
            continue;
        expectation.checks_locks = kind == KIND_LOCK_MISUSE && row->holding;
        expectation.needs_callback = kind == KIND_LEAK && row->abandons;
        expectation.is_blind = kind == KIND_WRONG_RESULT && !choose_level(&view, rows, row) &&
                               !choose_order(&view, &expectation, rows, row);
    }
    expectation.counts_callbacks = view.level == TERM_CALLBACKS;
    if (kind == KIND_WRONG_RESULT && !expectation.finished->len && expectation.blocked->len)
        list_add(expectation.finished, "false");
    /* A fix may give results that no execution of today's code has had the chance to. */
    if ((has_unclean && kind != KIND_WRONG_RESULT) || list_has(expectation.finished, "true"))
        g_ptr_array_set_size(expectation.finished, 0);
    return expectation;
}

void expectation_clear(struct expectation *expectation)
{
    g_ptr_array_unref(expectation->finished);
    g_ptr_array_unref(expectation->blocked);
}
