#include "runner/mutation/flow.h"

#include "base/memory.h"

#include <stdlib.h>

/* Past this many edges the graph is incomplete, and fewer places get a barrier. */
enum { MAX_EDGES = 1 << 22, MAX_BLOCKS = 2 * MAX_EDGES + 1 };

struct edge {
    uintptr_t to, from; /* `from` is the end of the instruction */
};

/* A basic block, which lasts until the next one starts. */
struct block {
    uintptr_t start;
    bool follows_jump; /* so the block before it does not lead here */
    bool has_run;
    uint32_t search; /* the last that has visited it */
};

struct flow {
    size_t edge_count, block_count;
    uint32_t searches;
    struct edge edges[MAX_EDGES];
    struct block blocks[MAX_BLOCKS];
    struct block *queue[MAX_BLOCKS];
};

struct flow *flow_new(void)
{
    struct flow *flow = memory_reserve(sizeof *flow);
    flow->block_count = 1;
    return flow;
}

void flow_add(void *context, const struct scanned *scanned)
{
    struct flow *flow = context;
    if ((scanned->kind != SCANNED_CALL && scanned->kind < SCANNED_BRANCH) ||
        flow->edge_count == MAX_EDGES)
        return;
    flow->edges[flow->edge_count++] = (struct edge){scanned->target, scanned->pc};
    flow->blocks[flow->block_count++] = (struct block){.start = scanned->target};
    if (scanned->kind != SCANNED_CALL)
        flow->blocks[flow->block_count++] =
            (struct block){.start = scanned->pc, .follows_jump = scanned->kind == SCANNED_JUMP};
}

/* Edges and blocks both start with the address by which they are sorted. */
static int compare_addresses(const void *a, const void *b)
{
    uintptr_t first = *(const uintptr_t *)a, second = *(const uintptr_t *)b;
    return (first > second) - (first < second);
}

/* Returns how many items of a sorted array start with a lower address. */
static size_t count_below(const void *items, size_t count, size_t size, uintptr_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (*(const uintptr_t *)((const char *)items + middle * size) < address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

void flow_finish(struct flow *flow)
{
    size_t last = 0;
    qsort(flow->edges, flow->edge_count, sizeof *flow->edges, compare_addresses);
    qsort(flow->blocks, flow->block_count, sizeof *flow->blocks, compare_addresses);
    for (size_t i = 1; i < flow->block_count; i++) {
        if (flow->blocks[i].start != flow->blocks[last].start)
            flow->blocks[++last] = flow->blocks[i];
        flow->blocks[last].follows_jump |= flow->blocks[i].follows_jump;
    }
    flow->block_count = last + 1;
}

/* The first block starts at 0, so each instruction has one. */
static struct block *block_of(struct flow *flow, uintptr_t end)
{
    size_t below = count_below(flow->blocks, flow->block_count, sizeof *flow->blocks, end);
    return &flow->blocks[below - (below > 0)];
}

void flow_note_run(struct flow *flow, uintptr_t pc)
{
    block_of(flow, pc)->has_run |= pc != 0;
}

/* Returns whether the instruction has run. If not, its block joins the queue. */
static bool visit(struct flow *flow, size_t *queued, uintptr_t end)
{
    struct block *block = block_of(flow, end);
    if (!block->has_run && block->search != flow->searches && block->start)
        flow->queue[(*queued)++] = block;
    block->search = flow->searches;
    return block->has_run;
}

uintptr_t flow_barrier(struct flow *flow, uintptr_t pc)
{
    size_t queued = 0;
    flow->searches++;
    visit(flow, &queued, pc);
    for (size_t next = 0; next < queued; next++) {
        const struct block *block = flow->queue[next];
        if (!block->follows_jump && visit(flow, &queued, block->start))
            return block->start;
        for (size_t i =
                 count_below(flow->edges, flow->edge_count, sizeof *flow->edges, block->start);
             i < flow->edge_count && flow->edges[i].to == block->start; i++)
            if (visit(flow, &queued, flow->edges[i].from))
                return flow->edges[i].from;
    }
    return 0;
}
