/* Compiles one source with hooks. The source is preprocessed with the user's flags alone, so it
 * sees the macros of its real build and none of a sanitizer's. That text is then compiled with the
 * instrumentation, unless the cache has its object. */
#ifndef DUET_COMPILE_JOB_H
#define DUET_COMPILE_JOB_H

#include "compile/compiler.h"
#include "compile/input.h"

struct job;

enum job_extra {
    JOB_EXPORTS_ALL = 1,  /* overrides the visibility that the flags give */
    JOB_HOOKS_FRAMES = 2, /* each function tells the worker where its frame is, and when it ends */
};

/* Plans the compilation of input->unit into `directory`, and sets input->path. `extra` is a
 * set of enum job_extra. The input and the compiler must outlive the job. */
struct job *job_new(struct input *input, const struct compiler *compiler, const char *directory,
                    unsigned extra);

/* Compiles, sets either the symbols or the error of the input, and frees the job. Jobs may run in
 * parallel. */
void job_run(struct job *job);

/* Frees a job that will not run. */
void job_free(void *job);

#endif
