/* An evbuffer that has a lock. */
#include <event2/buffer.h>
#include <event2/thread.h>

static inline struct evbuffer *locked_buffer_new(void)
{
    struct evbuffer *buffer = evbuffer_new();
    return buffer && evbuffer_enable_locking(buffer, NULL) == 0 ? buffer : NULL;
}
