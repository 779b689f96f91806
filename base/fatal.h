/* Ends the process for a fault in duet, or a limit of the machine. */
#ifndef DUET_BASE_FATAL_H
#define DUET_BASE_FATAL_H

enum { FATAL_STATUS = 4, FATAL_SIZE = 200 };

/* When set, gets the message in place of stderr, which in a worker belongs to the subject. */
extern char *fatal_message;

__attribute__((format(printf, 1, 2))) _Noreturn void fatal(const char *format, ...);

#endif
