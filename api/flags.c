/* What an integer means, by its name: a set of flags, a thread's number, or the choice that makes
 * an object thread-safe. An object that is made without that choice promises nothing. */
#include "api/reader.h"

#include <string.h>

#define SAFE                                                                                       \
    "threadsafe mtsafe multithread concurrent synchronized synchronised fullmutex serialized"
#define UNSAFE                                                                                     \
    "notthreadsafe nonthreadsafe unsafe nolock nomutex nosync singlethread unlocked unsynchron"

enum { MAX_FLAGS = 24 };

bool flags_names_thread(const char *param)
{
    return words_have(param, "tid") ||
           (words_have(param, "thread worker") && words_end_with(param, "id index idx no"));
}

static bool is_safe(const char *name)
{
    return !letters_have(name, UNSAFE) &&
           (letters_have(name, SAFE) || words_end_with(name, "locked locking mt") ||
            (words_have(name, "use with enable") && words_end_with(name, "lock locks mutex")));
}

/* 0 for a macro that is no flag of this function, and more the likelier it is one. */
static unsigned affinity(const struct constant *macro, const char *function)
{
    g_auto(GStrv) words = words_split(function);
    if (!macro->value || (macro->value & (macro->value - 1)) ||
        words_have(
            macro->text,
            "max min size len length version major minor patch cap capacity count default bits h"))
        return 0;
    for (char **word = words; *word; word++)
        if (word > words && strlen(*word) > 2 && words_have(macro->text, *word))
            return 3;
    return words_have(macro->text, "flag flags f opt option") ? 2 : 1;
}

static void gather_macros(struct reader *reader, const char *function, struct param *param)
{
    const GArray *macros = headers_macros(reader);
    const struct constant *all = (const struct constant *)(void *)macros->data;
    unsigned best = 1;
    for (unsigned i = 0; i < macros->len; i++)
        best = MAX(best, affinity(&all[i], function));
    for (unsigned i = 0; i < macros->len && param->type.members.count < MAX_FLAGS; i++) {
        unsigned fit = affinity(&all[i], function);
        if (fit == best || (fit && best < 3 && is_safe(all[i].text)))
            reader_add_constant(reader, all[i].text, all[i].value, &param->type.members);
    }
}

/* The parameter gets a list of its own, without the constants that turn locking off. */
static void require_safety(struct reader *reader, struct param *param)
{
    struct range all = param->type.members, kept = {0, 0};
    bool has_unsafe = false;
    for (uint32_t i = all.first; i < all.first + all.count; i++) {
        const struct constant *constant = &reader->api->constants[i];
        has_unsafe |= letters_have(constant->text, UNSAFE);
        if (is_safe(constant->text) && !param->fixed) {
            param->required |= type_fit(&param->type, constant->value);
            param->fixed = param->meaning != MEANS_FLAGS;
        }
    }
    for (uint32_t i = all.first; has_unsafe && i < all.first + all.count; i++) {
        struct constant constant = reader->api->constants[i];
        if (!letters_have(constant.text, UNSAFE))
            reader_add_constant(reader, constant.text, constant.value, &kept);
    }
    if (has_unsafe)
        param->type.members = kept;
    param->fixed |= has_unsafe && !kept.count;
}

void flags_describe(struct reader *reader, const char *function, struct param *param)
{
    const char *name = param->name;
    enum type_kind kind = param->type.kind;
    if (kind != TYPE_INT && kind != TYPE_BOOL && kind != TYPE_ENUM)
        return;
    if (kind != TYPE_ENUM && (is_safe(name) || letters_have(name, UNSAFE)) &&
        !words_have(name, "max num n count")) {
        param->fixed = true;
        param->required = is_safe(name);
    } else if (kind == TYPE_INT && flags_names_thread(name)) {
        param->meaning = MEANS_THREAD;
    } else if (kind == TYPE_INT && letters_have(name, "thread consumer producer reader writer") &&
               (words_have(name, "max") || reader->has_threads)) {
        param->meaning = MEANS_THREAD_LIMIT;
    } else if (kind == TYPE_INT &&
               letters_have(name, "threads workers threadcount workercount threadnum")) {
        param->meaning = MEANS_WORKERS;
    } else if (kind != TYPE_BOOL && words_end_with(name, "flags flag options opts")) {
        param->meaning = MEANS_FLAGS;
        if (kind == TYPE_INT)
            gather_macros(reader, function, param);
    }
    if (!*function || words_have(function, MAKING_WORDS))
        require_safety(reader, param);
}
