#include "runner/memory/hooks.h"

#include "runner/weak/weak.h"

__attribute__((noinline)) void hooks_access(enum event_kind kind, const volatile void *address,
                                            size_t size, uintptr_t pc)
{
    trace_access(kind, engine_site(address, pc), address, size, pc);
}

__attribute__((always_inline)) static inline void plain(enum event_kind kind, const void *pointer,
                                                        size_t size, uintptr_t pc)
{
    uintptr_t address = (uintptr_t)pointer;
    if (UNLIKELY(runtime.log.next >= runtime.log.limit || sites_contain(&runtime.sites, pc) ||
                 heap_suspects(address, size))) {
        hooks_access(kind, pointer, size, pc);
        return;
    }
    trace_append(kind, 0, address, size, pc)->value = trace_peek(address, size);
}

/* An aligned volatile access acquires or releases, since that is what its author means by it. */
static void volatile_access(bool writes, const void *address, size_t size, uintptr_t pc)
{
    if ((uintptr_t)address % size) {
        hooks_access(writes ? EVENT_WRITE : EVENT_READ, address, size, pc);
        return;
    }
    engine_point(address, pc);
    weak_machine_access(writes ? EVENT_STORE : EVENT_LOAD, writes ? EVENT_RELEASES : EVENT_ACQUIRES,
                        address, size, pc);
}

#define HOOK(name, action)                                                                         \
    EXPORTED void __tsan_##name(const void *address)                                               \
    {                                                                                              \
        action;                                                                                    \
    }
#define HOOKS(family, size)                                                                        \
    HOOK(family##read##size, plain(EVENT_READ, address, size, HOOK_PC))                            \
    HOOK(family##write##size, plain(EVENT_WRITE, address, size, HOOK_PC))                          \
    HOOK(family##volatile_read##size, volatile_access(false, address, size, HOOK_PC))              \
    HOOK(family##volatile_write##size, volatile_access(true, address, size, HOOK_PC))

HOOKS(, 1)
HOOKS(, 2)
HOOKS(, 4)
HOOKS(, 8)
HOOKS(, 16)
HOOKS(unaligned_, 2)
HOOKS(unaligned_, 4)
HOOKS(unaligned_, 8)
HOOKS(unaligned_, 16)

EXPORTED void __tsan_read_range(const void *address, size_t size)
{
    hooks_access(EVENT_READ, address, size, HOOK_PC);
}

EXPORTED void __tsan_write_range(const void *address, size_t size)
{
    hooks_access(EVENT_WRITE, address, size, HOOK_PC);
}

EXPORTED void __tsan_vptr_read(void *const *slot)
{
    plain(EVENT_READ, slot, sizeof *slot, HOOK_PC);
}

/* A C++ destructor first stores the table of its class. That races only if it is a change. */
EXPORTED void __tsan_vptr_update(void *const *slot, const void *table)
{
    plain(*slot == table ? EVENT_READ : EVENT_WRITE, slot, sizeof *slot, HOOK_PC);
}

EXPORTED void __tsan_init(void)
{
}
