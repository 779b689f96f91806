#include "report/text.h"

#include <inttypes.h>
#include <string.h>

const char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        bool barred = (g_unichar_iscntrl(c) && c != '\n') || c == 0xfffe || c == 0xffff;
        g_string_append_unichar(out, barred ? ' ' : c);
    }
    return g_intern_string(out->str);
}

const char *text_markup(const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text_printable(text), -1);
    return g_intern_string(escaped);
}

const char *text_counted(uint64_t count, const char *noun)
{
    return intern_printf("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *text_title(const struct finding *finding)
{
    if (finding->unguarded)
        return intern_printf(UNGUARDED_KIND " %s", finding->unguarded);
    return intern_printf("%s in %s", kind_name(finding->kind), finding->location.function);
}

const char *text_status(const struct finding *finding)
{
    return finding->verdict == VERDICT_NEW && finding->seen_before ? "still there"
                                                                   : verdict_name(finding->verdict);
}

const char *text_gap(const struct gap *gap)
{
    return intern_printf("%s %s", gap->subject, gap->reason);
}

const char *text_call(const struct shown_call *call)
{
    return *call->result ? intern_printf("%s -> %s", call->text, call->result) : call->text;
}

const char *text_verdict(const struct finding *finding)
{
    if (finding->accepted)
        return intern_printf("It was marked expected as a %s. That does not cover a %s.",
                             finding->accepted, kind_name(finding_worst_kind(finding)));
    return *finding->why
               ? intern_printf("Marked %s: %s", verdict_name(finding->verdict), finding->why)
               : "";
}

const char *text_out_option(const char *out)
{
    return out && !g_str_equal(out, DEFAULT_OUT) ? intern_printf(" --out %s", text_quoted(out))
                                                 : "";
}

const char *text_quoted(const char *word)
{
    g_autofree char *quoted = g_shell_quote(word);
    return g_intern_string(
        g_regex_match_simple("^[\\w@%+=:,./-]+\\z", word, G_REGEX_RAW, 0) ? word : quoted);
}
