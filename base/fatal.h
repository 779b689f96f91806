/* Ends the process for a fault in duet, or a limit of the machine. */
#ifndef DUET_BASE_FATAL_H
#define DUET_BASE_FATAL_H

enum { FATAL_STATUS = 4, FATAL_SIZE = 200 };

/* A worker's stderr belongs to the subject, so it points this at FATAL_SIZE bytes that the driver
 * reads. While it is NULL, the message goes to stderr. */
extern char *fatal_message;

__attribute__((format(printf, 1, 2))) _Noreturn void fatal(const char *format, ...);

#endif
