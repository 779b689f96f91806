/* The subject gets the flags, the headers and the macros of its real build. */
#include "compile/compile.h"
#include "tests/compile/subject.h"

static void check_include_order(void)
{
    fixture_write("include/values.h", "#define LOCKED 1\n");
    fixture_write("include/settings.h", "#include <values.h>\n");
    fixture_write("include/more.h",
                  "#include <values.h>\n#if LOCKED\nint is_ours(void);\n#endif\n");
    EXPECT_EXIT(0,
                "cp serial.h include; " RUN "include/serial.h serial.c -DHAVE_SETTINGS -Iinclude");
    EXPECT_EXIT(0, "duet api include/more.h -Iinclude");
    EXPECT_PART(output(), "is_ours");
}

TEST(the_users_directory_wins_over_the_systems)
{
    subject_with_each_compiler(check_include_order);
}

TEST(the_users_directory_wins_over_a_packages)
{
    subject_begin();
    fixture_write("own/settings.h", "#define LOCKED 0\n");
    fixture_write("installed/settings.h", "#define LOCKED 1\n");
    fixture_write("serial.pc",
                  "Name: s\nDescription: s\nVersion: 1\nCflags: -Iinstalled -DHAVE_SETTINGS\n");
    EXPECT_EXIT(0, "PKG_CONFIG_PATH=. " RUN "serial.h serial.c --pkg serial");
    EXPECT_LOST_UPDATE("PKG_CONFIG_PATH=. " RUN "serial.h serial.c --pkg serial -Iown");
}

TEST(a_named_header_wins_over_its_installed_copy_but_not_over_a_namesake)
{
    subject_begin();
    EXPECT_EXIT(0, "mkdir -p tree/cjson && cp /usr/include/cjson/cJSON.h tree/cjson && echo "
                   "'#define LOCKED 1' >>tree/cjson/cJSON.h && cat serial.h >>tree/cjson/cJSON.h");
    fixture_write("settings.h", "#include <cjson/cJSON.h>\n");
    EXPECT_EXIT(0, RUN "tree/cjson/cJSON.h serial.c -DHAVE_SETTINGS -I. --only serial_next");
    fixture_write("tree/pthread.h", "long serial_next(void); /* and nothing of libc's */\n");
    EXPECT_LOST_UPDATE(RUN "tree/pthread.h serial.c");
}

TEST(every_way_to_pass_a_macro_in_a_compile_command_counts)
{
    static const char *const flags[] = {
        "@outer.rsp",
        "-Wp,-MD,deps.d,-DHAVE_SETTINGS,-Iinclude",
        "-Xpreprocessor -D -Xpreprocessor LOCKED",
        "-DLOCKED=__OPTIMIZE__ -O2",
        "-DLOCKED=__FAST_MATH__ -ffast-math -MD -MT x.c -MF no/such.d -Werror -flto -g3 --coverage",
        "-Xclang -include-pch -Xclang x.pch -Xclang -include -Xclang include/settings.h",
    };
    subject_begin();
    fixture_write("outer.rsp", "-DHAVE_SETTINGS\n@inner.rsp\n");
    fixture_write("inner.rsp", "'-Iinclude'");
    fixture_write("include/settings.h", "#define LOCKED 1\n");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        WRITE_COMMANDS(intern_printf("env gcc %s -o serial.o -c serial.c", flags[i]));
        EXPECT_EXIT(0, "mkdir -p elsewhere; cd elsewhere; " RUN
                       "../serial.h --compile-commands ../compile_commands.json");
    }
    WRITE_COMMANDS("gcc -DLOCKED -c serial.c");
    EXPECT_LOST_UPDATE(RUN "serial.h " COMMANDS "-- -ULOCKED");
}

TEST(a_bad_response_file_is_named)
{
    subject_begin();
    fixture_write("loop.rsp", "@loop.rsp");
    EXPECT_EXIT(2, RUN "serial.h serial.c -- @loop.rsp");
    EXPECT_PART(output(), "loop.rsp includes itself");
    WRITE_COMMANDS("cc @absent.rsp -c serial.c");
    EXPECT_EXIT(2, RUN "serial.h " COMMANDS);
    EXPECT_PART(output(), "serial.c: the response file @absent.rsp");
}

TEST(the_compiler_of_the_commands_is_used_unless_cc_names_another)
{
    subject_begin();
    fixture_write("settings.h", "#ifdef __clang__\n#define LOCKED 1\n#endif\n");
    WRITE_COMMANDS("clang -DHAVE_SETTINGS -I. -fcolor-diagnostics -c serial.c");
    EXPECT_EXIT(0, RUN "serial.h " COMMANDS);
    EXPECT_LOST_UPDATE("CC=gcc " RUN "serial.h " COMMANDS);
}

static void check_hidden(void)
{
    EXPECT_EXIT(1, "duet run --seed 1 -j 1 --tests 300 hidden.h -- -fsanitize=thread");
    EXPECT_TEXT(fixture_titles(),
                "wrong-result in by_all; wrong-result in by_attribute; wrong-result in by_builtin; "
                "wrong-result in by_list; wrong-result in by_macro");
}

TEST(no_macro_or_attribute_of_a_sanitizer_hides_a_bug)
{
    subject_with_each_compiler(check_hidden);
}

static void check_odd_paths(void)
{
    fixture_write("a \"b\"\nc/x.h", "#include \"serial.h\"\nstatic inline int fenced(int *p) { "
                                    "__asm__(\"lock incl %0\" : \"+m\"(*p)); return 0; }\n");
    EXPECT_EXIT(0, "mv serial.[ch] a*c/");
    EXPECT_LOST_UPDATE(RUN "a*c/serial.h a*c/x.h a*c/serial.c");
    EXPECT_LOST_UPDATE(
        "cd a*c && $CC -c -fPIC serial.c && ar rc libs.a serial.o && mv x.h 'x\".h' && " RUN
        "--out ../duet-out serial.h x*.h -L. -ls");
    EXPECT_EXIT(1, "cd a*c && " RUN "serial.h x*.h serial.c");
    EXPECT_PART(output(), "serial.c:19");
}

TEST(paths_may_have_quotes_and_line_breaks)
{
    subject_with_each_compiler(check_odd_paths);
}

TEST(a_header_with_no_function_is_bad_input)
{
    subject_begin();
    fixture_write("guarded.h", "#ifdef THREADS\nlong serial_next(void);\n#endif\n");
    EXPECT_EXIT(2, RUN "guarded.h serial.c");
    EXPECT_PART(output(), "the headers declare no function");
    EXPECT_LOST_UPDATE(RUN "guarded.h serial.c -DTHREADS");
}

TEST(a_recipe_can_take_its_files_from_another_root)
{
    subject_begin();
    WRITE_COMMANDS("cc -Iinclude -Igenerated @flags -c serial.c", "cc -c added.c");
    EXPECT_EXIT(0, "mkdir -p include generated old/include && cp serial.[ch] old && touch added.c "
                   "&& echo -DNEW >flags && echo -DOLD >old/flags");
    g_autofree char *here = g_get_current_dir();
    const char *root = intern_printf("%s/old", here);
    struct config *config = config_new();
    config_add_file(config, "serial.h", NULL);
    config->compile_commands = g_canonicalize_filename("compile_commands.json", NULL);
    struct recipe *recipe = recipe_make_at(config, root, NULL);
    CU_ASSERT_FATAL(recipe && recipe->units->len == 2);
    const struct unit *moved = recipe->units->pdata[0], *added = recipe->units->pdata[1];
    g_autofree char *joined = list_join(moved->flags, " ");
    g_autoptr(GString) flags = g_string_new(joined);
    g_string_replace(flags, here, ".", 0);
    EXPECT_TEXT(flags->str,
                "-I./old/include -I./generated -DOLD -I./include -idirafter ./old -idirafter .");
    EXPECT_TEXT(moved->source, intern_printf("%s/serial.c", root));
    EXPECT_TEXT(list_at(recipe->headers.paths, 0), intern_printf("%s/serial.h", root));
    CU_ASSERT(added->origin == ORIGIN_SPARE && recipe->moved_files == 2);
    recipe_free(recipe);
    config_free(config);
}
