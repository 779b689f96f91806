/* report.json names the rules, so the manual must explain each. */
#include "oracle/rules.h"
#include "tests/suite.h"

#include <stdio.h>

enum { PAGE_SIZE_LIMIT = 1 << 16, ROW_SIZE = 64 };

TEST(the_manual_has_a_row_for_each_rule)
{
    static char page[PAGE_SIZE_LIMIT];
    FILE *file = fopen(SOURCE_DIR "/docs/oracle.md", "r");
    CU_ASSERT_PTR_NOT_NULL_FATAL(file);
    CU_ASSERT(fread(page, 1, sizeof page - 1, file) > 0);
    fclose(file);
    for (unsigned i = 0; rules_at(i); i++) {
        char row[ROW_SIZE];
        snprintf(row, sizeof row, "\n| `%s` | ", rules_at(i)->name);
        EXPECT_PART(page, row);
    }
}
