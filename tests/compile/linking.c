/* Which sources and prebuilt objects make up the subject. */
#include "tests/compile/subject.h"

#define ATOMIC_SERIAL                                                                              \
    "long serial_next(void) { static long n; return __atomic_add_fetch(&n, 1, 5); }\n"

TEST(sources_that_the_api_does_not_need_are_left_out)
{
    subject_begin();
    fixture_write("expect.c", "void absent(void);\nvoid expect(void) { absent(); }\n");
    fixture_write("broken.c",
                  "#include <absent.h>\nlong twice(void)\n{\n    return serial_next();\n}\n");
    fixture_write("eager.c",
                  "__attribute__((constructor)) static void stop(void) { __builtin_trap(); }\n");
    fixture_write("tests/double.c", ATOMIC_SERIAL);
    WRITE_COMMANDS("cc -c tests/double.c", "cc -c broken.c", "cc -c eager.c", "cc -c expect.c",
                   "cc -c serial.c");
    EXPECT_LOST_UPDATE(RUN "serial.h " COMMANDS);
    EXPECT_LOST_UPDATE(RUN "serial.h expect.c serial.c");
    EXPECT_EXIT(2, RUN "serial.h broken.c serial.c");
    EXPECT_PART(output(), "broken.c does not compile");
}

TEST(a_needed_source_is_linked_wherever_it_is_and_must_compile)
{
    subject_begin();
    fixture_write("settings.h", "int locked(void);\n#define LOCKED locked()\n");
    fixture_write("testing/locked.c", "int locked(void) { return 1; }\n");
    WRITE_COMMANDS("cc -c testing/locked.c", "cc -DHAVE_SETTINGS -I. -c serial.c");
    EXPECT_EXIT(0, RUN "serial.h " COMMANDS);
    fixture_write("testing/locked.c", "int locked(void) { return absent; }\n");
    EXPECT_EXIT(2, RUN "serial.h " COMMANDS);
    EXPECT_PART(output(), "locked.c does not compile");
}

TEST(the_librarys_own_constructors_and_overrides_are_linked)
{
    static const char *const extras[] = {
        "extern int wanted;\n__attribute__((constructor)) static void f(void) { wanted = 1; }\n",
        "int locked(void) { return 1; }\n",
        "__attribute__((used, section(\"choices\"))) static int choice = 1;\n",
    };
    subject_begin();
    fixture_write("settings.h", "extern int __start_choices[] __attribute__((weak));\nint "
                                "wanted;\n__attribute__((weak)) int locked(void) { return "
                                "wanted || __start_choices; }\n#define LOCKED locked()\n");
    for (size_t i = 0; i < G_N_ELEMENTS(extras); i++) {
        fixture_write("extra.c", extras[i]);
        EXPECT_EXIT(0, RUN "serial.h serial.c extra.c -DHAVE_SETTINGS -I.");
        WRITE_COMMANDS("cc -DHAVE_SETTINGS -I. -o CMakeFiles/s.dir/serial.o -c serial.c",
                       "cc -o CMakeFiles/s.dir/extra.o -c extra.c");
        EXPECT_EXIT(0, RUN "serial.h " COMMANDS);
        EXPECT_LOST_UPDATE("sed -i 's,s.dir/extra,tool.dir/extra,' compile_commands.json; " RUN
                           "serial.h " COMMANDS);
    }
}

TEST(rival_definitions_are_an_error_unless_their_targets_differ)
{
    subject_begin();
    fixture_write("other.c", ATOMIC_SERIAL);
    WRITE_COMMANDS("cc -c other.c", "cc -c serial.c");
    EXPECT_EXIT(2, RUN "serial.h " COMMANDS);
    EXPECT_PART(output(), "serial.c define serial_next");
    EXPECT_LOST_UPDATE(RUN "serial.h serial.c " COMMANDS);
    WRITE_COMMANDS("cc -o main.dir/s.o -c serial.c", "cc -o variant.dir/o.o -c other.c");
    EXPECT_LOST_UPDATE(RUN "serial.h " COMMANDS);
}

static void check_archives(void)
{
    static const char *const ways[] = {
        "libs.a", "-L. -ls",  "-L. -- -Wl,-Bstatic -ls",
        "thin.a", "serial.o", "-- -Wl,--whole-archive -L. -ls -Wl,--no-whole-archive"};
    fixture_write("settings.h",
                  "#include <stdio.h>\nint locked;\n#define LOCKED (locked || !stderr)\n");
    EXPECT_EXIT(0, "$CC -c -fPIE -fvisibility=hidden -DHAVE_SETTINGS -I. serial.c && ar rc libs.a "
                   "serial.o && ar rcT thin.a serial.o");
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++)
        EXPECT_LOST_UPDATE(RUN "serial.h %s", ways[i]);
    EXPECT_EXIT(0, "$CC -c -DLOCKED serial.c && ar rc libs.a serial.o && " RUN "serial.h libs.a");
}

TEST(static_archives_get_scheduling_points)
{
    subject_with_each_compiler(check_archives);
}

TEST(an_archive_and_sources_call_each_other_and_a_source_replaces_a_member)
{
    subject_begin();
    fixture_write("front.c", "long back(void);\nlong serial_next(void) { return back(); }\n");
    fixture_write("unused.c", "void absent(void);\nvoid unused(void) { absent(); }\n");
    EXPECT_EXIT(0, "sed s/serial_next/back/ serial.c >back.c && cc -c -DLOCKED front.c back.c "
                   "unused.c && ar rc libs.a *.o && " RUN "serial.h libs.a");
    EXPECT_EXIT(1, RUN "serial.h back.c libs.a -- -fvisibility=hidden");
    EXPECT_TEXT(fixture_titles(), "wrong-result in back");
}

static void check_unloadable(void)
{
    EXPECT_EXIT(2, "$CC -c -fno-pic -DLOCKED serial.c && ar rc libs.a serial.o && " RUN
                   "serial.h libs.a");
    EXPECT_PART(output(), "libs.a cannot be made into a shared library");
    EXPECT_EXIT(2, "$CC -c -flto serial.c && rm libs.a && ar rc libs.a serial.o && " RUN
                   "serial.h libs.a");
    EXPECT_PART(output(), "libs.a(serial.o) has no machine code");
    EXPECT_EXIT(2, "echo 'not an archive' >libs.a && " RUN "serial.h libs.a");
    EXPECT_PART(output(), "libs.a");
}

TEST(an_archive_that_cannot_be_loaded_is_an_error)
{
    subject_with_each_compiler(check_unloadable);
}

TEST(an_assembly_source_gets_scheduling_points)
{
    subject_begin();
    fixture_write(
        "serial.S",
        ".globl serial_next\n.type serial_next, @function\nserial_next: mov last(%rip), %rax\ninc "
        "%rax\nmov %rax, last(%rip)\nret\n.size serial_next, . - serial_next\n.lcomm last, 8\n");
    EXPECT_LOST_UPDATE(RUN "serial.h serial.S");
}

static void check_file_scope_assembly(void)
{
    fixture_write("scope.c",
                  "__asm__(\".data; last: .quad 0; .text; .globl serial_next; .type serial_next, "
                  "@function; serial_next: mov last(%rip), %rax; inc %rax\\n\"\n\"mov %rax, "
                  "last(%rip); ret; .size serial_next, . - serial_next\");\n");
    EXPECT_LOST_UPDATE(RUN "serial.h scope.c");
}

TEST(a_function_in_assembly_at_file_scope_gets_scheduling_points)
{
    subject_with_each_compiler(check_file_scope_assembly);
}
