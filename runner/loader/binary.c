#include "runner/loader/binary.h"

#include "base/fatal.h"
#include "runner/calls/coverage.h"
#include "runner/loader/libc.h"
#include "runner/os/system_call.h"
#include "runner/weak/weak.h"

#include <sys/mman.h>

static void protect_code(const struct module *module, int protection)
{
    uintptr_t start = module->code.start & -(size_t)PAGE_BYTES;
    if (mprotect((void *)start, module->code.end - start, protection) != 0)
        fatal("cannot change the protection of %s: %m", module->path);
}

static uintptr_t resolve(const int *offset)
{
    return (uintptr_t)offset + (uintptr_t)(intptr_t)*offset;
}

static void start_translator(void)
{
    uintptr_t lowest = UINTPTR_MAX;
    for (unsigned i = 1; i < runtime.module_count; i++)
        lowest = MIN(lowest, runtime.modules[i].extent.start);
    if (runtime.module_count > 1 && !runtime.cpu.translated.start)
        translate_start(&runtime.cpu, lowest, runtime.modules->extent);
}

void binary_start_libc(void)
{
    if (!runtime.libc.code.start)
        return;
    start_translator();
    protect_code(modules_find(runtime.libc.code.start), PROT_READ);
}

uintptr_t binary_copy_of(uintptr_t address)
{
    const struct module *module = modules_find(address);
    uintptr_t model = libc_replacement(address);
    if (!model)
        return translate_prebuilt(address,
                                  (struct machine_code){module->code, module->data,
                                                        .is_libc = libc_has_code_at(address)});
    translate_replace(address, model);
    return model;
}

static bool is_prebuilt_code(uintptr_t address)
{
    const struct module *module = modules_find(address);
    return module && module != runtime.modules && address >= module->code.start &&
           address < module->code.end;
}

uintptr_t binary_entry(uintptr_t address)
{
    return runtime.cpu.has_machine_code && is_prebuilt_code(address) ? binary_copy_of(address)
                                                                     : address;
}

void binary_start(const struct duet_stubs *stubs)
{
    start_translator();
    for (unsigned i = 1; i < runtime.module_count; i++)
        protect_code(&runtime.modules[i], PROT_READ);
    runtime.cpu.has_machine_code =
        runtime.module_count > 1 || stubs->assembly < stubs->assembly_end;
    if (stubs->assembly == stubs->assembly_end)
        return;
    protect_code(runtime.modules, PROT_READ | PROT_WRITE);
    for (const int *offsets = stubs->assembly; offsets < stubs->assembly_end; offsets += 2)
        translate_assembly((struct area){resolve(offsets), resolve(offsets + 1)},
                           runtime.modules->extent);
    protect_code(runtime.modules, PROT_READ | PROT_EXEC);
}

bool binary_handle_entry(uintptr_t address, void *context)
{
    uintptr_t *pc = signal_pc(context);
    if (*pc != address || !is_prebuilt_code(address))
        return false;
    *pc = binary_copy_of(address);
    /* A fault costs as much as hundreds of calls, so a compiled caller takes it only once. */
    uintptr_t caller = signal_return_address(context);
    if (caller > runtime.modules->code.start && caller < runtime.modules->code.end &&
        translate_calls_directly(caller, address, runtime.modules->relro)) {
        protect_code(runtime.modules, PROT_READ | PROT_WRITE);
        translate_divert_call(caller, *pc);
        protect_code(runtime.modules, PROT_READ | PROT_EXEC);
    }
    return true;
}

/* Makes a scheduling point, and logs the access as an atomic one. */
static void synchronise(const struct machine_access *access, enum event_kind kind,
                        const void *pointer, size_t size)
{
    unsigned flags = kind == EVENT_LOAD    ? EVENT_ACQUIRES
                     : kind == EVENT_STORE ? EVENT_RELEASES
                                           : EVENT_ACQ_REL;
    if (kind == EVENT_UPDATE || access->in_assembly)
        engine_point(pointer, access->pc);
    else
        flags |= engine_site(pointer, access->pc);
    if (kind == EVENT_UPDATE || access->modifies || access->repeats)
        trace_access(kind, flags | EVENT_MACHINE, pointer, size, access->pc);
    else
        weak_machine_access(kind, flags, pointer, size, access->pc);
}

/* Another thread may run between the read and the write of an unlocked instruction. The instruction
 * itself runs after both, so the value that it would have read is put back for it. */
static void split(const struct machine_access *access, void *pointer, size_t size)
{
    char read[MAX_MODIFIED_SIZE];
    synchronise(access, EVENT_LOAD, pointer, size);
    memcpy(read, pointer, size);
    synchronise(access, EVENT_STORE, pointer, size);
    memcpy(pointer, read, size);
}

/* Runs a locked instruction as it would run without its prefix. */
static void split_locked(const struct machine_access *access, void *pointer, size_t size)
{
    struct machine_access unlocked = *access;
    unlocked.in_assembly = unlocked.modifies = true;
    split(&unlocked, pointer, size);
}

/* libc has no atomics in the subject's memory but locked instructions. */
static void access_for_caller(const struct machine_access *access, void *pointer, size_t size,
                              uintptr_t caller)
{
    struct machine_access callers = *access;
    callers.pc = caller;
    if (access->kind == EVENT_UPDATE)
        synchronise(&callers, EVENT_UPDATE, pointer, size);
    else
        trace_access(access->kind, engine_site(pointer, caller), pointer, size, caller);
}

/* Machine code does not say which loads and stores were atomic. So those of inline assembly, and
 * those that have been seen to race, acquire and release. */
void translated_access(const struct machine_access *access, uintptr_t address, size_t size)
{
    void *pointer = (void *)address;
    if (UNLIKELY(access->kind == EVENT_YIELD)) {
        coverage_charge_blocks();
        return;
    }
    uintptr_t place = access->kind == EVENT_FENCE ? access->pc : libc_place(access->pc, address);
    if (place != access->pc) {
        if (place)
            access_for_caller(access, pointer, size, place);
        return;
    }
    if (access->kind == EVENT_FENCE)
        engine_fence(access->fence, access->pc);
    else if (access->kind == EVENT_UPDATE && mutation_applies(MUTATION_SPLIT_UPDATE, access->pc))
        split_locked(access, pointer, size);
    else if (access->kind == EVENT_UPDATE)
        synchronise(access, EVENT_UPDATE, pointer, size);
    else if (!access->in_assembly && !sites_contain(&runtime.sites, access->pc))
        trace_access(access->kind, engine_site(pointer, access->pc), pointer, size, access->pc);
    else if (access->modifies)
        split(access, pointer, size);
    else
        synchronise(access, access->kind == EVENT_READ ? EVENT_LOAD : EVENT_STORE, pointer, size);
}

__attribute__((used)) long translated_system_call(long number, const long *arguments, uintptr_t pc)
{
    return system_call(number, arguments, libc_caller(pc));
}
