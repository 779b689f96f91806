#include "compile/flags.h"

#include "base/file.h"
#include "compile/argv.h"
#include "compile/root.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_NESTING = 32 };

enum action {
    KEEP,
    DROP,
    LINK,   /* it is for the linker */
    UNWRAP, /* it holds options for the preprocessor */
};

/* The first rule that matches a flag applies. `patterns` are globs with spaces between them. */
static const struct flag_rule {
    const char *patterns;
    enum action action;
    bool takes_value; /* the next word belongs to it */
} rules[] = {
    {"-D -U -I -include -imacros -isystem -iquote -idirafter -isysroot --sysroot --param -mllvm "
     "-Xassembler -Xclang -target -B",
     KEEP, true},
    {"-o -x -MF -MT -MQ -MJ -include-pch -dumpbase -dumpbase-ext -dumpdir -aux-info "
     "--serialize-diagnostics",
     DROP, true},
    {"-l -L -u -Xlinker", LINK, true},
    {"-Xpreprocessor", UNWRAP, true},
    {"-Wp,*", UNWRAP, false},
    {"-l* -L* -Wl,* [!-]*.a [!-]*.o [!-]*.so [!-]*.so.*", LINK, false},
    {"-Wa,* -Wno-* -gcc-toolchain", KEEP, false},
    {"-c -S -E -P -C -CC -d[DIMNU] -v -o* -x* -M* -- -pipe -save-temps* -fsyntax-only -emit-* "
     "-fpch-* -fdirectives-only -fmodule-mapper=* -fdeps-*",
     DROP, false},
    {"-W* -w -pedantic* -Qunused-arguments -f*diagnostics* -fansi-escape-codes -ferror-limit=* "
     "-fmax-errors=* -fmessage-length=* -fanalyzer* -ftime-*",
     DROP, false},
    {"-g* -f*-prefix-map=* -fdebug-compilation-dir=* -fno-dwarf2-cfi-asm", DROP, false},
    {"-fsanitize* -fno-sanitize* --coverage -f*coverage* -f*profile* -p -pg -finstrument-* -flto* "
     "-f*-lto-objects -fwhole-program* -fsplit-stack",
     DROP, false},
    {"-fuse-ld=* -shared -static* -pie -no-pie -rdynamic -s", DROP, false},
};

static const struct flag_rule *find_rule(const char *flag)
{
    static const struct flag_rule otherwise = {"*", KEEP, false};
    static GStrv patterns[G_N_ELEMENTS(rules)];
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (!patterns[i])
            patterns[i] = g_strsplit(rules[i].patterns, " ", 0);
        for (char **pattern = patterns[i]; *pattern; pattern++)
            if (fnmatch(*pattern, flag, 0) == 0)
                return &rules[i];
    }
    return &otherwise;
}

static bool expand(const GPtrArray *words, const char *directory, const char *root, unsigned depth,
                   GPtrArray *expanded, GError **error)
{
    FOR_EACH (const char, word, words) {
        if (*word != '@') {
            list_add(expanded, word);
            continue;
        }
        g_autofree char *path = g_canonicalize_filename(word + 1, directory);
        if (depth == MAX_NESTING)
            return refuse(error, "the response file %s includes itself", path);
        g_autofree char *text = file_read(root_path(root, path), error);
        g_autoptr(GPtrArray) inner = list_new();
        if (!text || !argv_add_quoted(inner, text, error)) {
            g_prefix_error(error, "the response file %s: ", word);
            return false;
        }
        if (!expand(inner, directory, root, depth + 1, expanded, error))
            return false;
    }
    return true;
}

bool flags_expand(const GPtrArray *words, const char *directory, const char *root,
                  GPtrArray *expanded, GError **error)
{
    return expand(words, directory, root, 0, expanded, error);
}

struct sorted {
    GPtrArray *compiler, *linker, *preprocessor;
};

/* A warning that the user allows must not become an error, and gcc refuses -Wno-error= of a warning
 * that it does not know. */
static char *kept_form(const char *flag)
{
    static const char allowed[] = "-Wno-error=";
    return g_str_has_prefix(flag, allowed) ? g_strconcat("-Wno-", flag + strlen(allowed), NULL)
                                           : g_strdup(flag);
}

static void unwrap(const char *flag, const char *value, GPtrArray *options)
{
    if (value) {
        list_add(options, value);
        return;
    }
    g_auto(GStrv) parts = g_strsplit(flag + strlen("-Wp,"), ",", 0);
    /* Only the preprocessor's own -MD and -MMD take a file, as -MF does. */
    for (char **part = parts; *part; part++)
        list_add(options, g_str_equal(*part, "-MD") || g_str_equal(*part, "-MMD") ? "-MF" : *part);
}

/* CMake hands clang a precompiled header as -Xclang -include -Xclang FILE. */
static bool wraps_include(const GPtrArray *words, unsigned at)
{
    return at + 3 < words->len && g_str_equal(list_at(words, at), "-Xclang") &&
           g_str_has_prefix(list_at(words, at + 1), "-include");
}

static void sort(const GPtrArray *words, const struct sorted *sorted)
{
    for (unsigned i = 0; i < words->len; i++) {
        if (wraps_include(words, i)) {
            list_add(sorted->preprocessor, list_at(words, i + 1));
            list_add(sorted->preprocessor, list_at(words, i + 3));
            i += 3;
            continue;
        }
        const char *flag = list_at(words, i);
        const struct flag_rule *rule = find_rule(flag);
        const char *value = rule->takes_value && i + 1 < words->len ? list_at(words, ++i) : NULL;
        if (rule->action == UNWRAP && (value || !rule->takes_value))
            unwrap(flag, value, sorted->preprocessor);
        if (rule->action != KEEP && rule->action != LINK)
            continue;
        GPtrArray *to = rule->action == KEEP ? sorted->compiler : sorted->linker;
        g_ptr_array_add(to, kept_form(flag));
        if (value)
            list_add(to, value);
    }
}

void flags_sort(const GPtrArray *expanded, const char *directory, GPtrArray *cflags,
                GPtrArray *libs)
{
    g_autoptr(GPtrArray) compiler = list_new(), linker = list_new(), wrapped = list_new(),
                         nested = list_new();
    sort(expanded, &(struct sorted){compiler, linker, wrapped});
    /* The compilers too put these after the other options. */
    sort(wrapped, &(struct sorted){compiler, linker, nested});
    config_add_flags(cflags, compiler, directory);
    if (libs)
        config_add_flags(libs, linker, directory);
}

static bool applies(const char *flag, enum language language)
{
    if (g_str_has_prefix(flag, "-std=") || g_str_has_prefix(flag, "--std="))
        return language == (strstr(flag, "++") ? LANGUAGE_CXX : LANGUAGE_C);
    return language == LANGUAGE_CXX || !g_str_has_prefix(flag, "-stdlib=");
}

void flags_add_for(GPtrArray *to, const GPtrArray *flags, enum language language)
{
    FOR_EACH (const char, flag, flags)
        if (applies(flag, language))
            list_add(to, flag);
}

static void add_once(GPtrArray *libs, const char *flag)
{
    if (!list_has(libs, flag))
        list_add(libs, flag);
}

void flags_add_runtimes(GPtrArray *libs, const GPtrArray *flags, enum language language)
{
    FOR_EACH (const char, flag, flags)
        if (g_str_equal(flag, "-fopenmp") || g_str_has_prefix(flag, "-fopenmp=") ||
            g_str_equal(flag, "-fopenacc") || g_str_equal(flag, "-fgnu-tm"))
            add_once(libs, flag);
    if (language == LANGUAGE_CXX)
        add_once(libs, list_has(flags, "-stdlib=libc++") ? "-lc++" : "-lstdc++");
}
