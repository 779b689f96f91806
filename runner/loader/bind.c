#include "runner/loader/bind.h"

#include "base/fatal.h"
#include "runner/fiber/model.h"
#include "runner/fiber/tls.h"
#include "runner/loader/annotations.h"
#include "runner/loader/binary.h"
#include "runner/loader/libc.h"

#include <dlfcn.h>
#include <sys/mman.h>

enum { MAX_GUARDS = 2048 };

static struct guard {
    const char *name;
    const char *refusal; /* or NULL */
    uintptr_t function, detour, copy;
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
        allocation_bindings, barrier_bindings,      c11_bindings,         cancel_bindings,
        cleanup_bindings,    signal_bindings,       clock_bindings,       condition_bindings,
        key_bindings,        mutex_bindings,        once_bindings,        process_bindings,
        random_bindings,     rwlock_bindings,       semaphore_bindings,   spinlock_bindings,
        stream_bindings,     string_bindings,       wide_string_bindings, thread_bindings,
        exception_bindings,  thread_local_bindings, attribute_bindings,   timer_bindings,
    };
    duet_code model = mutation_is_allowed() ? look_up(mutable_lock_bindings, name) : NULL;
    for (size_t i = 0; !model && i < LENGTH(lists); i++)
        model = look_up(lists[i], name);
    return model;
}

bool bind_needs_tls(void)
{
    return needs_tls || runtime.module_count > 1 || reads_thread_pointer(runtime.modules->code);
}

static uintptr_t on_guarded_call(unsigned number, uintptr_t return_address)
{
    struct guard *guard = &guards[number];
    if (guard->refusal)
        engine_unmodelled("calls %s, which %s", guard->name, guard->refusal);
    runtime.engine.current->libc_caller = libc_caller(original_pc(&runtime.cpu, return_address));
    if (!guard->copy)
        guard->copy = binary_copy_of(guard->function);
    return guard->copy;
}

static uintptr_t guarded(const char *name, const char *refusal, uintptr_t function)
{
    for (unsigned i = 0; i < guard_count; i++)
        if (guards[i].function == function)
            return guards[i].detour;
    if (guard_count == MAX_GUARDS)
        fatal("the subject imports more than %d functions of libc", MAX_GUARDS);
    guards[guard_count] =
        (struct guard){name, refusal, function, detour_make(on_guarded_call, guard_count), 0};
    return guards[guard_count++].detour;
}

static bool is_in_libc(uintptr_t address)
{
    return address >= runtime.libc.constants.start && address < runtime.libc.data.end;
}

/* Looking for signals and cancellation costs an event at each point, so only a subject that can
 * send them does it. */
static void note_interrupts(const char *name)
{
    runtime.engine.has_interrupts |= strcmp(name, "pthread_kill") == 0 ||
                                     strcmp(name, "pthread_cancel") == 0 ||
                                     strcmp(name, "tgkill") == 0;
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
        return model ? (uintptr_t)model : guarded(name, "duet does not model", address);
    }
    if (definer && !is_in_libc(address))
        return address;
    /* A weak reference to an annotation asks whether a sanitizer is there. */
    if (annotations_hold(address) && ELF64_ST_BIND(symbol->st_info) == STB_WEAK)
        return 0;
    duet_code model = bind_model(name);
    note_interrupts(name);
    needs_tls |= strcmp(name, "__errno_location") == 0;
    if (strcmp(name, "dlsym") == 0)
        modules_separate(name, address, false);
    if (model && !is_in_libc(module->extent.start))
        return (uintptr_t)model;
    if (is_in_libc(module->extent.start))
        return look_up(allocation_bindings, name) ? (uintptr_t)model : address;
    if (!runtime.subject.stubs)
        libc_note_import(name);
    address = modules_separate(name, address, ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT);
    return libc_has_code_at(address) ? guarded(name, libc_refusal(name), address) : address;
}

/* It is too late to load a copy of libc, so a subject that can ask has one already. */
void *bind_late(const char *name, void *address)
{
    static const ElfW(Sym) function = {.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC)};
    duet_code model = bind_model(name);
    note_interrupts(name);
    if (model)
        return (void *)(uintptr_t)model;
    if (!address || address != dlsym(RTLD_DEFAULT, name) || !libc_symbol(name))
        return address;
    Dl_info found;
    const ElfW(Sym) *symbol = NULL;
    dladdr1(address, &found, (void **)&symbol, RTLD_DL_SYMENT);
    return (void *)bound(runtime.modules, symbol ? symbol : &function,
                         symbol ? found.dli_sname : "a function of libc", (uintptr_t)address);
}

/* Returns the model of the function that libc has chosen for this processor. */
static uintptr_t model_of_chosen(uintptr_t function)
{
    const struct binding *const lists[] = {string_bindings, wide_string_bindings};
    for (size_t i = 0; i < LENGTH(lists); i++)
        for (const struct binding *binding = lists[i]; binding->name; binding++)
            if ((uintptr_t)libc_symbol(binding->name) == function)
                return (uintptr_t)binding->model;
    return function;
}

/* libc reaches its string functions and errno through words with no symbol. Its errno becomes the
 * worker's, which the models and libm set. */
static void bind_inside_libc(const ElfW(Rela) * relocation, uintptr_t *slot)
{
    if (relocation_is_choice(relocation))
        *slot = model_of_chosen(*slot);
    else if (relocation_is_tls_offset(relocation) && *slot == runtime.libc.errno_offset)
        *slot = (uintptr_t)&errno - tls_own();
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
        else if (is_in_libc(module->extent.start))
            bind_inside_libc(&table[i], slot);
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
    binary_start_libc();
    runtime.engine.current->libc_caller = runtime.modules->code.start;
    libc_start();
}
