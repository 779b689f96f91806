#include "api/infer/flags.h"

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

/* Scores how likely a macro is to be a flag of the function, from 0 (it is none) to 3. */
static unsigned affinity(const struct macro *macro, const char *function)
{
    g_auto(GStrv) words = words_split(function);
    if (!macro->value || (macro->value & (macro->value - 1)) ||
        words_have(
            macro->name,
            "max min size len length version major minor patch cap capacity count default bits h"))
        return 0;
    for (char **word = words; *word; word++)
        if (word > words && strlen(*word) > 2 && words_have(macro->name, *word))
            return 3;
    return words_have(macro->name, "flag flags f opt option") ? 2 : 1;
}

static void gather_macros(struct reader *reader, const char *function, struct param *param)
{
    if (!reader->macros)
        reader->macros = headers_macros(reader->headers, reader->chosen);
    unsigned best = 1;
    FOR_EACH (const struct macro, macro, reader->macros)
        best = MAX(best, affinity(macro, function));
    FOR_EACH (const struct macro, macro, reader->macros) {
        unsigned fit = affinity(macro, function);
        if (fit != best && !(fit && best < 3 && is_safe(macro->name)))
            continue;
        if (param->type.members.count < MAX_FLAGS)
            reader_add_constant(reader, macro->name, macro->value, &param->type.members);
        else
            reader_note_limit(reader, "only the first %d flag macros are passed as %s", MAX_FLAGS,
                              param->name);
    }
}

/* Requires the constants that turn locking on, and leaves out those that turn it off. */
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
