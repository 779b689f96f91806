#include "cluster/verdicts.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { VERDICTS_FORMAT = 1 };

bool verdicts_parse_decision(const char *name, enum verdict *verdict)
{
    return verdict_parse(name, verdict) && *verdict != VERDICT_NEW;
}

enum verdict verdicts_status(const cJSON *entry)
{
    enum verdict verdict = VERDICT_NEW;
    verdict_parse(json_text(entry, "status"), &verdict);
    return verdict;
}

cJSON *verdicts_load(const char *path, GError **error)
{
    g_autoptr(cJSON) json = NULL;
    const cJSON *verdict;
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        json = cJSON_CreateObject();
        cJSON_AddNumberToObject(json, "format", VERDICTS_FORMAT);
        cJSON_AddArrayToObject(json, "verdicts");
    } else if (!(json = json_read(path, VERDICTS_FORMAT, error))) {
        return NULL;
    }
    if (!cJSON_IsArray(verdicts_list(json))) {
        refuse(error, "%s: \"verdicts\" must be a list", path);
        return NULL;
    }
    cJSON_ArrayForEach (verdict, verdicts_list(json)) {
        enum verdict status;
        if (!*json_text(verdict, "id") ||
            !verdicts_parse_decision(json_text(verdict, "status"), &status)) {
            refuse(
                error,
                "%s: the verdict '%s' needs an \"id\", and a \"status\" of \"bug\" or \"expected\"",
                path, json_text(verdict, "id"));
            return NULL;
        }
    }
    return g_steal_pointer(&json);
}

/* The schedule is left out because it would change with every edit. A replay of the test finds
 * another. */
static cJSON *verdict_to_json(const struct finding *finding)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "id", finding->id);
    cJSON_AddStringToObject(json, "status", verdict_name(finding->verdict));
    cJSON_AddStringToObject(json, "why", finding->why);
    cJSON_AddStringToObject(json, "kind", kind_name(finding->kind));
    cJSON_AddStringToObject(json, "covers", kind_name(finding_worst_kind(finding)));
    cJSON_AddStringToObject(json, "function", finding->location.function);
    cJSON_AddStringToObject(json, "field", finding->field);
    if (finding->unguarded)
        cJSON_AddStringToObject(json, "unguarded", finding->unguarded);
    cJSON_AddStringToObject(json, "test", finding->test);
    return json;
}

static bool is_about(const cJSON *verdict, const struct finding *finding)
{
    const char *id = json_text(verdict, "id");
    return g_str_equal(id, finding->id) || list_has(finding->aliases, id);
}

static bool rewrite(const char *path, const struct finding *finding, GError **error)
{
    g_autoptr(cJSON) json = verdicts_load(path, error);
    if (!json)
        return false;
    cJSON *list = verdicts_list(json), *sorted = cJSON_CreateArray();
    for (int i = cJSON_GetArraySize(list); i-- > 0;)
        if (is_about(cJSON_GetArrayItem(list, i), finding))
            cJSON_DeleteItemFromArray(list, i);
    cJSON_AddItemToArray(list, verdict_to_json(finding));
    while (list->child) {
        cJSON *least = list->child, *verdict;
        cJSON_ArrayForEach (verdict, list)
            least = strcmp(json_text(verdict, "id"), json_text(least, "id")) < 0 ? verdict : least;
        cJSON_AddItemToArray(sorted, cJSON_DetachItemViaPointer(list, least));
    }
    cJSON_ReplaceItemInObjectCaseSensitive(json, "verdicts", sorted);
    return json_write(path, json, error);
}

/* The file is replaced, so the lock against another `duet mark` is on its directory. */
bool verdicts_store(const char *path, const struct finding *finding, GError **error)
{
    g_autofree char *target = file_follow_links(path), *directory = g_path_get_dirname(target);
    int lock = open(directory, O_RDONLY | O_CLOEXEC);
    if (lock < 0)
        return refuse(error, "%s: %s", directory, g_strerror(errno));
    flock(lock, LOCK_EX);
    bool stored = rewrite(target, finding, error);
    close(lock);
    return stored;
}

/* Returns the most harmful kind that the verdict was given for. */
static enum kind covered_kind(const cJSON *verdict)
{
    enum kind kind = KIND_DATA_RACE;
    if (!kind_parse(json_text(verdict, "covers"), &kind))
        kind_parse(json_text(verdict, "kind"), &kind);
    return kind;
}

/* A verdict on the finding's own id counts most. Of the others, "bug" wins, and then the one that
 * covers more. */
static unsigned weight_of(const cJSON *verdict, const struct finding *finding)
{
    return (g_str_equal(json_text(verdict, "id"), finding->id) ? 4U * KIND_COUNT : 0) +
           (verdicts_status(verdict) == VERDICT_BUG ? 2U * KIND_COUNT : 0) + KIND_COUNT -
           covered_kind(verdict);
}

/* Sharing an unguarded type is one mistake, whatever comes of it. */
static void give(struct finding *finding, const cJSON *verdict)
{
    if (verdicts_status(verdict) == VERDICT_EXPECTED && !finding->unguarded &&
        finding_worst_kind(finding) < covered_kind(verdict)) {
        finding->accepted = kind_name(covered_kind(verdict));
        return;
    }
    finding->verdict = verdicts_status(verdict);
    finding->why = g_intern_string(json_text(verdict, "why"));
}

static void apply(const cJSON *verdicts, const GPtrArray *findings)
{
    FOR_EACH (struct finding, finding, findings) {
        const cJSON *verdict, *best = NULL;
        finding->verdict = VERDICT_NEW;
        finding->why = "";
        finding->accepted = NULL;
        cJSON_ArrayForEach (verdict, verdicts_list(verdicts))
            if (is_about(verdict, finding) &&
                (!best || weight_of(verdict, finding) > weight_of(best, finding)))
                best = verdict;
        if (best)
            give(finding, best);
    }
}

/* A verdict with no "covers" is from a release that often blamed a victim or a wrapper, so its
 * function says nothing. */
bool verdicts_may_pass_to(const cJSON *entry, const struct finding *finding)
{
    return finding->unguarded || (!*json_text(entry, "unguarded") &&
                                  (!*json_text(entry, "covers") ||
                                   list_has(finding->suspected, json_text(entry, "function"))));
}

void verdicts_apply(const cJSON *verdicts, const struct run *run)
{
    apply(verdicts, run->findings);
    apply(verdicts, run->unchecked);
}
