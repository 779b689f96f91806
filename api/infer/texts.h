/* Finds strings that a parameter is likely to accept, where made-up words would be refused. */
#ifndef DUET_API_INFER_TEXTS_H
#define DUET_API_INFER_TEXTS_H

#include "api/infer/reader.h"

/* Gives a string or a buffer of bytes its samples: paths, documents in common syntaxes, or the
 * string macros of the headers. It does nothing to another parameter. */
void texts_describe(struct reader *reader, struct topic *topic, const char *function,
                    struct param *param);

#endif
