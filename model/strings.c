#include "model/strings.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/table.h"

#include <string.h>

enum { LETTERS = 26 };

static struct table numbers = {.limit = 4 * MAX_STRINGS};
static struct string *strings;
static char *pool;
static uint32_t count;
static size_t used;

uint32_t strings_intern(const char *bytes, size_t length)
{
    if (!strings) {
        strings = memory_reserve((MAX_STRINGS + 1) * sizeof *strings);
        pool = memory_reserve(STRING_POOL_SIZE);
    }
    uint32_t *number = table_at(&numbers, hash_bytes(0, bytes, length));
    if (*number)
        return *number;
    if (count == MAX_STRINGS || length >= STRING_POOL_SIZE - used)
        return NO_STRING;
    strings[++count] = (struct string){memcpy(pool + used, bytes, length), length};
    used += length + 1;
    return *number = count;
}

struct string strings_get(uint64_t number)
{
    return strings[number];
}

size_t strings_word(unsigned n, char word[8])
{
    size_t length = 0;
    for (; n; n = (n - 1) / LETTERS)
        word[length++] = (char)('a' + (n - 1) % LETTERS);
    word[length] = '\0';
    return length;
}
