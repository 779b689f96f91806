/* The text form is FAULTS/SITE,SITE.../OPTIONS, in hexadecimal with one digit for each
 * decision. */
#include "model/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char digits[MAX_THREADS + 1] = "0123456789abcdef";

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
    to->site_count = from->site_count;
    to->length = from->length;
    memcpy(to->sites, from->sites, from->site_count * sizeof *from->sites);
    memcpy(to->decisions, from->decisions, from->length * sizeof *from->decisions);
}

void schedule_print(FILE *out, const struct schedule *schedule)
{
    fprintf(out, "%x/", schedule->faults);
    for (uint32_t i = 0; i < schedule->site_count; i++)
        fprintf(out, "%s%" PRIx64, i ? "," : "", schedule->sites[i]);
    fputc('/', out);
    for (uint32_t i = 0; i < schedule->length; i++)
        fputc(digits[schedule->decisions[i].option], out);
}

bool schedule_parse(const char *text, struct schedule *schedule)
{
    char *end;
    schedule->faults = (unsigned)strtoul(text, &end, 16) & FAULTS_INJECTED;
    schedule->site_count = schedule->length = 0;
    if (*end != '/')
        return false;
    for (text = end + 1; *text != '/'; text = end + (*end == ',')) {
        code_address site = strtoull(text, &end, 16);
        if (end == text || schedule->site_count == MAX_SITES)
            return false;
        schedule->sites[schedule->site_count++] = site;
    }
    while (*++text) {
        const char *digit = strchr(digits, *text);
        if (!digit || schedule->length == MAX_DECISIONS)
            return false;
        schedule->decisions[schedule->length++] =
            (struct decision){DECISION_ANY, (uint8_t)(digit - digits)};
    }
    return true;
}
