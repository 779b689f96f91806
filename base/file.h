/* Whole text files. */
#ifndef DUET_BASE_FILE_H
#define DUET_BASE_FILE_H

#include "base/support.h"

#define NOT_UTF8 "%s is not in UTF-8. Save it with that encoding."

/* False when the file is larger than any that duet reads. */
bool file_fits(const char *path, GError **error);

/* Without its byte order mark, and with \n for each kind of line end. NULL on error, which a file
 * that is too large or has a zero byte is. */
char *file_read(const char *path, GError **error);

/* The lines of the same. */
GStrv file_read_lines(const char *path, GError **error);

/* Replaces the file in one step, or leaves it as it was. */
bool file_write(const char *path, const char *text, GError **error);

#endif
