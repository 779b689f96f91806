/* A queue of bytes in a pipe, with a log of them in a temporary file. Only spool_close is not
 * thread-safe. */
#ifndef SPOOL_H
#define SPOOL_H

typedef struct spool spool;

spool *spool_open(void);
void spool_close(spool *s);
/* The length of the log, or -1. */
long spool_put(spool *s, unsigned char byte);
/* Waits for a byte. */
int spool_take(spool *s);
int spool_pending(spool *s);

#endif
