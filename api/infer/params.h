/* Infers how each parameter is passed. C types say too little, so names decide much of it. */
#ifndef DUET_API_INFER_PARAMS_H
#define DUET_API_INFER_PARAMS_H

#include "api/infer/reader.h"

/* Fills in the parameters and the result of `function`, or excludes it with the reason. */
void params_describe(struct reader *reader, const struct declaration *declaration,
                     struct function *function);

#endif
