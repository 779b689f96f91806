/* How `duet api` reads declarations. */
#include "tests/fixture.h"

#include <string.h>

struct reading {
    const char *declaration, *name, *expected;
};

static void check(const char *prelude, const struct reading *readings, size_t count)
{
    g_autoptr(GString) header = g_string_new(
        "#include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n");
    g_string_append(header, prelude);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(header, "\n%s;", readings[i].declaration);
    fixture_begin();
    fixture_write("lib.h", header->str);
    EXPECT_EXIT(0, "duet api lib.h");
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GRegex) line =
            g_regex_new(intern_printf("^%s +(.*)$", readings[i].name), G_REGEX_MULTILINE, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *said =
            g_regex_match(line, output(), 0, &match) ? g_match_info_fetch(match, 1) : NULL;
        bool refusal = g_str_has_prefix(readings[i].expected, "not called");
        suite_expect_text(said, readings[i].expected, !refusal, __FILE__, __LINE__);
    }
}

#define CHECK(prelude, ...)                                                                        \
    check(prelude, (struct reading[]){__VA_ARGS__}, G_N_ELEMENTS(((struct reading[]){__VA_ARGS__})))

TEST(objects_are_made_shared_and_ended)
{
    CHECK(
        "typedef struct Box Box; typedef struct Lid Lid; struct Bin { int size; };",
        {"Box *BoxCreate(void)", "BoxCreate", "constructor () -> struct Box"},
        {"int box_open(const char *name, Box **box)", "box_open",
         "constructor (string, out struct Box) -> integer"},
        {"Lid *lid_new(Box *box)", "lid_new", "constructor (struct Box) -> struct Lid"},
        {"void box_ref(Box *box)", "box_ref", "new reference (struct Box)"},
        {"int box_has_ref(Box *box)", "box_has_ref", "operation (struct Box) -> integer"},
        {"void box_unref(Box *box)", "box_unref", "destructor (consumes struct Box)"},
        {"void box_close(Box *box)", "box_close", "operation (struct Box)"},
        {"void lid_close(Lid *lid)", "lid_close", "destructor (consumes struct Lid)"},
        {"size_t box_bytes_free(Box *box)", "box_bytes_free", "operation (struct Box) -> integer"},
        {"int box_delete(Box *box, int key)", "box_delete",
         "operation (struct Box, integer) -> integer"},
        {"int bin_init(struct Bin *bin, size_t size)", "bin_init",
         "initialiser (storage for struct Bin, integer) -> integer"},
        {"int box_init(Box *box)", "box_init", "not called: initialises a struct Box, whose size"});
}

TEST(values_are_passed_by_their_types_and_names)
{
    CHECK(
        "typedef struct q q; struct stats { long hits; }; struct options { int depth; }; enum mode "
        "{ FAST, SLOW };",
        {"q *q_new(const struct options *options)", "q_new", "constructor (&struct) -> struct q"},
        {"bool q_set(q *it, enum mode mode, double ratio, bool on)", "q_set",
         "operation (struct q, enum, float, bool) -> bool"},
        {"long q_write(q *it, const void *data, size_t len)", "q_write",
         "operation (struct q, buffer, length) -> integer"},
        {"long q_read(q *it, void *buf, size_t cap)", "q_read",
         "operation (struct q, out buffer, length) -> integer"},
        {"void *q_get(q *it, void *key, size_t klen, size_t *dlen)", "q_get",
         "operation (struct q, buffer, length, out integer) -> item"},
        {"int q_take(q *it, int *item, int timeout_ms)", "q_take",
         "operation (struct q, out integer, integer) -> integer"},
        {"int q_pop(q *it, void **item)", "q_pop", "operation (struct q, out item) -> integer"},
        {"void q_sum(q *it, size_t n, const int *values)", "q_sum",
         "operation (struct q, length, buffer)"},
        {"void q_stats(q *it, struct stats *stats)", "q_stats", "operation (struct q, out struct)"},
        {"struct stats q_totals(q *it, struct options options)", "q_totals",
         "operation (struct q, struct) -> struct"},
        {"void q_each(q *it, int (*visit)(void *), void *user)", "q_each",
         "operation (struct q, callback, item)"},
        {"void q_sort(q *it, int (*cmp)(const void *, const void *))", "q_sort",
         "operation (struct q, compare callback)"},
        {"void q_pin(q *it, int tid)", "q_pin", "operation (struct q, thread number)"},
        {"void q_sum_up(q *it, long double total)", "q_sum_up",
         "not called: cannot make parameter 1, of type long double"},
        {"void q_all(q *it, ...)", "q_all", "operation (struct q, NULL...)"});
}

TEST(an_array_of_constants_is_never_written)
{
    CHECK("", {"int get_sum(const int values[4])", "get_sum", "operation (buffer) -> integer"},
          {"int get_all(int values[4])", "get_all", "operation (out buffer) -> integer"});
}

TEST(handles_and_global_apis)
{
    CHECK("typedef void *session_t;", {"int lib_init(void)", "lib_init", "startup () -> integer"},
          {"void lib_shutdown(void)", "lib_shutdown", "shutdown ()"},
          {"int timer_open(void)", "timer_open", "constructor () -> handle"},
          {"long timer_read(int handle)", "timer_read", "operation (handle) -> integer"},
          {"void timer_close(int handle)", "timer_close", "destructor (consumes handle)"},
          {"session_t session_create(void)", "session_create", "constructor () -> session_t"},
          {"void session_put(session_t session, void *item)", "session_put",
           "operation (session_t, item)"});
}

TEST(flags_nodes_and_locks)
{
    CHECK("#define L_LIFO 1\n#define L_THREAD_SAFE 2\ntypedef struct l l; struct node { struct "
          "node *next; };",
          {"l *l_new(unsigned flags)", "l_new", "constructor (flags (thread-safe)) -> struct l"},
          {"l *l_make(bool thread_safe)", "l_make", "constructor (bool (thread-safe)) -> struct l"},
          {"void l_push(l *list, struct node *node)", "l_push",
           "operation (struct l, consumes struct node)"},
          {"bool l_remove(l *list, struct node *node)", "l_remove",
           "operation (struct l, linked struct node) -> bool"},
          {"void l_lock(l *list)", "l_lock", "operation (struct l), then l_unlock"},
          {"void l_unlock(l *list)", "l_unlock", "not called: releases a lock"},
          {"int l_length_unlocked(l *list)", "l_length_unlocked",
           "operation (struct l) -> integer, after l_lock, then l_unlock"});
}

TEST(only_keeps_a_constructor_for_the_prefix)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    EXPECT_EXIT(0, "duet api ringq.h --only '*_pop'");
    EXPECT_PART(output(), "in prefixes only");
    EXPECT_PART(output(), "2 of 2 functions");
}

TEST(a_context_is_read_and_an_allocator_may_return_an_integer)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <stdint.h>\n#include <stddef.h>\nstruct cursor_ctx { int **at; };\n"
        "static inline int step(struct cursor_ctx *context) { return context->at ? **context->at : "
        "0; }\n"
        "static inline int first(uintptr_t (*alloc)(size_t)) { return *(int *)alloc(8); }\n");
    EXPECT_EXIT(0, "duet run lib.h --seed 1 -j 1 --tests 3");
    EXPECT(!strstr(output(), "fails even alone"), "%s", output());
}

TEST(an_initialiser_never_runs_on_a_live_object)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "typedef struct linked_list list;\nlist *create_list(void);\nvoid init_list(list *l);\n");
    EXPECT_EXIT(0, "duet api lib.h");
    EXPECT_PART(output(), "not called: initialises");
    EXPECT_EXIT(0, "sed -i /create_list/d lib.h && duet api lib.h");
    EXPECT_PART(output(), "1 of 1 functions can be called");
}

TEST(a_limit_that_cuts_the_model_is_reported_for_each_function)
{
    fixture_begin();
    fixture_write("lib.h",
                  "struct wide { int a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q; };\n"
                  "struct wide first(void);\nstruct wide second(void);\n"
                  "void mode(int flags);\n");
    EXPECT_EXIT(0, "for i in $(seq 0 24); do echo \"#define F_$i (1 << $i)\"; done >>lib.h");
    EXPECT_EXIT(0, "duet api lib.h >api && grep -c 'first 16 fields of struct wide' api");
    EXPECT_TEXT(output(), "2\n");
    EXPECT_EXIT(0, "grep -A 1 ^mode api");
    EXPECT_PART(output(), "limit: only the first 24 flag macros are passed as flags");
}

TEST(a_full_table_is_named)
{
    fixture_begin();
    EXPECT_EXIT(0, "seq 1025 | sed 's/.*/struct s& *get&(void);/' >lib.h");
    EXPECT_EXIT(2, "duet api lib.h");
    EXPECT_PART(output(), "more than the limit of 1024 types of object");
}

TEST(a_name_is_read_beside_its_type_and_the_other_functions)
{
    CHECK("typedef struct NameSet NameSet; struct hooks { void *(*alloc)(size_t); };",
          {"NameSet *NameSetCreate(void)", "NameSetCreate", "constructor () -> struct NameSet"},
          {"void NameSetDestroy(NameSet *names)", "NameSetDestroy",
           "destructor (consumes struct NameSet)"},
          {"void lib_init_hooks(struct hooks *hooks)", "lib_init_hooks", "operation (&struct)"},
          {"int lib_os_init(void)", "lib_os_init", "startup () -> integer"},
          {"int lib_os_end(void)", "lib_os_end", "shutdown () -> integer"},
          {"int lib_frame_end(void)", "lib_frame_end", "operation () -> integer"},
          {"char **lib_setup_args(int argc, char **argv)", "lib_setup_args",
           "startup (length, &array of string) -> item"});
}
