#include "runner/loader/modules.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/tls.h"
#include "runner/loader/libc.h"
#include "runner/memory/snapshot.h"

#include <dlfcn.h>
#include <string.h>

/* The worker's own libraries. The subject gets a copy of each that it uses. */
static struct module own[MAX_MODULES];
static unsigned own_count;
static Lmid_t copies = LM_ID_NEWLM; /* their namespace */

static struct module describe(const struct dl_phdr_info *info)
{
    struct module module = {
        .path = info->dlpi_name, .bias = info->dlpi_addr, .extent = {UINTPTR_MAX, 0}};
    for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
         header++) {
        struct area area = {module.bias + header->p_vaddr,
                            module.bias + header->p_vaddr + header->p_memsz};
        if (header->p_type == PT_DYNAMIC)
            module.dynamic = (const ElfW(Dyn) *)area.start;
        if (header->p_type == PT_GNU_RELRO)
            module.relro = area;
        if (header->p_type != PT_LOAD)
            continue;
        module.extent =
            (struct area){MIN(module.extent.start, area.start), MAX(module.extent.end, area.end)};
        if (header->p_flags & PF_X)
            module.code = area;
        if (header->p_flags & PF_W)
            module.data = area;
    }
    module.data.start = MAX(module.data.start, module.relro.end);
    return module;
}

static bool is_named(const char *path, const char *prefix)
{
    return strncmp(basename(path), prefix, strlen(prefix)) == 0;
}

static int note_own(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (own_count == MAX_MODULES)
        fatal("the worker has more than %d libraries", MAX_MODULES);
    own[own_count++] = describe(info);
    return 0;
}

void modules_note_own(void)
{
    dl_iterate_phdr(note_own, NULL);
}

static void add(const struct dl_phdr_info *info)
{
    if (runtime.module_count == MAX_MODULES)
        engine_unmodelled("needs more than %d libraries", MAX_MODULES);
    runtime.modules[runtime.module_count] = describe(info);
    snapshot_cover_module(runtime.modules[runtime.module_count++].data);
    for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
         header++)
        if (header->p_type == PT_TLS)
            tls_add_module(info->dlpi_tls_modid, (void *)(info->dlpi_addr + header->p_vaddr),
                           header->p_filesz, header->p_memsz);
}

static int note_subject(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    if (++*(unsigned *)count > own_count && !is_named(info->dlpi_name, "libm.so") &&
        !is_named(info->dlpi_name, "duet-first"))
        add(info);
    return 0;
}

void modules_note_subject(void)
{
    unsigned count = 0;
    dl_iterate_phdr(note_subject, &count);
}

const struct module *modules_find(uintptr_t address)
{
    for (const struct module *module = runtime.modules;
         module < runtime.modules + runtime.module_count; module++)
        if (address >= module->extent.start && address < module->extent.end)
            return module;
    return NULL;
}

static const struct module *own_at(uintptr_t address)
{
    for (const struct module *module = own; module < own + own_count; module++)
        if (address >= module->extent.start && address < module->extent.end)
            return module;
    return NULL;
}

bool modules_are_workers(uintptr_t address)
{
    const struct module *module = own_at(address);
    return module && module != own;
}

/* dl_iterate_phdr shows only its caller's namespace, so this reads the headers itself. */
static const struct module *add_copy(void *handle)
{
    struct link_map *map;
    struct dl_phdr_info info = {0};
    dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map);
    const struct module *known = modules_find((uintptr_t)map->l_ld);
    if (known)
        return known;
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)map->l_addr;
    info.dlpi_addr = map->l_addr;
    info.dlpi_name = map->l_name;
    info.dlpi_phdr = (const ElfW(Phdr) *)(map->l_addr + header->e_phoff);
    info.dlpi_phnum = header->e_phnum;
    dlinfo(handle, RTLD_DI_TLS_MODID, &info.dlpi_tls_modid);
    add(&info);
    return &runtime.modules[runtime.module_count - 1];
}

static void *open_copy(const char *path)
{
    void *handle = dlmopen(copies, path, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        fatal("cannot load a copy of %s for the subject: %s", path, dlerror());
    dlinfo(handle, RTLD_DI_LMID, &copies);
    return handle;
}

static const struct module *copy_of_libc(void)
{
    static const struct module *copy;
    if (copy)
        return copy;
    void *handle = open_copy(own_at((uintptr_t)dl_iterate_phdr)->path);
    copy = add_copy(handle);
    runtime.libc = (struct libc){copy->code, {copy->extent.start, copy->data.start}, copy->data, 0};
    libc_adopt(handle);
    return copy;
}

/* The unwinder and the dynamic linker must be the worker's own. A variable of libc that the worker
 * uses lies in the worker's executable, which comes first. */
uintptr_t modules_separate(const char *name, uintptr_t address, bool is_variable)
{
    const struct module *module = own_at(address);
    if (!module || (module == own && !is_variable) || is_named(module->path, "libgcc_s.so") ||
        is_named(module->path, "ld-linux") || is_named(module->path, "linux-vdso") ||
        is_named(module->path, "libm.so") || is_named(module->path, "libunwind") ||
        libc_is_shared(name))
        return address;
    const struct module *copy = copy_of_libc();
    if (module == own)
        return libc_symbol(name) ? (uintptr_t)libc_symbol(name) : address;
    if (!is_named(module->path, "libc.so"))
        copy = add_copy(open_copy(module->path));
    return address - module->bias + copy->bias;
}

code_address modules_encode(uintptr_t address)
{
    const struct module *module = modules_find(address);
    return module
               ? (code_address)(module - runtime.modules) << MODULE_SHIFT | (address - module->bias)
               : 0;
}

uintptr_t modules_decode(code_address code)
{
    return code_module(code) < runtime.module_count
               ? runtime.modules[code_module(code)].bias + code_offset(code)
               : 0;
}
