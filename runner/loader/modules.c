#include "runner/loader/modules.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "runner/fiber/tls.h"
#include "runner/memory/snapshot.h"
#include "runner/runtime.h"

#include <string.h>

static unsigned own_count;
static struct area libc_code;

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

static bool is_named(const struct dl_phdr_info *info, const char *prefix)
{
    return strncmp(basename(info->dlpi_name), prefix, strlen(prefix)) == 0;
}

static int note_own(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    own_count++;
    if (is_named(info, "libc.so"))
        libc_code = describe(info).code;
    return 0;
}

void modules_note_own(void)
{
    dl_iterate_phdr(note_own, NULL);
}

static int note_subject(struct dl_phdr_info *info, size_t size, void *count)
{
    (void)size;
    if (++*(unsigned *)count <= own_count || is_named(info, "libm.so") ||
        is_named(info, "duet-first"))
        return 0;
    if (runtime.module_count == MAX_MODULES)
        fatal("the subject loads more than %d libraries", MAX_MODULES);
    runtime.modules[runtime.module_count] = describe(info);
    snapshot_cover(runtime.modules[runtime.module_count++].data);
    for (const ElfW(Phdr) *header = info->dlpi_phdr; header < info->dlpi_phdr + info->dlpi_phnum;
         header++)
        if (header->p_type == PT_TLS)
            tls_add_module(info->dlpi_tls_modid, (void *)(info->dlpi_addr + header->p_vaddr),
                           header->p_filesz, header->p_memsz);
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

bool modules_in_libc(uintptr_t address)
{
    return address >= libc_code.start && address < libc_code.end;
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
