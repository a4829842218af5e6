// base.c: messages.
#include "core/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

OS_PRINTF(1, 0) static void say_list(const char *format, va_list arguments)
{
    char line[1024] = "gari: ";
    const size_t prefix = strlen(line);
    vsnprintf(line + prefix, sizeof line - prefix - 1, format, arguments);
    line[strlen(line)] = '\n'; // One write, so that lines of several processes do not mix.
    os_write_error(line);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_list(format, arguments);
    va_end(arguments);
    abort();
}
