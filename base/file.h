/* Whole text files. */
#ifndef DUET_BASE_FILE_H
#define DUET_BASE_FILE_H

#include "base/support.h"

#define NOT_UTF8 "%s is not in UTF-8. Save it with that encoding."

enum { MAX_FILE_SIZE = 64 << 20 };

/* Returns false, with an error, when the file is past the limit on what duet reads. */
bool file_fits(const char *path, GError **error);

/* Returns the file's text without a byte order mark, and with \n for each kind of line end. The
 * caller frees it. Returns NULL on error; a file that is too large or has a zero byte is one. */
char *file_read(const char *path, GError **error);

/* Like file_read, with a limit of `limit` bytes. */
char *file_read_up_to(const char *path, size_t limit, GError **error);

/* Returns the lines of what file_read gives, or NULL on error. The caller frees them. */
GStrv file_read_lines(const char *path, GError **error);

/* Returns the path at which the symbolic links from `path` end, whether or not a file is there. The
 * caller frees it. */
char *file_follow_links(const char *path);

/* Replaces the file in one step, or leaves it as it was. It replaces a symbolic link too. */
bool file_write(const char *path, const char *text, GError **error);

#endif
