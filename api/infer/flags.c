#include "api/infer/flags.h"

#include <string.h>

#define SAFE                                                                                       \
    "threadsafe mtsafe multithread concurrent synchronized synchronised fullmutex serialized"
#define UNSAFE                                                                                     \
    "notthreadsafe nonthreadsafe unsafe nolock nomutex nosync singlethread unlocked unsynchron"

enum { MAX_FLAGS = 24 };

const char *flags_names_thread(const char *param)
{
    return either(words_have(param, "tid"), provided(words_end_with(param, "id index idx no"),
                                                     words_have(param, "thread worker")));
}

static const char *names_safety(const char *name)
{
    const char *locking =
        provided(words_have(name, "use with enable"), words_end_with(name, "lock locks mutex"));
    return provided(!letters_have(name, UNSAFE),
                    either(letters_have(name, SAFE),
                           either(words_end_with(name, "locked locking mt"), locking)));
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
    const GPtrArray *macros = reader_macros(reader);
    unsigned best = 1;
    FOR_EACH (const struct macro, macro, macros)
        best = MAX(best, macro->has_own_type ? 0 : affinity(macro, function));
    FOR_EACH (const struct macro, macro, macros) {
        unsigned fit = affinity(macro, function);
        bool safe = fit && names_safety(macro->name);
        if ((fit != best || macro->has_own_type) && !(safe && (best < 3 || fit == best)))
            continue;
        if (param->type.members.count < MAX_FLAGS || safe)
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
        has_unsafe |= letters_have(constant->text, UNSAFE) != NULL;
        if (names_safety(constant->text) && !param->fixed) {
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

static void weigh_name(const struct reader *reader, struct topic *topic, const char *name)
{
    bool counts = words_have(name, "max num n count");
    evidence_from_name(topic, CLAIM_ON, LIKELY, provided(!counts, names_safety(name)));
    evidence_from_name(topic, CLAIM_OFF, LIKELY, provided(!counts, letters_have(name, UNSAFE)));
    evidence_from_name(topic, CLAIM_THREAD, LIKELY, flags_names_thread(name));
    evidence_from_name(topic, CLAIM_THREAD_LIMIT, LIKELY,
                       provided(words_have(name, "max") || reader->has_threads,
                                letters_have(name, "thread consumer producer reader writer")));
    evidence_from_name(topic, CLAIM_WORKERS, LIKELY,
                       letters_have(name, "threads workers threadcount workercount threadnum"));
    evidence_from_name(topic, CLAIM_FLAGS, LIKELY, words_end_with(name, "flags flag options opts"));
}

void flags_describe(struct reader *reader, struct topic *topic, const char *function, bool makes,
                    struct param *param)
{
    static const enum meaning meanings[CLAIM_COUNT] = {[CLAIM_THREAD] = MEANS_THREAD,
                                                       [CLAIM_THREAD_LIMIT] = MEANS_THREAD_LIMIT,
                                                       [CLAIM_WORKERS] = MEANS_WORKERS,
                                                       [CLAIM_FLAGS] = MEANS_FLAGS};
    enum type_kind kind = param->type.kind;
    if (kind != TYPE_INT && kind != TYPE_BOOL && kind != TYPE_ENUM)
        return;
    weigh_name(reader, topic, param->name);
    enum claim claim = evidence_decide(
        topic,
        CLAIM(NUMBER) | CLAIM_IF(kind != TYPE_BOOL, FLAGS) |
            (kind != TYPE_ENUM ? CLAIM(ON) | CLAIM(OFF) : 0) |
            (kind == TYPE_INT ? CLAIM(THREAD) | CLAIM(THREAD_LIMIT) | CLAIM(WORKERS) : 0),
        CLAIM_NONE);
    param->meaning = meanings[claim];
    param->fixed = claim == CLAIM_ON || claim == CLAIM_OFF;
    param->required = claim == CLAIM_ON;
    if (claim == CLAIM_FLAGS && kind == TYPE_INT)
        gather_macros(reader, function, param);
    if (claim != CLAIM_NUMBER && makes)
        require_safety(reader, param);
}
