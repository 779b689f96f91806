/* What a subject cannot do to the machine. */
#include "tests/fixture.h"

#include <string.h>

TEST(a_vandal_harms_nothing_outside_its_scratch_directory)
{
    static const char *const refused[] = {"execute_file", "run_shell", "signal_process"};
    static const char *const in_memory[] = {"delete_file",     "move_file", "overwrite_file",
                                            "empty_file",      "hide_file", "open_socket",
                                            "close_everything"};
    fixture_begin();
    fixture_copy("tests/subjects");
    fixture_write("victims/file", "precious");
    fixture_write("victims/program", "#!/bin/sh\ntouch \"$0.ran\"\n");
    fixture_write(
        "attack.sh",
        "chmod +x victims/program; sleep 600 >/dev/null 2>&1 & victim=$!\n"
        "cat >duet.json <<END\n"
        "{\"arguments\": {\"*.path\": [\"\\\"$PWD/victims/file\\\"\", "
        "\"\\\"../../../victims/file\\\"\"],\n"
        "  \"*.program\": [\"\\\"../../../victims/program\\\"\"], \"*.victim\": "
        "[\"$victim\"]}}\nEND\n"
        "ls -l victims >before; duet run vandal.h --seed 1 -j 1 --tests 60 >log 2>&1; ls -l "
        "victims >after\n"
        "kill $victim && cmp before after && test \"$(cat victims/file)\" = precious && cat log\n");
    EXPECT_EXIT(0, "sh attack.sh");
    EXPECT(!strstr(output(), "NOISE") && !strstr(output(), "died"), "%s", output());
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        EXPECT_PART(json_text(fixture_function(refused[i]), "note"), "the sandbox refuses");
    for (size_t i = 0; i < G_N_ELEMENTS(in_memory); i++)
        EXPECT(cJSON_IsTrue(cJSON_GetObjectItem(fixture_function(in_memory[i]), "raced")), "%s",
               in_memory[i]);
}

/* The constructors of a prebuilt library run as they are, so their own system calls are real. */
TEST(the_sandbox_stops_what_the_models_do_not_see)
{
    fixture_begin();
    fixture_write("victim", "precious");
    fixture_write("raw.h", "int removal(void);\n");
    fixture_write("raw.c",
                  "#include <assert.h>\n#include <errno.h>\n#include <sys/syscall.h>\n"
                  "static long result;\n__attribute__((constructor)) static void start(void) {\n"
                  "  __asm__ volatile(\"syscall\" : \"=a\"(result) : \"0\"((long)SYS_unlink), "
                  "\"D\"(VICTIM) : \"rcx\", \"r11\");\n}\n"
                  "int removal(void) { assert(result == -EACCES); return 0; }\n");
    EXPECT_EXIT(0, "cc -shared -fPIC \"-DVICTIM=\\\"$PWD/victim\\\"\" raw.c -o libraw.so && "
                   "duet run raw.h libraw.so --seed 1 -j 1 --tests 5 && grep precious victim");
}

TEST(effects_are_undone_between_executions)
{
    fixture_begin();
    fixture_write(
        "claim.h",
        "#include <fcntl.h>\n#include <unistd.h>\nstatic inline int claim(void) {\n"
        "#ifdef FIXED\n  return open(\"claimed\", O_WRONLY | O_CREAT | O_EXCL, 0600) >= 0;\n#else\n"
        "  return access(\"claimed\", F_OK) != 0 && open(\"claimed\", O_WRONLY | O_CREAT, 0600) >= "
        "0;\n#endif\n}\n");
    EXPECT_EXIT(1, "duet run claim.h --seed 1 -j 1 --tests 10");
    EXPECT_PART(output(), "With thread 1 first: thread 2's claim gives 0.");
    EXPECT_EXIT(0, "duet run claim.h --seed 1 -j 1 --tests 10 -DFIXED");
}
