// linux_process.c: process.h on Linux.
#include "os/process.h"

#include <stdlib.h>
#include <sys/auxv.h>

const char *os_variable(const char *name)
{
    return getenv(name);
}

void os_variable_free(const char *value)
{
    (void)value;
}

bool os_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}

FILE *os_create_file(const char *path)
{
    return fopen(path, "we");
}
