#include "spool.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

struct spool {
    pthread_mutex_t lock;
    int ends[2];
    FILE *log;
};

spool *spool_open(void)
{
    char name[] = "spool-XXXXXX";
    spool *s = calloc(1, sizeof *s);
    if (!s || pipe(s->ends) != 0 || !(s->log = fdopen(mkstemp(name), "w"))) {
        free(s);
        return NULL;
    }
    pthread_mutex_init(&s->lock, NULL);
    return s;
}

void spool_close(spool *s)
{
    close(s->ends[0]);
    close(s->ends[1]);
    fclose(s->log);
    free(s);
}

long spool_put(spool *s, unsigned char byte)
{
    pthread_mutex_lock(&s->lock);
    long length = write(s->ends[1], &byte, 1) == 1 && fputc(byte, s->log) != EOF ? ftell(s->log) : -1;
    pthread_mutex_unlock(&s->lock);
    return length;
}

int spool_take(spool *s)
{
    unsigned char byte;
    return read(s->ends[0], &byte, 1) == 1 ? byte : -1;
}

int spool_pending(spool *s)
{
    int count;
    return ioctl(s->ends[0], FIONREAD, &count) == 0 ? count : -1;
}
