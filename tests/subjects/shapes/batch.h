/* Each function goes wrong only for a later element of its array. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct tag {
    int number;
};
struct piece {
    const char *text;
    size_t length;
};

static int tags_seen, names_seen, bytes_seen;

static inline struct tag *tag_new(void)
{
    return calloc(1, sizeof(struct tag));
}

static inline void batch_tags(struct tag *const *tags, size_t count)
{
    for (size_t i = 1; i < count; i++)
        tags_seen += 1 + tags[i]->number;
}

static inline void batch_names(const char *const names[])
{
    if (names[0] && names[1] && names[2])
        names_seen += (int)strlen(names[2]);
}

static inline void batch_write(const struct piece pieces[], unsigned count)
{
    if (count > 1 && pieces[1].length && pieces[1].text[pieces[1].length - 1])
        bytes_seen++;
}
