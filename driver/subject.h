/* A subject that has been read and built, and the channel to its workers. */
#ifndef DUET_DRIVER_SUBJECT_H
#define DUET_DRIVER_SUBJECT_H

#include "api/api.h"
#include "cluster/cluster.h"
#include "compile/compile.h"
#include "protocol/protocol.h"

/* A worker that did not come back from a call or a test of a function. */
struct worker_loss {
    uint32_t function;
    bool stalled;       /* it did not die: the driver ended it */
    const char *reason; /* an interned clause that follows the function's name */
};

struct subject {
    struct config *config;
    struct recipe *recipe;
    const struct api *api;    /* it lies in the channel's input */
    GPtrArray *details;       /* a struct detail for each function */
    GPtrArray *unguarded;     /* the names of the unguarded findings of earlier runs */
    char *directory;          /* for what is built, and for the workers' scratch directories */
    char *library;            /* the shared object that workers load */
    enum memory_model memory; /* the weakest that its workers explore */
    struct channel channel;
    GPtrArray *losses;           /* of struct worker_loss */
    struct debuginfo *debuginfo; /* use subject_debuginfo */
    int lock;                    /* from directory_lock */
};

/* Builds the subject under the run's directory `out`, which stays locked until subject_close. It
 * takes over `config`. Returns NULL on error, or when `config` is NULL because of an earlier one.
 */
struct subject *subject_open(struct config *config, const char *out, GError **error);

/* Builds the subject again from `root`, the absolute path of another copy of the working directory.
 * Returns NULL on error; it is one if the copy has none of the subject's files. */
struct subject *subject_open_copy(const struct subject *subject, const char *root, GError **error);

/* Builds the subject again, and compiles only the file `replacement`, in place of one of its
 * sources. Both paths are absolute. Returns NULL on error. */
struct subject *subject_open_changed(const struct subject *subject, const char *source,
                                     const char *replacement, GError **error);

/* Builds the subject's headers with the "reference" sources of its configuration. Returns NULL on
 * error. */
struct subject *subject_open_reference(const struct subject *subject, GError **error);

/* Accepts NULL. */
void subject_close(struct subject *subject);

/* Returns the debug information of the modules that workers have loaded, so call it only after a
 * job. The subject owns it. */
struct debuginfo *subject_debuginfo(struct subject *subject);

/* Reads the API and builds nothing. Returns NULL on error. Otherwise the caller frees the API with
 * g_free, and also frees `*details`. */
struct api *subject_read_api(const struct config *config, GPtrArray **details, GError **error);

/* Returns the path of one of duet's own programs, which the caller frees. In a build tree the
 * program is beside the driver; otherwise it is where it was installed. */
char *subject_helper_path(const char *name);

#endif
