#include "search/corpus.h"

#include "base/memory.h"
#include "base/table.h"
#include "search/prefix.h"

enum {
    MAX_NODES = 1 << 17,
    MAX_ENTRIES = 1 << 15,
    TOURNAMENT = 3,
    BYTES_PER_CALL = 256,
    THREAD_WEIGHT = 16
};

struct node {
    uint32_t parent; /* 0 is the empty prefix */
    struct call call;
};

static struct table children = {.limit = 4 * MAX_NODES}, entered = {.limit = 4 * MAX_ENTRIES};
static struct node *nodes;
static struct entry *entries;
static uint32_t node_count, entry_count;

static struct queue {
    uint32_t count, taken;
    uint32_t entries[MAX_ENTRIES];
} queues[NOVELTY_COUNT];

static uint32_t child_of(uint32_t parent, const struct call *call)
{
    uint32_t *child = table_at(&children, hash_mix(call_hash(worker.api, call), parent));
    if (!*child) {
        *child = ++node_count;
        nodes[node_count] = (struct node){parent, *call};
    }
    return *child;
}

/* A full corpus starts over, which also frees the search from its early choices. */
static void make_room(void)
{
    if (!nodes) {
        nodes = memory_reserve(MAX_NODES * sizeof *nodes);
        entries = memory_reserve(MAX_ENTRIES * sizeof *entries);
    }
    if (entry_count == MAX_ENTRIES || node_count + MAX_CALLS >= MAX_NODES) {
        node_count = entry_count = 0;
        for (enum novelty novelty = 0; novelty < NOVELTY_COUNT; novelty++)
            queues[novelty].count = queues[novelty].taken = 0;
        table_clear(&children);
        table_clear(&entered);
    }
}

static void add(const struct call *last, const struct call *focus, enum novelty novelty, bool again)
{
    struct entry entry = {.length = worker.test.prefix + (last != NULL)};
    if (entry.length > MAX_PREFIX)
        return;
    make_room();
    for (uint32_t i = 0; i < worker.test.prefix; i++)
        entry.node = child_of(entry.node, &worker.test.calls[i]);
    entry.node = last ? child_of(entry.node, last) : entry.node;
    entry.focus = focus ? child_of(entry.node, focus) : 0;
    entry.work = entry.length + heap.size / BYTES_PER_CALL +
                 (uint64_t)THREAD_WEIGHT * count_bits(engine.sets.live);
    if ((*table_at(&entered, (uint64_t)entry.node << 32 | entry.focus))++ && !again)
        return;
    queues[novelty].entries[queues[novelty].count++] = entry_count;
    entries[entry_count++] = entry;
}

void corpus_add(const struct call *last, const struct call *focus, enum novelty novelty)
{
    add(last, focus, novelty, false);
}

void corpus_defer(const struct call *focus)
{
    add(NULL, focus, NOVELTY_PATH, true);
}

const struct entry *corpus_next_fresh(void)
{
    for (struct queue *queue = &queues[NOVELTY_CODE]; queue > &queues[NOVELTY_NONE]; queue--)
        if (queue->taken < queue->count)
            return &entries[queue->entries[queue->taken++]];
    return NULL;
}

const struct entry *corpus_pick(void)
{
    const struct entry *best = NULL;
    const struct queue *queue = &queues[rng_below(&worker.gen.rng, NOVELTY_COUNT)];
    for (unsigned round = rng_below(&worker.gen.rng, TOURNAMENT); entry_count && round < TOURNAMENT;
         round++) {
        uint32_t index = queue->count ? queue->entries[rng_below(&worker.gen.rng, queue->count)]
                                      : rng_below(&worker.gen.rng, entry_count);
        if (!best || entries[index].work < best->work)
            best = &entries[index];
    }
    return best;
}

const struct call *corpus_load(const struct entry *entry)
{
    static struct call focus;
    uint32_t node = entry->node;
    for (uint32_t i = entry->length; i-- > 0; node = nodes[node].parent)
        worker.test.calls[i] = nodes[node].call;
    worker.test.prefix = entry->length;
    prefix_rebuild();
    focus = nodes[entry->focus].call;
    return entry->focus && worker.test.prefix == entry->length ? &focus : NULL;
}
