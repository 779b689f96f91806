/* Finds the strings and numbers that a parameter is likely to accept. */
#ifndef DUET_API_INFER_SAMPLES_H
#define DUET_API_INFER_SAMPLES_H

#include "api/infer/reader.h"

/* Sets the samples of a parameter of a function, if it takes text or a number. They come from the
 * library's own callers, from what its name says that it is, from the macros named like it, and
 * from its function's comment. */
void samples_describe(struct reader *reader, struct topic *topic,
                      const struct declaration *declaration, struct param *param);

#endif
