/* A run tests the code as the compiler would build it now. */
#include "tests/compile/subject.h"

#define SERIAL RUN "serial.h serial.c -DHAVE_SETTINGS "
#define LOCKED "#define LOCKED 1\n"
#define UNLOCKED "#define LOCKED 0\n"

TEST(a_new_header_earlier_on_the_path_is_seen)
{
    subject_begin();
    fixture_write("second/settings.h", LOCKED);
    EXPECT_EXIT(0, "mkdir first; " SERIAL "-Ifirst -Isecond");
    fixture_write("first/settings.h", UNLOCKED);
    EXPECT_LOST_UPDATE(SERIAL "-Ifirst -Isecond");
    EXPECT_EXIT(0, "CPATH=second " SERIAL);
    EXPECT_LOST_UPDATE("CPATH=first " SERIAL);
}

TEST(a_changed_system_header_or_response_file_is_seen)
{
    subject_begin();
    fixture_write("system/settings.h", LOCKED);
    EXPECT_EXIT(0, SERIAL "-- -MMD -isystem system");
    fixture_write("system/settings.h", UNLOCKED);
    EXPECT_LOST_UPDATE(SERIAL "-- -MMD -isystem system");
    EXPECT_EXIT(0, "echo -DLOCKED=1 >flags; " RUN "serial.h serial.c -- @flags");
    EXPECT_LOST_UPDATE("echo -DLOCKED=0 >flags; " RUN "serial.h serial.c -- @flags");
}

TEST(a_header_saved_during_the_compilation_is_seen_by_the_next_run)
{
    subject_begin();
    fixture_write("settings.h", LOCKED);
    fixture_write("saved.h", UNLOCKED);
    fixture_write("compiler", "#!/bin/sh\ngcc \"$@\" || exit\ncase \"$*\" in *serial.c*) [ ! -f "
                              "saved.h ] || mv saved.h settings.h ;; esac\n");
    EXPECT_EXIT(0, "chmod +x compiler; CC=./compiler " SERIAL "-I.");
    EXPECT_LOST_UPDATE("CC=./compiler " SERIAL "-I.");
}

TEST(an_option_that_a_wrapper_adds_is_seen)
{
    subject_begin();
    fixture_write("settings.h", "#define LOCKED ((char)-1 < 0)\n");
    fixture_write("compiler", "#!/bin/sh\nexec gcc $EXTRA \"$@\"\n");
    EXPECT_EXIT(0, "chmod +x compiler; CC=./compiler " SERIAL "-I.");
    EXPECT_LOST_UPDATE("EXTRA=-funsigned-char CC=./compiler " SERIAL "-I.");
}

TEST(a_file_that_the_assembler_reads_is_seen)
{
    subject_begin();
    fixture_write("settings.h",
                  "__asm__(\".pushsection .rodata; choice: .incbin \\\"choice\\\"; "
                  ".popsection\");\nextern const char choice "
                  "__attribute__((visibility(\"hidden\")));\n#define LOCKED (choice == 'y')\n");
    EXPECT_EXIT(0, "echo y >choice; " SERIAL "-I.");
    EXPECT_LOST_UPDATE("echo n >choice; " SERIAL "-I.");
}

static void check_reuse(void)
{
    EXPECT_EXIT(0, RUN "serial.h serial.c -DLOCKED && touch -d 2001-01-01 duet-out/.duet-build/*.o "
                       "&& echo '/* a comment */' >>serial.c && " RUN "serial.h serial.c -DLOCKED");
    EXPECT_EXIT(0, "find duet-out -name '*.o' -newermt 2002-01-01");
    EXPECT_TEXT(output(), "");
}

TEST(an_object_is_reused_when_the_compiler_would_see_the_same)
{
    subject_with_each_compiler(check_reuse);
}
