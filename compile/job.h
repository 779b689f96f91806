/* Compiles one source with hooks. The source is preprocessed with the user's flags alone, so it
 * sees the macros of its real build and none of a sanitizer's. That text is then compiled with the
 * instrumentation, unless the cache has its object. */
#ifndef DUET_COMPILE_JOB_H
#define DUET_COMPILE_JOB_H

#include "compile/compiler.h"
#include "compile/input.h"

struct job;

/* Plans the compilation of input->unit into `directory`, and sets input->path. `exports_all`
 * overrides the visibility that the flags give. The input and the compiler must outlive the job. */
struct job *job_new(struct input *input, const struct compiler *compiler, const char *directory,
                    bool exports_all);

/* Compiles, sets either the symbols or the error of the input, and frees the job. Jobs may run in
 * parallel. */
void job_run(struct job *job);

/* Frees a job that will not run. */
void job_free(void *job);

#endif
