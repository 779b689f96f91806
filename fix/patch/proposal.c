#include "fix/patch/proposal.h"

enum { MAX_FUNCTIONS = 10 };

void proposal_add(const struct proposer *proposer, struct edits *edits, const char *format, ...)
{
    unsigned span = edits_span(edits);
    g_autofree char *text = edits_finish(edits);
    if (!text || g_str_equal(text, proposer->source->text))
        return;
    FOR_EACH (const struct proposal, known, proposer->proposals)
        if (g_str_equal(known->text, text))
            return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *summary = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    *APPEND(proposer->proposals, struct proposal) = (struct proposal){proposer->source->path,
                                                                      g_intern_string(summary),
                                                                      edits->adds_lock,
                                                                      edits->is_long_shot,
                                                                      span,
                                                                      g_steal_pointer(&text)};
}

static void free_proposal(void *proposal)
{
    g_free(((struct proposal *)proposal)->text);
    g_free(proposal);
}

static const GPtrArray *flags_for(const struct recipe *recipe, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    const struct unit *unit = recipe_unit(recipe, absolute);
    return unit ? unit->flags : recipe->headers.flags;
}

static void propose_in(const struct locking *locking, GPtrArray *proposals)
{
    const struct source *source = locking->source;
    const struct evidence *evidence = locking->evidence;
    g_autoptr(GPtrArray) routines = g_ptr_array_new();
    struct proposer proposer = {source, evidence, locking, routines, 0, proposals};
    for (unsigned i = 0; i < evidence->functions->len && routines->len < MAX_FUNCTIONS; i++) {
        const struct location *location = evidence->functions->pdata[i];
        const struct routine *routine = source_routine(source, location->function);
        if (routine)
            g_ptr_array_add(routines, (void *)routine);
        proposer.blamed += routine && i < evidence->blamed;
    }
    if (evidence->finding->memory) {
        propose_orders(&proposer);
    } else {
        propose_rewrites(&proposer);
        propose_sections(&proposer);
    }
}

GPtrArray *proposals_make(const struct evidence *evidence, const struct recipe *recipe)
{
    GPtrArray *proposals = g_ptr_array_new_with_free_func(free_proposal);
    g_autoptr(GPtrArray) paths = list_new(), files = g_ptr_array_new_with_free_func(locking_free);
    FOR_EACH (const struct location, location, evidence->functions) {
        if (g_path_is_absolute(location->file) || list_has(paths, location->file))
            continue;
        list_add(paths, location->file);
        struct source *source = source_parse(location->file, flags_for(recipe, location->file));
        if (source)
            g_ptr_array_add(files, locking_find(source, evidence, files));
    }
    FOR_EACH (const struct locking, file, files)
        propose_in(file, proposals);
    return proposals;
}
