#include "runner/calls/constants.h"

#include "runner/runtime.h"
#include "runner/x86_64/scan.h"

#include <dlfcn.h>

/* Arguments are mostly checked early. */
enum { MAX_SCANNED = 1024, MAX_FROM_RANGE = 8 };

struct constants {
    uint64_t *values;
    uint32_t count, limit;
};

static void take(void *context, const struct scanned *scanned)
{
    struct constants *constants = context;
    uint64_t span = scanned->most - scanned->least, steps = MIN(span, MAX_FROM_RANGE - 1);
    for (uint64_t i = 0;
         scanned->kind == SCANNED_COMPARISON && i <= steps && constants->count < constants->limit;
         i++)
        constants->values[constants->count++] = scanned->least + (i ? span / steps * i : 0);
}

uint32_t runner_compared_constants(uint32_t function, uint64_t *values, uint32_t limit)
{
    uintptr_t start = (uintptr_t)runtime.subject.stubs->functions[function].address;
    const struct module *module = modules_find(start);
    struct constants constants = {values, 0, limit};
    const ElfW(Sym) *symbol = NULL;
    Dl_info info;
    if (module && module != runtime.modules &&
        dladdr1((void *)start, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        scan_code((struct area){start, start + MIN(symbol->st_size, MAX_SCANNED)},
                  (struct area){0, sizeof(uintptr_t)}, take, &constants);
    return constants.count;
}
