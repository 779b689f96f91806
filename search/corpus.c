#include "search/corpus.h"

#include "base/memory.h"
#include "base/table.h"
#include "search/exchange.h"
#include "search/prefix.h"

enum {
    MAX_NODES = 1 << 17,
    MAX_ENTRIES = 1 << 15,
    TOURNAMENT = 3,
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
    struct queue queues[NOVELTY_COUNT];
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
    table_clear(&corpus->children);
    table_clear(&corpus->entered);
}

static void add(struct search *search, const struct call *last, const struct call *focus,
                enum novelty novelty, bool again)
{
    struct corpus *corpus = search->corpus;
    struct corpus_entry entry = {.length = search->test.prefix + (last != NULL)};
    if (entry.length > MAX_PREFIX)
        return;
    make_room(corpus);
    for (uint32_t i = 0; i < search->test.prefix; i++)
        entry.node = child_of(search, entry.node, &search->test.calls[i]);
    entry.node = last ? child_of(search, entry.node, last) : entry.node;
    entry.focus = focus ? child_of(search, entry.node, focus) : 0;
    entry.work = entry.length + runner_heap_size() / BYTES_PER_CALL +
                 (uint64_t)CALLS_PER_THREAD * runner_background_threads();
    if ((*table_at(&corpus->entered, (uint64_t)entry.node << 32 | entry.focus))++ && !again)
        return;
    struct queue *queue = &corpus->queues[novelty];
    queue->entries[queue->count++] = corpus->entry_count;
    corpus->entries[corpus->entry_count++] = entry;
}

void corpus_add(struct search *search, const struct call *last, const struct call *focus,
                enum novelty novelty)
{
    if (novelty == NOVELTY_CODE && !last != !focus)
        exchange_offer(search, last ? last : focus);
    add(search, last, focus, novelty, false);
}

void corpus_defer(struct search *search, const struct call *focus)
{
    add(search, NULL, focus, NOVELTY_PATH, true);
}

const struct corpus_entry *corpus_next_fresh(struct corpus *corpus)
{
    for (enum novelty novelty = NOVELTY_CODE; novelty > NOVELTY_NONE; novelty--) {
        struct queue *queue = &corpus->queues[novelty];
        if (queue->taken < queue->count)
            return &corpus->entries[queue->entries[queue->taken++]];
    }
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
