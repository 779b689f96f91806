#include "fix/cover.h"

#include <glpk.h>

enum { MAX_NODES = 200 };

/* Most blocks run whenever some other does, and so add nothing to the problem. */
static GPtrArray *distinct(const GPtrArray *sets)
{
    GPtrArray *kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) known =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    FOR_EACH (GArray, set, sets)
        if (g_hash_table_add(known, g_bytes_new_static(set->data, set->len * sizeof(unsigned))))
            g_ptr_array_add(kept, g_array_ref(set));
    return kept;
}

GPtrArray *cover_sets_of_words(const GPtrArray *covered)
{
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned test = 0; test < covered->len; test++) {
        g_auto(GStrv) words = g_strsplit(list_at(covered, test), " ", 0);
        for (char **word = words; *word && **word; word++) {
            GArray *set = g_hash_table_lookup(known, *word);
            if (!set) {
                set = g_array_new(false, false, sizeof(unsigned));
                g_hash_table_insert(known, g_strdup(*word), set);
                g_ptr_array_add(sets, set);
            }
            if (!set->len || g_array_index(set, unsigned, set->len - 1) != test)
                g_array_append_val(set, test);
        }
    }
    return distinct(sets);
}

bool cover_has_any(const GArray *set, const bool *chosen)
{
    for (unsigned i = 0; i < set->len; i++)
        if (chosen[g_array_index(set, unsigned, i)])
            return true;
    return false;
}

/* A limit in nodes, unlike one in seconds, gives the same suite on every machine. */
static void limit_search(glp_tree *tree, void *unused)
{
    int nodes;
    (void)unused;
    glp_ios_tree_size(tree, NULL, NULL, &nodes);
    if (nodes > MAX_NODES && glp_mip_status(glp_ios_get_prob(tree)) == GLP_FEAS)
        glp_ios_terminate(tree);
}

/* GLPK counts from 1, and ignores element 0 of an array. */
bool *cover_choose(const GPtrArray *sets, unsigned count, unsigned depth)
{
    g_autofree double *ones = g_new(double, count + 1);
    g_autofree int *columns = g_new(int, count + 1);
    glp_prob *problem = glp_create_prob();
    glp_add_cols(problem, (int)count);
    for (int column = 1; column <= (int)count; column++) {
        ones[column] = 1;
        glp_set_col_kind(problem, column, GLP_BV);
        glp_set_obj_coef(problem, column, 1);
    }
    FOR_EACH (const GArray, set, sets) {
        int row = glp_add_rows(problem, 1);
        for (unsigned i = 0; i < set->len; i++)
            columns[i + 1] = (int)g_array_index(set, unsigned, i) + 1;
        glp_set_mat_row(problem, row, (int)set->len, columns, ones);
        glp_set_row_bnds(problem, row, GLP_LO, MIN(depth, set->len), 0);
    }
    glp_iocp control;
    glp_init_iocp(&control);
    control.msg_lev = GLP_MSG_OFF;
    control.cb_func = limit_search;
    glp_term_out(GLP_OFF);
    glp_simplex(problem, NULL);
    glp_intopt(problem, &control);
    bool *chosen = g_new(bool, count);
    for (unsigned i = 0; i < count; i++)
        chosen[i] =
            glp_mip_status(problem) == GLP_UNDEF || glp_mip_col_val(problem, (int)i + 1) > 0;
    glp_delete_prob(problem);
    glp_free_env();
    return chosen;
}
