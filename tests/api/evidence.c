/* The sources of evidence, their order of trust, and `duet api --why`. */
#include "tests/fixture.h"

#include <string.h>

#define BOX                                                                                        \
    "typedef struct box box; typedef struct lid lid;\nbox *box_new(void);\nlid *lid_new(void);\n"

static void begin(const char *header, const char *config)
{
    fixture_begin();
    fixture_write("lib.h", header);
    fixture_write("duet.json", intern_printf("{\"format\": 1, \"headers\": [\"lib.h\"]%s%s}",
                                             *config ? ", " : "", config));
}

/* Runs `duet api`, with each run of spaces in its output made one. */
#define EXPECT_API(options) EXPECT_EXIT(0, "duet api " options " >api && tr -s ' ' <api")

TEST(comments_give_ownership_direction_and_null)
{
    begin(BOX "/** @param l the lid, or NULL\n * @param[in] size how large */\n"
              "void box_fit(box *b, lid *l, int *size);\n"
              "/** box_keep:\n * @b: a box\n * @l: (transfer full): a lid\n */\nvoid box_keep(box "
              "*b, lid *l);\n"
              "/* Takes ownership of `l`. */\nvoid box_own(box *b, lid *l);\n"
              "/* Does not take ownership of `l`. */\nvoid box_show(box *b, lid *l);\n"
              "/* Increments the reference count. */\nvoid box_pin(box *b);\n",
          "");
    EXPECT_API("");
    EXPECT_PART(output(), "box_fit operation (struct box, optional struct lid, &integer)\n");
    EXPECT_PART(output(), "box_keep operation (struct box, consumes struct lid)\n");
    EXPECT_PART(output(), "box_own operation (struct box, consumes struct lid)\n");
    EXPECT_PART(output(), "box_show operation (struct box, struct lid)\n");
    EXPECT_PART(output(), "box_pin new reference (struct box)\n");
}

TEST(an_attribute_outweighs_a_comment)
{
    begin(BOX
          "/** @param l may be NULL */\nvoid box_fit(box *b, lid *l) __attribute__((nonnull(2)));\n"
          "void box_try(box *b, lid *_Nullable l);\n"
          "void *grab(int size) __attribute__((malloc));\nvoid pgfree(void *p);\n",
          "");
    EXPECT_API("--why");
    EXPECT_PART(
        output(),
        "box_fit operation (struct box, struct lid)\n"
        " box_fit.l: required, since it is declared nonnull (attribute, strong)\n"
        " box_fit.l: not optional, although a comment says \"may be NULL\" (comment, likely)\n");
    EXPECT_PART(output(), "box_try operation (struct box, optional struct lid)\n");
    EXPECT_PART(output(), "grab operation (integer) -> block\n");
    EXPECT_PART(output(), "struct box: object, since it is opaque or large (types, strong)\n");
}

TEST(roles_correct_each_kind_of_guess)
{
    begin(BOX
          "struct bell { int rings; };\nint lib_init(void);\nvoid box_free(box *b);\nvoid "
          "box_bury(box *b);\n"
          "void box_more(box *b);\nvoid hang(box *b, struct bell *it);\nvoid box_lock(box *b);\n"
          "int box_get(box *b, char *buf, int len, int *hint, lid *l, int mode);\n"
          "void box_each(box *b, int (*visit)(box *), int (*f)(void *, void *));\nint box_size(box "
          "*b);\n"
          "int ticket(void);\nvoid punch(int t);\nchar *box_name(box *b);\n",
          "\"roles\": {\"lib_init\": \"operation\", \"box_free\": \"operation\", \"box_bury\": "
          "\"destructor\", "
          "\"box_more\": \"retains\", \"hang.1\": \"initialises\", \"box_lock\": \"no-lock\", "
          "\"box_get.buf\": [\"string\", \"in\"], \"box_get.hint\": \"null\", \"box_get.l\": "
          "[\"optional\", \"consumes\"], "
          "\"box_get.mode\": \"always-on\", \"box_each.visit\": \"calls box_size\", "
          "\"box_each.f\": \"compare\", "
          "\"ticket\": \"constructor\", \"punch.t\": \"object\", \"box_name.return\": \"item\", "
          "\"lid\": \"confined\"}");
    EXPECT_API("--why");
    static const char *const lines[] = {
        "lib_init operation () -> integer\n",
        "box_free operation (struct box)\n",
        "box_free: not destructor, although a name has 'free' (names, likely)\n",
        "box_bury destructor (consumes struct box)\n",
        "box_more new reference (struct box)\n",
        "hang initialiser (struct box, storage for struct bell)\n",
        "box_lock operation (struct box)\n",
        "(struct box, string, integer, NULL, optional consumes struct lid, integer (thread-safe))",
        "(struct box, callback that calls box_size, compare callback)\n",
        "ticket constructor () -> handle\n",
        "punch operation (handle)\n",
        "box_name operation (struct box) -> item\n",
        "struct lid: confined, since \"roles\" says so of lid (duet.json, certain)\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
        EXPECT_PART(output(), lines[i]);
}

TEST(a_wrong_line_is_refused_with_its_cause)
{
    static const char *const lines[][2] = {
        {"\"roles\": {\"box_new\": \"constructer\"}", "Did you mean constructor?"},
        {"\"roles\": {\"box_neu\": \"operation\"}", "Did you mean box_new?"},
        {"\"roles\": {\"box_new.3\": \"out\"}", "which is not a parameter"},
        {"\"roles\": {\"box_new\": \"destructor\"}", "does not fit its C types"},
        {"\"unshared\": [\"boxx\"]", "Did you mean box?"},
        {"\"alone\": [\"nothing_*\"]", "which the headers do not declare"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        begin(BOX, lines[i][0]);
        EXPECT_EXIT(2, "duet api");
        EXPECT_PART(output(), lines[i][1]);
    }
}

TEST(a_foreign_struct_of_numbers_is_a_value)
{
    begin("#include <sys/time.h>\nint set_delay(struct timeval *timeout);\nint set_period(struct "
          "timeval *timeout);\n",
          "");
    EXPECT_API("");
    EXPECT_PART(output(), "set_delay operation (&struct) -> integer\n");
}
