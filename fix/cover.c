#include "fix/cover.h"

#include <glpk.h>
#include <stdlib.h>

EMBED(loss_table, "fix/loss-table.txt");

enum { MAX_NODES = 200 };

/* Each line of the table has a depth, and then the loss at each confidence. */
unsigned cover_depth(double loss, unsigned confidence)
{
    g_auto(GStrv) lines = g_strsplit(loss_table, "\n", 0);
    unsigned column = confidence <= 90 ? 1 : confidence <= 95 ? 2 : 3;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) cells = g_strsplit(*line, " ", 0);
        if (g_ascii_isdigit(**line) && g_ascii_strtod(cells[column], NULL) <= loss)
            return (unsigned)strtoul(*cells, NULL, 10);
    }
    return UINT_MAX;
}

/* Returns an array for each word, with the numbers of the tests that cover it. GLPK counts from 1,
 * so the numbers do, and element 0 is unused. */
static GPtrArray *list_rows(const GPtrArray *covered)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int test = 1; test <= (int)covered->len; test++) {
        g_auto(GStrv) words = g_strsplit(list_at(covered, (unsigned)test - 1), " ", 0);
        for (char **word = words; *word && **word; word++) {
            GArray *row = g_hash_table_lookup(known, *word);
            if (!row) {
                row = g_array_set_size(g_array_new(false, true, sizeof(int)), 1);
                g_hash_table_insert(known, g_strdup(*word), row);
                g_ptr_array_add(rows, row);
            }
            if (g_array_index(row, int, row->len - 1) != test)
                g_array_append_val(row, test);
        }
    }
    return rows;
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

bool *cover_choose(const GPtrArray *covered, unsigned depth)
{
    g_autoptr(GPtrArray) rows = list_rows(covered);
    g_autofree double *ones = g_new(double, covered->len + 1);
    glp_prob *problem = glp_create_prob();
    glp_add_cols(problem, (int)covered->len);
    for (int test = 1; test <= (int)covered->len; test++) {
        ones[test] = 1;
        glp_set_col_kind(problem, test, GLP_BV);
        glp_set_obj_coef(problem, test, 1);
    }
    FOR_EACH (const GArray, row, rows) {
        int number = glp_add_rows(problem, 1);
        glp_set_mat_row(problem, number, (int)row->len - 1, (const int *)row->data, ones);
        glp_set_row_bnds(problem, number, GLP_LO, MIN(depth, row->len - 1), 0);
    }
    glp_iocp control;
    glp_init_iocp(&control);
    control.msg_lev = GLP_MSG_OFF;
    control.cb_func = limit_search;
    glp_term_out(GLP_OFF);
    glp_simplex(problem, NULL);
    glp_intopt(problem, &control);
    bool *chosen = g_new(bool, covered->len);
    for (unsigned i = 0; i < covered->len; i++)
        chosen[i] =
            glp_mip_status(problem) == GLP_UNDEF || glp_mip_col_val(problem, (int)i + 1) > 0;
    glp_delete_prob(problem);
    glp_free_env();
    return chosen;
}
