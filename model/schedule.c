/* The text form is FAULTS/SITE,SITE.../DECISIONS, with numbers in hexadecimal. Each run of equal
 * decisions is a letter for their type, a digit for their option and, if there are several, "*" and
 * their count: "t1*3t2x1". In the first text form, each decision is only the digit. A weak
 * memory model follows the faults, as in "0+tso". */
#include "model/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789abcdef";
static const char options[MAX_THREADS + 1] =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_";
static const char letters[DECISION_ANY + 1] = "twxsm"; /* by enum decision_type */

const char *fault_name(enum fault fault)
{
    static const char *const names[FAULT_COUNT] = {
        [FAULT_SPURIOUS_WAKEUP] = "a spurious wakeup",
        [FAULT_WEAK_CAS] = "a weak compare-and-swap that fails",
        [FAULT_REUSE] = "freed memory that is used again",
        [FAULT_TIMEOUT] = "a timeout",
        [FAULT_ALLOCATION] = "a failed allocation",
        [FAULT_CONTENTION] = "an attempt that gives up",
    };
    return names[fault];
}

void schedule_copy(struct schedule *to, const struct schedule *from)
{
    to->faults = from->faults;
    to->memory = from->memory;
    to->site_count = from->site_count;
    to->length = from->length;
    to->lacks_sites = from->lacks_sites;
    memcpy(to->sites, from->sites, from->site_count * sizeof *from->sites);
    memcpy(to->decisions, from->decisions, from->length * sizeof *from->decisions);
}

/* Writes the run that starts at `first`, and returns its length. */
static uint32_t print_run(FILE *out, const struct decision *first, const struct decision *end)
{
    uint32_t count = 1;
    if (first->type != DECISION_ANY) {
        fputc(letters[first->type], out);
        while (first + count < end && memcmp(first + count, first, sizeof *first) == 0)
            count++;
    }
    fputc(options[first->option], out);
    if (count > 1)
        fprintf(out, "*%" PRIx32, count);
    return count;
}

void schedule_print(FILE *out, const struct schedule *schedule)
{
    fprintf(out, "%x", schedule->faults);
    if (schedule->memory != MEMORY_SC)
        fprintf(out, "+%s", memory_model_name(schedule->memory));
    fputc('/', out);
    for (uint32_t i = 0; i < schedule->site_count; i++)
        fprintf(out, "%s%" PRIx64, i ? "," : "", schedule->sites[i]);
    fputc('/', out);
    for (uint32_t i = 0; i < schedule->length;)
        i += print_run(out, schedule->decisions + i, schedule->decisions + schedule->length);
}

/* Appends the run at `text`, which is not empty. Returns its end, or NULL when it is no run. */
static const char *parse_run(const char *text, bool typed, struct schedule *schedule)
{
    const char *letter = typed ? strchr(letters, *text++) : letters + DECISION_ANY;
    const char *digit =
        *text ? memchr(options, *text++, typed ? MAX_THREADS : strlen(digits)) : NULL;
    unsigned long count = 1;
    if (typed && *text == '*')
        for (count = 0; count <= MAX_DECISIONS && *++text && strchr(digits, *text);)
            count = count * 16 + (unsigned long)(strchr(digits, *text) - digits);
    if (!letter || !digit || !count || count > MAX_DECISIONS - schedule->length)
        return NULL;
    while (count--)
        schedule->decisions[schedule->length++] =
            (struct decision){(uint8_t)(letter - letters), (uint8_t)(digit - options)};
    return text;
}

/* Returns the end of the memory model at `text`, which is `text` itself if there is none. */
static char *parse_memory(char *text, enum memory_model *memory)
{
    char name[sizeof "c11"];
    int length = 0;
    *memory = MEMORY_SC;
    bool named = sscanf(text, "+%3[^/]%n", name, &length) == 1 && memory_model_parse(name, memory);
    return named ? text + length : text;
}

bool schedule_parse(const char *text, struct schedule *schedule)
{
    char *end;
    schedule->faults = (unsigned)strtoul(text, &end, 16) & FAULTS_INJECTED;
    schedule->site_count = schedule->length = 0;
    schedule->lacks_sites = false;
    end = parse_memory(end, &schedule->memory);
    if (*end != '/')
        return false;
    for (text = end + 1; *text != '/'; text = end + (*end == ',')) {
        code_address site = strtoull(text, &end, 16);
        if (end == text || schedule->site_count == MAX_SITES)
            return false;
        schedule->sites[schedule->site_count++] = site;
    }
    bool typed = !strchr(digits, *++text);
    while (text && *text)
        text = parse_run(text, typed, schedule);
    return text;
}
