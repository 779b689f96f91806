/* Infers which classes are passed as another, as a uv_timer_t is as a uv_handle_t. */
#ifndef DUET_API_INFER_BASES_H
#define DUET_API_INFER_BASES_H

#include "api/infer/reader.h"

/* Gives each class the largest base that it has. A base has no constructor of its own. */
void bases_assign(struct reader *reader);

#endif
