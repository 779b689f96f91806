#include "report/reproducer/heading.h"

#include "report/reproducer/preempt.h"
#include "report/text.h"

enum { MAX_NAMED_SOURCES = 4, MAX_QUOTED_TEST = 400 };

static const char *in_comment(const char *text)
{
    g_autoptr(GString) safe = g_string_new(text_printable(text));
    g_string_replace(safe, "\n", " ", 0);
    g_string_replace(safe, "*/", "*\\/", 0);
    g_string_replace(safe, "/*", "/\\*", 0);
    return g_intern_string(safe->str);
}

/* Returns the part of the path below the directory, or NULL if it is not there. */
static const char *below(const char *path, const char *directory)
{
    size_t length = strlen(directory);
    return g_str_has_prefix(path, directory) && path[length] == '/' ? path + length + 1 : NULL;
}

static const char *relative(const char *path)
{
    g_autofree char *directory = g_get_current_dir();
    return g_str_equal(path, directory) ? "."
           : below(path, directory)     ? below(path, directory)
                                        : path;
}

static void put_word(GString *out, const char *given)
{
    bool has_path = g_str_has_prefix(given, "-I") || g_str_has_prefix(given, "-L");
    const char *word =
        has_path ? intern_printf("%.2s%s", given, relative(given + 2)) : relative(given);
    g_autofree char *quoted = g_shell_quote(word);
    bool plain = !word[strspn(word, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_=./,+")];
    g_autoptr(GString) safe = g_string_new(plain ? word : quoted);
    g_string_replace(safe, "*/", "*''/", 0);
    g_string_replace(safe, "/*", "/''*", 0);
    g_string_append_printf(out, " %s", safe->str);
}

/* Returns the shortest name by which the include path finds a header, or NULL if no #include can
 * have it. */
static const char *include_name(const struct header_set *headers, const char *path)
{
    const char *name = below(path, "/usr/include"), *last_resort = NULL;
    for (unsigned i = 0; i < headers->flags->len; i++) {
        const char *flag = list_at(headers->flags, i),
                   *option = i ? list_at(headers->flags, i - 1) : "";
        const char *found = below(path, g_str_has_prefix(flag, "-I") ? flag + strlen("-I") : flag);
        if (g_str_equal(option, "-idirafter"))
            last_resort = last_resort ? last_resort : found;
        else if (found && (!name || strlen(found) < strlen(name)))
            name = found;
    }
    name = name ? name : last_resort;
    name = name ? name : path;
    return strpbrk(name, "\"\n\r") ? NULL : name;
}

/* The file that forces a schedule needs C11. */
static bool is_left_out(const char *flag, bool forces)
{
    return g_str_has_prefix(flag, "-Wno-") ||
           (forces && g_regex_match_simple("^-(ansi|pedantic.*|std=.*(89|9.))$", flag, 0, 0));
}

static void put_flags(GString *out, const struct header_set *headers, bool forces)
{
    const GPtrArray *flags = headers->flags;
    for (unsigned i = 0; i < flags->len; i++) {
        const char *next = i + 1 < flags->len ? list_at(flags, i + 1) : "";
        if (list_has(headers->paths, next) && include_name(headers, next))
            i++;
        else if (g_str_equal(list_at(flags, i), "-idirafter") && !g_str_has_prefix(next, "/usr/"))
            put_word(out, intern_printf("-I%s", list_at(flags, ++i)));
        else if (!is_left_out(list_at(flags, i), forces))
            put_word(out, list_at(flags, i));
    }
}

/* These failures may do no harm that an assertion can see. */
static const char *sanitizer_for(enum kind kind, bool forces)
{
    if (!forces && (kind == KIND_DATA_RACE || kind == KIND_LOCK_MISUSE))
        return " -fsanitize=thread";
    return kind <= KIND_HEAP_OVERFLOW || kind == KIND_LEAK ? " -fsanitize=address" : "";
}

void heading_put_build_line(GString *out, const struct draft *draft, bool forces)
{
    const struct recipe *recipe = draft->subject->recipe;
    g_string_append_printf(out, " *     cc%s", sanitizer_for(draft->finding->kind, forces));
    put_flags(out, &recipe->headers, forces);
    if (forces)
        g_string_append_printf(out, " %s %s",
                               preempt_parallel_need(draft->finding) ? "-DROUNDS=10000" : "-g -O0",
                               reproducer_file_name(draft->finding, REPRODUCER_PREEMPT));
    put_word(out, reproducer_file_name(draft->finding, REPRODUCER_TEST));
    if (recipe->units->len > MAX_NAMED_SOURCES)
        g_string_append(out, " $LIBRARY");
    for (unsigned i = 0; i < recipe->units->len && recipe->units->len <= MAX_NAMED_SOURCES; i++)
        put_word(out, ((const struct unit *)recipe->units->pdata[i])->source);
    FOR_EACH (const char, word, recipe->libs)
        put_word(out, word);
    g_string_append(out, " -pthread -lcunit -lm && ./a.out\n *\n");
}

static void put_advice(GString *out, const struct draft *draft,
                       const struct expectation *expectation)
{
    const struct finding *finding = draft->finding;
    const char *need = preempt_unforceable_need(finding);
    if (expectation->checks_locks)
        g_string_append(out, " * That does not see that a lock is kept, so it may pass.\n");
    if (need)
        g_string_append_printf(
            out, " * The bug takes %s, which real threads cannot be forced into.\n", need);
    else if (preempt_is_offered(finding) && preempt_parallel_need(finding))
        g_string_append_printf(
            out,
            " * The bug takes %s, which cannot be forced%s.\n * For a bug "
            "report, %s makes it likelier on real threads.\n",
            preempt_parallel_need(finding),
            g_strcmp0(finding->memory, "c11") == 0 ? ", and which x86 may never show" : "",
            reproducer_file_name(finding, REPRODUCER_PREEMPT));
    else if (preempt_is_offered(finding))
        g_string_append_printf(
            out, " * For a bug report, %s forces the failing schedule on real threads.\n",
            reproducer_file_name(finding, REPRODUCER_PREEMPT));
    else if (!expectation->checks_locks)
        g_string_truncate(out, out->len - strlen(" *\n"));
}

static void put_includes(GString *out, const struct header_set *headers)
{
    FOR_EACH (const char, header, headers->paths)
        if (include_name(headers, header))
            g_string_append_printf(out, "#include \"%s\"\n", include_name(headers, header));
}

void heading_put(GString *out, const struct draft *draft, const struct expectation *expectation)
{
    const struct finding *finding = draft->finding;
    const struct header_set *headers = &draft->subject->recipe->headers;
    g_string_append_printf(out, "/* %s (duet's finding %s)\n *\n", in_comment(text_title(finding)),
                           finding->id);
    if (strlen(finding->test) <= MAX_QUOTED_TEST)
        g_string_append_printf(out, " *     %s\n *\n", in_comment(finding->test));
    g_string_append_printf(
        out, " * %s\n *\n *     duet test test_%s.c [the library's files and flags]\n *\n",
        expectation->is_blind
            ? "This may pass although the bug is there: C cannot tell its results from the "
              "allowed\n * ones. Keep the finding by a verdict. To run this under duet:"
            : "Under duet, this fails every time until the bug is fixed:",
        finding->id);
    g_string_append_printf(out, " * Without duet it is %s%s:\n *\n",
                           finding->sequential ? "a plain test" : "a stress test",
                           draft->subject->recipe->units->len > MAX_NAMED_SOURCES
                               ? ", with $LIBRARY as the built library"
                               : "");
    heading_put_build_line(out, draft, false);
    put_advice(out, draft, expectation);
    g_string_append(out, " */\n#define _DEFAULT_SOURCE 1\n");
    if (!headers->assumes_libc)
        put_includes(out, headers);
    g_string_append(
        out,
        "\n#include <CUnit/Basic.h>\n#include <pthread.h>\n#include <signal.h>\n#include "
        "<stdbool.h>\n"
        "#include <stdlib.h>\n#include <string.h>\n#include <sys/wait.h>\n#include <unistd.h>\n");
    if (headers->assumes_libc) {
        g_string_append(out, "#include <assert.h>\n#include <errno.h>\n#include "
                             "<stdarg.h>\n#include <stdint.h>\n\n");
        put_includes(out, headers);
    }
}
