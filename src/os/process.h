// process.h: what a host asks of its process. Names and text are UTF-8. These may use malloc.
#pragma once
#include <stdbool.h>
#include <stdio.h>

// An environment variable, or NULL. Pass either to os_variable_free.
const char *os_variable(const char *name);
void os_variable_free(const char *value);
// Whether the process has rights that its user lacks, and so must not trust its environment.
bool os_is_privileged(void);

// A new or emptied file that takes bytes as they are, and that no child inherits. Sets errno.
FILE *os_create_file(const char *path);

#ifdef _WIN32 // Its C runtime has only the forms that lock.
#define ferror_unlocked ferror
#define fputs_unlocked fputs
#define fwrite_unlocked fwrite
#endif
