/* Finds and reads the prebuilt files that linker flags name. */
#ifndef DUET_COMPILE_LIBRARIES_H
#define DUET_COMPILE_LIBRARIES_H

#include "compile/compiler.h"
#include "compile/input.h"

/* Appends a struct input to `inputs` for each shared library, object and member of an archive that
 * `libs` names, in their order. The linker itself resolves each -l; it writes to `directory`. */
bool libraries_read(const GPtrArray *libs, const struct compiler *compiler, const char *directory,
                    GPtrArray *inputs, GError **error);

/* Appends `libs` to the command that links the compiled code. It leaves out what would put prebuilt
 * objects among that code, where they would have no scheduling points. */
void libraries_add_shared(GPtrArray *command, const GPtrArray *libs);

#endif
