/* duet-first.so. It is linked with -z initfirst, so that the subject's constructors already run
 * on the models. */
#include "runner/loader/bind.h"

__attribute__((constructor)) static void bind_first(void)
{
    duet_bind_subject();
}
