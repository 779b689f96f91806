#include "base/fatal.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

char *fatal_message;

_Noreturn void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (fatal_message)
        vsnprintf(fatal_message, FATAL_SIZE, format, arguments);
    else
        vwarnx(format, arguments);
    va_end(arguments);
    _exit(FATAL_STATUS);
}
