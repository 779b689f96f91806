#include "compile/rewrite.h"

#include "compile/assembly.h"
#include "model/stubs.h"

#include <string.h>

#define BUILTIN "__builtin_"

/* Each becomes a call of libc's function, under a name that needs no header. */
static const struct builtin {
    const char *name, *result, *params;
} builtins[] = {
    {"memcpy", "void *", "void *, const void *, unsigned long"},
    {"memmove", "void *", "void *, const void *, unsigned long"},
    {"mempcpy", "void *", "void *, const void *, unsigned long"},
    {"memset", "void *", "void *, int, unsigned long"},
    {"memcmp", "int ", "const void *, const void *, unsigned long"},
    {"bzero", "void ", "void *, unsigned long"},
    {"strcpy", "char *", "char *, const char *"},
    {"stpcpy", "char *", "char *, const char *"},
    {"strncpy", "char *", "char *, const char *, unsigned long"},
};

struct rewriting {
    GString *out;
    const char *at;
    bool is_gcc, is_cxx;
    bool in_system_header;
    bool has_sync_builtins, has_void_main;
    bool in_sanitizer_list; /* between no_sanitize and its closing parenthesis */
};

static void copy(struct rewriting *rewriting, size_t length)
{
    g_string_append_len(rewriting->out, rewriting->at, (gssize)length);
    rewriting->at += length;
}

static bool is_name_part(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || (character & 0x80);
}

static bool is(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

/* An attribute may also be spelled __name__. */
static bool is_attribute(const char *text, size_t length, const char *name)
{
    bool wrapped =
        length > 4 && memcmp(text, "__", 2) == 0 && memcmp(text + length - 2, "__", 2) == 0;
    return wrapped ? is(text + 2, length - 4, name) : is(text, length, name);
}

/* The C++ library uses the built-ins in constant expressions, where a call is not allowed. */
static bool is_inlined_builtin(const struct rewriting *rewriting, size_t length)
{
    if (!rewriting->is_gcc || (rewriting->is_cxx && rewriting->in_system_header) ||
        strncmp(rewriting->at, BUILTIN, strlen(BUILTIN)) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        if (is(rewriting->at + strlen(BUILTIN), length - strlen(BUILTIN), builtins[i].name))
            return true;
    return false;
}

/* These updates are full barriers, but reach the hooks as seq_cst ones. */
static bool is_sync_update(const char *name)
{
    return g_str_has_prefix(name, "__sync_") && !g_str_has_prefix(name, "__sync_lock_") &&
           !g_str_has_prefix(name, "__sync_synchronize");
}

/* The exit status of such a program is unspecified. */
static bool is_void_main(const char *name, size_t length)
{
    return is(name, length, "void") &&
           strncmp(name + length + strspn(name + length, " \t\r\n"), "main", strlen("main")) == 0 &&
           g_regex_match_simple("void\\s+main\\s*\\(", name, G_REGEX_RAW, G_REGEX_MATCH_ANCHORED);
}

/* A raw string of C++ or GNU C is R"delimiter( ... )delimiter". */
static void copy_raw_string(struct rewriting *rewriting)
{
    const char *start = rewriting->at + 1;
    g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)strcspn(start, "(\n"), start);
    const char *end = strstr(start, closing);
    if (end)
        copy(rewriting, (size_t)(end - rewriting->at) + strlen(closing));
}

/* With a prefix, an attribute is unknown to the compiler, which ignores it. */
static void rewrite_name(struct rewriting *rewriting)
{
    const char *name = rewriting->at;
    size_t length = 1;
    /* A number may have digit separators. */
    while (is_name_part(name[length]) ||
           (g_ascii_isdigit(*name) && name[length] == '\'' && g_ascii_isalnum(name[length + 1])))
        length++;
    if (is_attribute(name, length, "no_sanitize_thread") ||
        is_attribute(name, length, "no_sanitize_coverage") ||
        is_attribute(name, length, "disable_sanitizer_instrumentation") ||
        is_inlined_builtin(rewriting, length))
        g_string_append(rewriting->out, "duet_");
    rewriting->has_sync_builtins |= is_sync_update(name);
    rewriting->has_void_main |= !rewriting->is_cxx && is_void_main(name, length);
    rewriting->in_sanitizer_list = is_attribute(name, length, "no_sanitize");
    copy(rewriting, length);
    if (name[length] == '"' && name[length - 1] == 'R' && length <= strlen("u8R"))
        copy_raw_string(rewriting);
}

/* The other sanitizers stay off in the function: it may index past an array on purpose. */
static void rewrite_literal(struct rewriting *rewriting)
{
    const char *text = rewriting->at;
    size_t length = 1;
    while (text[length] && text[length] != '\n' && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    length += text[length] == *text;
    if (!rewriting->in_sanitizer_list) {
        copy(rewriting, length);
        return;
    }
    g_autoptr(GString) list = g_string_new_len(text, (gssize)length);
    g_string_replace(list, "thread", "address", 0);
    g_string_replace(list, "coverage", "address", 0);
    g_string_replace(list, "\"all\"", "\"undefined\"", 0);
    g_string_append(rewriting->out, list->str);
    rewriting->at += length;
}

/* A line marker is # LINE "FILE" FLAGS, and the flag 3 marks a system header. */
static void copy_line_marker(struct rewriting *rewriting)
{
    size_t length = strcspn(rewriting->at, "\n");
    const char *quote = memrchr(rewriting->at, '"', length);
    rewriting->in_system_header =
        quote && memchr(quote, '3', length - (size_t)(quote - rewriting->at));
    copy(rewriting, length);
}

static void declare_builtins(const struct rewriting *rewriting)
{
    for (size_t i = 0; i < G_N_ELEMENTS(builtins); i++)
        g_string_append_printf(rewriting->out,
                               "\nextern %1$sduet_" BUILTIN
                               "%2$s(%3$s) __asm__(\"%2$s\") __attribute__((__nothrow__));",
                               builtins[i].result, builtins[i].name, builtins[i].params);
}

GString *rewrite_source(const char *preprocessed, const struct compiler *compiler,
                        enum language language)
{
    struct rewriting rewriting = {.out = g_string_sized_new(strlen(preprocessed)),
                                  .at = preprocessed,
                                  .is_gcc = !compiler->is_clang,
                                  .is_cxx = language == LANGUAGE_CXX};
    /* The first line names the source, and another line marker follows it. */
    copy(&rewriting, strcspn(preprocessed, "\n"));
    if (rewriting.is_gcc)
        declare_builtins(&rewriting);
    else
        g_string_append(rewriting.out, "\n__asm__(\"" ASSEMBLY_SCOPE_START "\");");
    while (*rewriting.at) {
        const char *at = rewriting.at;
        if (*at == '#' && strncmp(at, REWRITE_END, strlen(REWRITE_END)) == 0) {
            copy(&rewriting, strlen(at));
        } else if (*at == '#' && at[1] == ' ' && g_ascii_isdigit(at[2])) {
            copy_line_marker(&rewriting);
        } else if (*at == '"' || *at == '\'') {
            rewrite_literal(&rewriting);
        } else if (is_name_part(*at)) {
            rewrite_name(&rewriting);
        } else {
            rewriting.in_sanitizer_list &= *at != ')';
            g_string_append_c(rewriting.out, *rewriting.at++);
        }
    }
    if (rewriting.has_sync_builtins)
        g_string_append(
            rewriting.out,
            "\n__attribute__((__weak__, __visibility__(\"default\"))) char " DUET_SYNC_MARK
            " = 1;\n");
    if (rewriting.has_void_main)
        g_string_append(rewriting.out, "\n__attribute__((__weak__)) char duet_main_is_void;\n");
    if (!rewriting.is_gcc)
        g_string_append(rewriting.out, "\n__asm__(\"" ASSEMBLY_SCOPE_END "\");\n");
    return rewriting.out;
}
