/* Whole text files. */
#ifndef DUET_BASE_FILE_H
#define DUET_BASE_FILE_H

#include "base/support.h"

#define NOT_UTF8 "%s is not in UTF-8. Save it with that encoding."

/* Returns false, with an error, when the file is past the limit on what duet reads. */
bool file_fits(const char *path, GError **error);

/* Returns the file's text without a byte order mark, and with \n for each kind of line end. The
 * caller frees it. Returns NULL on error; a file that is too large or has a zero byte is one. */
char *file_read(const char *path, GError **error);

/* Returns the lines of what file_read gives, or NULL on error. The caller frees them. */
GStrv file_read_lines(const char *path, GError **error);

/* Replaces the file in one step, or leaves it as it was. */
bool file_write(const char *path, const char *text, GError **error);

#endif
