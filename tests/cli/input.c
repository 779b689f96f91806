/* Bad input, and input as people really save it. */
#include "tests/fixture.h"

static void expect_refusal(const char *command, const char *words)
{
    EXPECT_EXIT(2, "%s", command);
    EXPECT_PART(output(), words);
}

TEST(bad_files_give_the_cause_and_exit_2)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("broken.h", "int fine(void);\nunknown_t broken(void);\n");
    fixture_write("broken.c", "int broken(void) { return }\n");
    fixture_write("needy.c",
                  "int elsewhere(void);\nint ringq_size(void) { return elsewhere(); }\n");
    expect_refusal("duet run broken.h ringq.c",
                   "broken.h:2:1: error: unknown type name 'unknown_t'");
    expect_refusal("duet run ringq.h broken.c", "broken.c:1:");
    expect_refusal("duet run ringq.h absent.c", "absent.c: No such file");
    expect_refusal("duet run absent.h ringq.c", "absent.h: No such file");
    expect_refusal("duet run ringq.c", "no header");
    expect_refusal("duet run case.json", "is not a header");
    expect_refusal("duet run ringq.h needy.c", "undefined symbol: elsewhere");
    expect_refusal("duet run ringq.h -labsent", "-labsent");
    expect_refusal("duet run ringq.h --pkg absent", "does not know the package absent");
    expect_refusal("CC=absent duet run ringq.h ringq.c", "$CC");
    CU_ASSERT_PTR_NULL(fixture_json("duet-out/report.json"));
}

TEST(bad_options_give_the_cause_and_exit_2)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    expect_refusal("duet rnu", "Did you mean run?");
    expect_refusal("duet run *.[hc] --time soon", "--time needs");
    expect_refusal("duet run *.[hc] --threads 9", "from 2 to 3");
    expect_refusal("duet run *.[hc] --only ringq_sze", "Did you mean ringq_size?");
    expect_refusal("duet run *.[hc] --test '{ ringq_pop(q, _) }'",
                   "no earlier call sets the variable 'q'");
    expect_refusal("duet run *.[hc] --test '{ ringq_size(NULL) } || { ringq_create() }'",
                   "ringq_size uses a null pointer");
    expect_refusal("duet run *.[hc] --test '{ ringq_crate() }'", "Did you mean ringq_create?");
    expect_refusal("duet replay 123456", "there is no run in duet-out");
}

TEST(a_bad_configuration_says_what_and_where)
{
    static const char *const cases[][2] = {
        {"{\"skips\": []}", "unknown key \"skips\". Did you mean skip?"},
        {"{\n/* two\nlines */\n\"only\": [\"a\" \"b\"]}", "duet.json:4: not valid JSON"},
        {"{\"format\": 2}", "Upgrade duet"},
        {"{\"exclusive\": [\"ringq_pop\"]}", "must be a list of pairs"},
        {"{\"weak\": {\"ringq_sze\": \"any\"}}", "Did you mean ringq_size?"},
        {"{\"arguments\": {\"ringq_push.7\": [\"1\"]}}", "which is not a parameter"},
        {"{\"arguments\": {\"ringq_push.value\": [\"NO_SUCH\"]}}", "NO_SUCH"},
        {"{\"sources\": [\"src/*.c\"]}", "there is no such file"},
        {"{\"setup\": \"ringq_size\"}", "takes parameters"},
    };
    fixture_begin();
    fixture_copy_target("ring-queue");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fixture_write("duet.json", cases[i][0]);
        expect_refusal("duet run *.[hc]", cases[i][1]);
    }
}

TEST(input_past_a_limit_is_refused)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    expect_refusal("truncate -s 65M big.h; duet api big.h", "larger than the limit of 64 MiB");
    expect_refusal("mv big.h big.c; duet run ringq.h big.c", "larger than the limit of 64 MiB");
    expect_refusal("seq -f 'int f%g(void);' 3073 >many.h; duet api many.h", "the limit is 3072");
    expect_refusal("yes '[' | head -n 1001 >deep.json; duet api --config deep.json",
                   "nested deeper than the limit of 1000");
    EXPECT_EXIT(0, "{ echo 'struct s0 {};'; for i in $(seq 60); do echo \"struct s$i { struct "
                   "s$((i - 1)) a, b; };\"; done;"
                   "echo 'int f(struct s60 *p);'; } >tree.h; duet api tree.h");
}

TEST(a_run_that_tests_nothing_is_no_pass)
{
    fixture_begin();
    fixture_write("empty.h", "struct hidden;\nint use(struct hidden *it);\n");
    fixture_write("lacking.h", "int lacking(void);\n");
    fixture_write("crashing.h", "static inline int crash(void) { return *(volatile int *)0; }\n");
    EXPECT_EXIT(3, "duet run empty.h");
    EXPECT_PART(output(), "use cannot be called: it needs a struct hidden");
    EXPECT_EXIT(3, "duet run lacking.h");
    EXPECT_PART(output(), "no source or library defines it");
    EXPECT_EXIT(3, "duet run crashing.h");
    EXPECT_PART(output(), "uses a null pointer");
}

TEST(files_from_windows_give_the_same_finding)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    EXPECT_EXIT(1, "duet run *.[hc] --first " QUICK);
    const char *id = fixture_id(0);
    fixture_write(
        "duet.json",
        "{\n  \"headers\": [\"ring q\xc3\xa9.h\"], // as \"saved\"\n  \"sources\": [\"*.c\"]\n}\n");
    EXPECT_EXIT(0, "rm -r duet-out; mkdir \"it's [here]\"; cp ringq.h 'ring q\xc3\xa9.h'; for file "
                   "in *.[hc] duet.json; do "
                   "{ printf '\\357\\273\\277'; sed 's/$/\\r/' \"$file\"; } >\"it's "
                   "[here]/$file\"; done; rm *.[hc] duet.json");
    EXPECT_EXIT(1, "duet run --config \"it's [here]/duet.json\" --first " QUICK);
    EXPECT_TEXT(fixture_id(0), id);
}

TEST(saved_tests_may_have_any_line_ends)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    fixture_begin();
    fixture_copy_target("ring-queue");
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++) {
        fixture_write("suite.txt",
                      intern_printf("\xef\xbb\xbf# caf\xc3\xa9%1$s%1$s{ ringq_create() } || { "
                                    "ringq_create() }%1$s{ oops() }",
                                    ends[i]));
        expect_refusal("duet run *.[hc] --suite suite.txt",
                       "suite.txt:4: column 3: the API has no function oops");
    }
}

TEST(a_changed_header_is_compiled_again)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("choice.h", "#define FIXED\n");
    EXPECT_EXIT(0, "duet run ringq.h ringq.c " QUICK " -- -include choice.h");
    EXPECT_EXIT(0, "touch -d 2001-01-01 duet-out/.duet-build/*.o; duet run ringq.h ringq.c " QUICK
                   " -- -include choice.h >log;"
                   "test -z \"$(find duet-out -name '*.o' -newermt 2002-01-01)\"");
    fixture_write("choice.h", "#define FIXEE\n");
    EXPECT_EXIT(1, "duet run ringq.h ringq.c " QUICK " -- -include choice.h");
}

TEST(compile_commands_give_the_sources_and_their_flags)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("tool.c", "int main(void) { return missing(); }\n");
    EXPECT_EXIT(0, "mkdir build; printf '[{\"directory\": \"%%s\", \"file\": \"../ringq.c\", "
                   "\"command\": \"cc -O3 -Werror -D FIXED -I.. -c ../ringq.c\"},"
                   " {\"directory\": \"%%s\", \"file\": \"tool.c\", \"arguments\": [\"cc\", "
                   "\"tool.c\"]}]' \"$PWD/build\" \"$PWD\" >commands.json");
    EXPECT_EXIT(0, "duet run ringq.h --compile-commands commands.json " QUICK);
    EXPECT_PART(output(), "raced 5 of 5 functions");
}

TEST(init_writes_a_file_that_run_reads)
{
    fixture_begin();
    fixture_copy_target("spsc-ring");
    fixture_write("more.h", "void log_all(long double count);\n");
    EXPECT_EXIT(0, "duet init spsc.h more.h spsc.c -I. && cat duet.json");
    EXPECT_PART(output(), "\"headers\": [\"spsc.h\", \"more.h\"]");
    EXPECT_PART(output(), "[\"spsc_ring_pop\", \"spsc_ring_pop\"]");
    EXPECT_PART(output(), "// not called: log_all cannot make parameter 0");
    EXPECT_EXIT(3, "duet run " QUICK);
    EXPECT_EXIT(0, "duet run --skip log_all " QUICK);
    expect_refusal("duet init spsc.h", "duet.json is already there");
}

TEST(a_header_may_count_on_libcs)
{
    fixture_begin();
    fixture_write(
        "types.h",
        "static size_t total;\nstatic inline uint8_t add(void) { return (uint8_t)++total; }\n");
    fixture_write("body.h", "static inline int say(void) { return fflush(stderr); }\n");
    EXPECT_EXIT(0, "duet api types.h");
    EXPECT_EXIT(1, "duet run types.h " QUICK);
    EXPECT_EXIT(0, "duet run body.h --seed 1 -j 1 --tests 1");
}

TEST(a_run_works_in_a_directory_with_a_newline_or_a_quote)
{
    static const char *const names[] = {"new\nline", "a \"b\""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        fixture_begin();
        fixture_copy_target("ring-queue");
        EXPECT_EXIT(1,
                    "mkdir '%1$s' && mv ringq.[hc] '%1$s' && cd '%1$s' && duet run *.[hc] " QUICK,
                    names[i]);
        EXPECT_PART(output(), "wrong-result in ringq_pop");
    }
}
