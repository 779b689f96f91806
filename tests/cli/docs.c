/* Runs the `sh` blocks of the manual, a page at a time. */
#include "tests/fixture.h"

static void run_page(const char *page)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_copy_target("seeded");
    fixture_write("script", "duet() { command duet \"$@\" || [ $? = 1 ]; }\n");
    EXPECT_EXIT(0,
                "sed -n '/^```sh$/,/^```$/{/^```/!p}' \"$SOURCE/docs/%s.md\" >>script && "
                "test $(wc -l <script) -gt 1 && sh -ex script",
                page);
}

TEST(the_tutorial)
{
    run_page("tutorial");
    EXPECT_PART(output(), "apr_queue_trypush(q, item1) -> 0");
}

TEST(the_other_pages)
{
    run_page("configuration");
    run_page("findings");
    EXPECT_PART(output(), "it fails, as it should");
    run_page("programs");
    EXPECT_PART(output(), "fails the assertion !mine || !theirs");
    run_page("ci");
    run_page("proof");
    EXPECT_PART(output(), "The patch is accepted");
    run_page("mutants");
    EXPECT_PART(output(), "killed 5 of 5 mutants");
    run_page("performance");
}
