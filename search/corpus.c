#include "search/corpus.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/exchange.h"
#include "search/prefix.h"

enum {
    MAX_NODES = 1 << 17,
    MAX_ENTRIES = 1 << 15,
    TOURNAMENT = 3,
    LOOKAHEAD = 64,
    OLDEST_ODDS = 8,
    USUAL_PROMISE = 4, /* a share of the functions */
    EXPANSION_WORK = 2,
    BYTES_PER_CALL = 256, /* of heap, that cost as much to restore as one call does to run */
    CALLS_PER_THREAD = 16 /* likewise */
};

struct node {
    uint32_t parent; /* 0 is the empty prefix */
    struct call call;
};

struct queue {
    uint32_t count, taken;
    uint32_t entries[MAX_ENTRIES];
};

struct corpus {
    struct table children; /* from a node and a call to the next node */
    struct table entered;  /* by node and focus */
    uint32_t node_count, entry_count;
    struct call focus; /* of the entry that was loaded last */
    struct queue queues[NOVELTY_COUNT], deferred;
    struct corpus_entry entries[MAX_ENTRIES];
    struct node nodes[MAX_NODES];
};

struct corpus *corpus_new(void)
{
    struct corpus *corpus = memory_reserve(sizeof *corpus);
    corpus->children.limit = 4 * MAX_NODES;
    corpus->entered.limit = 4 * MAX_ENTRIES;
    return corpus;
}

static uint32_t child_of(const struct search *search, uint32_t parent, const struct call *call)
{
    struct corpus *corpus = search->corpus;
    uint32_t *child = table_at(&corpus->children, hash_mix(call_hash(search->api, call), parent));
    if (!*child) {
        *child = ++corpus->node_count;
        corpus->nodes[*child] = (struct node){parent, *call};
    }
    return *child;
}

/* A full corpus starts over, which also frees the search from its early choices. */
static void make_room(struct corpus *corpus)
{
    if (corpus->entry_count < MAX_ENTRIES && corpus->node_count + MAX_CALLS < MAX_NODES)
        return;
    corpus->node_count = corpus->entry_count = 0;
    for (enum novelty novelty = 0; novelty < NOVELTY_COUNT; novelty++)
        corpus->queues[novelty].count = corpus->queues[novelty].taken = 0;
    corpus->deferred.count = corpus->deferred.taken = 0;
    table_clear(&corpus->children);
    table_clear(&corpus->entered);
}

/* The entry's prefix has `length` calls of the search's, and then `last` unless that is NULL. */
struct addition {
    uint32_t length;
    const struct call *last, *focus;
    uint64_t path;
    uint32_t promise; /* or 0, if it is not known */
};

static void add(struct search *search, struct addition addition, struct queue *queue)
{
    struct corpus *corpus = search->corpus;
    struct corpus_entry entry = {.length = addition.length + (addition.last != NULL),
                                 .path = addition.path,
                                 .promise = addition.promise
                                                ? addition.promise
                                                : 1 + search->api->function_count / USUAL_PROMISE};
    if (entry.length > MAX_PREFIX)
        return;
    make_room(corpus);
    for (uint32_t i = 0; i < addition.length; i++)
        entry.node = child_of(search, entry.node, &search->test.calls[i]);
    entry.node = addition.last ? child_of(search, entry.node, addition.last) : entry.node;
    entry.focus = addition.focus ? child_of(search, entry.node, addition.focus) : 0;
    entry.work = entry.length + runner_heap_size() / BYTES_PER_CALL +
                 (uint64_t)CALLS_PER_THREAD * runner_background_threads();
    if ((*table_at(&corpus->entered, (uint64_t)entry.node << 32 | entry.focus))++ &&
        queue != &corpus->deferred)
        return;
    queue->entries[queue->count++] = corpus->entry_count;
    corpus->entries[corpus->entry_count++] = entry;
}

void corpus_add(struct search *search, const struct call *last, enum novelty novelty)
{
    add(search, (struct addition){search->test.prefix, .last = last},
        &search->corpus->queues[novelty]);
}

void corpus_add_promising(struct search *search, const struct call *last, uint32_t promise)
{
    exchange_offer(search, last);
    add(search, (struct addition){search->test.prefix, .last = last, .promise = 1 + promise},
        &search->corpus->queues[NOVELTY_CODE]);
}

void corpus_add_focus(struct search *search, const struct call *focus, uint64_t path,
                      enum novelty novelty)
{
    if (novelty == NOVELTY_CODE)
        exchange_offer(search, focus);
    add(search, (struct addition){search->test.prefix, .focus = focus, .path = path},
        &search->corpus->queues[novelty]);
}

void corpus_add_alone(struct search *search, const struct call *call)
{
    const struct test *test = &search->test;
    bool starts =
        test->prefix && search->api->functions[test->calls->function].role == ROLE_STARTUP;
    for (uint32_t i = 0; i < search->api->functions[call->function].slots; i++)
        if (call->arguments[i].form == FORM_VARIABLE)
            return;
    add(search, (struct addition){starts, .last = call, .promise = search->api->function_count},
        &search->corpus->queues[NOVELTY_CODE]);
}

void corpus_defer(struct search *search, const struct call *focus)
{
    add(search, (struct addition){search->test.prefix, .focus = focus}, &search->corpus->deferred);
}

static bool is_better(const struct corpus_entry *a, const struct corpus_entry *b)
{
    return a->promise * (b->work + EXPANSION_WORK) > b->promise * (a->work + EXPANSION_WORK);
}

/* Takes the best of the next few entries. */
static const struct corpus_entry *take(struct corpus *corpus, struct queue *queue)
{
    uint32_t *next = &queue->entries[queue->taken], *best = next;
    for (uint32_t i = 1; i < MIN(queue->count - queue->taken, LOOKAHEAD); i++)
        if (is_better(&corpus->entries[next[i]], &corpus->entries[*best]))
            best = &next[i];
    uint32_t taken = *best;
    /* One that has been passed over often gets its turn too. */
    if (queue->taken++ % OLDEST_ODDS == OLDEST_ODDS - 1)
        return &corpus->entries[*next];
    memmove(next + 1, next, (size_t)(best - next) * sizeof *next);
    return &corpus->entries[*next = taken];
}

bool corpus_has_new_code(const struct corpus *corpus)
{
    return corpus->queues[NOVELTY_CODE].taken < corpus->queues[NOVELTY_CODE].count;
}

const struct corpus_entry *corpus_next_fresh(struct corpus *corpus)
{
    struct queue *queues[] = {&corpus->queues[NOVELTY_CODE], &corpus->queues[NOVELTY_PATH],
                              &corpus->deferred};
    for (size_t i = 0; i < LENGTH(queues); i++)
        if (queues[i]->taken < queues[i]->count)
            return take(corpus, queues[i]);
    return NULL;
}

const struct corpus_entry *corpus_pick(struct corpus *corpus, struct rng *rng)
{
    const struct corpus_entry *best = NULL;
    const struct queue *queue = &corpus->queues[rng_below(rng, NOVELTY_COUNT)];
    for (unsigned round = rng_below(rng, TOURNAMENT); corpus->entry_count && round < TOURNAMENT;
         round++) {
        uint32_t index = queue->count ? queue->entries[rng_below(rng, queue->count)]
                                      : rng_below(rng, corpus->entry_count);
        if (!best || corpus->entries[index].work < best->work)
            best = &corpus->entries[index];
    }
    return best;
}

const struct call *corpus_load(struct search *search, const struct corpus_entry *entry)
{
    struct corpus *corpus = search->corpus;
    uint32_t node = entry->node;
    for (uint32_t i = entry->length; i-- > 0; node = corpus->nodes[node].parent)
        search->test.calls[i] = corpus->nodes[node].call;
    search->test.prefix = entry->length;
    prefix_rebuild(search);
    corpus->focus = corpus->nodes[entry->focus].call;
    return entry->focus && search->test.prefix == entry->length ? &corpus->focus : NULL;
}
