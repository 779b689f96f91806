#include "runner/loader/bind.h"

#include "base/fatal.h"
#include "runner/fiber/model.h"
#include "runner/loader/annotations.h"
#include "runner/loader/libc.h"
#include "runner/os/effects.h"

#include <sys/mman.h>

enum { MAX_GUARDS = 2048 };

static struct guard {
    const char *name;
    enum libc_class class;
    uintptr_t function, detour;
} guards[MAX_GUARDS];
static unsigned guard_count;
static bool needs_tls;

static duet_code look_up(const struct binding *binding, const char *name)
{
    while (binding->name && strcmp(binding->name, name) != 0)
        binding++;
    return binding->model;
}

duet_code bind_model(const char *name)
{
    static const struct binding *const lists[] = {
        allocation_bindings, barrier_bindings,    c11_bindings,          clock_bindings,
        condition_bindings,  descriptor_bindings, key_bindings,          mutex_bindings,
        once_bindings,       process_bindings,    random_bindings,       rwlock_bindings,
        semaphore_bindings,  spinlock_bindings,   stream_bindings,       string_bindings,
        thread_bindings,     exception_bindings,  thread_local_bindings,
    };
    duet_code model = NULL;
    for (size_t i = 0; !model && i < LENGTH(lists); i++)
        model = look_up(lists[i], name);
    return model;
}

bool bind_needs_tls(void)
{
    return needs_tls;
}

static uintptr_t on_guarded_call(unsigned number, uintptr_t return_address)
{
    uintptr_t caller = original_pc(&runtime.cpu, return_address);
    const struct guard *guard = &guards[number];
    if (guard->class == LIBC_UNSUPPORTED)
        engine_unmodelled("calls %s, which duet does not model", guard->name);
    if (guard->class == LIBC_REFUSED)
        engine_unmodelled("calls %s, which the sandbox refuses", guard->name);
    if (guard->class == LIBC_QUERY)
        model_update(KEY_KERNEL, caller);
    else
        effects_begin(caller);
    return guard->function;
}

static uintptr_t guarded(const char *name, enum libc_class class, uintptr_t function)
{
    if (class == LIBC_HARMLESS)
        return function;
    for (unsigned i = 0; i < guard_count; i++)
        if (guards[i].function == function)
            return guards[i].detour;
    if (guard_count == MAX_GUARDS)
        fatal("the subject imports more than %d functions of libc", MAX_GUARDS);
    guards[guard_count] =
        (struct guard){name, class, function, detour_make(on_guarded_call, guard_count)};
    return guards[guard_count++].detour;
}

static bool is_llvm_openmp(const struct module *module)
{
    const char *name = basename(module->path);
    return strstr(name, "libomp.so") == name || strstr(name, "libiomp5.so") == name;
}

/* Returns what a module is to call or use in place of `address`, which the symbol resolved to. */
static uintptr_t bound(const struct module *module, const ElfW(Sym) * symbol, const char *name,
                       uintptr_t address)
{
    const struct module *definer = modules_find(address);
    if (definer && definer != module && is_llvm_openmp(definer)) {
        duet_code model = look_up(openmp_bindings, name);
        return model ? (uintptr_t)model : guarded(name, LIBC_UNSUPPORTED, address);
    }
    if (definer)
        return address;
    /* A weak reference to an annotation asks whether a sanitizer is there. */
    if (annotations_hold(address) && ELF64_ST_BIND(symbol->st_info) == STB_WEAK)
        return 0;
    duet_code model = bind_model(name);
    needs_tls |= strcmp(name, "__errno_location") == 0;
    if (model)
        return (uintptr_t)model;
    return modules_in_libc(address) ? guarded(name, libc_classify(name), address) : address;
}

/* glibc has already added the module's bias to the entries that are addresses. */
static uintptr_t dynamic_entry(const struct module *module, ElfW(Sxword) tag)
{
    const ElfW(Dyn) *entry = module->dynamic;
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_ptr : 0;
}

static void bind_table(const struct module *module, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag)
{
    const ElfW(Rela) *table = (const ElfW(Rela) *)dynamic_entry(module, table_tag);
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)dynamic_entry(module, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(module, DT_STRTAB);
    size_t count = dynamic_entry(module, size_tag) / sizeof *table;
    for (size_t i = 0; table && symbols && i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        uintptr_t *slot = (uintptr_t *)(module->bias + table[i].r_offset);
        if (relocation_is_address(&table[i]) && *slot && names)
            *slot = bound(module, symbol, names + symbol->st_name, *slot);
    }
}

static void protect_relro(const struct module *module, int protection)
{
    uintptr_t start = module->relro.start & -(size_t)PAGE_BYTES,
              end = module->relro.end & -(size_t)PAGE_BYTES;
    if (mprotect((void *)start, end - start, protection) != 0)
        fatal("cannot bind %s: %m", module->path);
}

EXPORTED void duet_bind_subject(void)
{
    modules_note_subject();
    for (const struct module *module = runtime.modules;
         module < runtime.modules + runtime.module_count; module++) {
        protect_relro(module, PROT_READ | PROT_WRITE);
        bind_table(module, DT_RELA, DT_RELASZ);
        bind_table(module, DT_JMPREL, DT_PLTRELSZ);
        protect_relro(module, PROT_READ);
    }
}
