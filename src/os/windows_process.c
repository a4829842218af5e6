// windows_process.c: process.h on Windows. The C runtime's own calls use the ANSI code page.
#include "os/process.h"
#include "os/windows_text.h"

#include <errno.h>
#include <stdlib.h>

enum { LONGEST_NAME = 64, MOST_BYTES_PER_WIDE = 3 };

const char *os_variable(const char *name)
{
    wchar_t wide_name[LONGEST_NAME];
    const size_t room =
        widen(name, wide_name, LONGEST_NAME) ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    if (room == 0)
        return NULL;
    wchar_t *wide = calloc(room, sizeof *wide);
    char *value = calloc(room, MOST_BYTES_PER_WIDE);
    if (!wide || !value || GetEnvironmentVariableW(wide_name, wide, (DWORD)room) >= room ||
        !narrow(wide, value, room * MOST_BYTES_PER_WIDE)) {
        free(value);
        value = NULL;
    }
    free(wide);
    return value;
}

void os_variable_free(const char *value)
{
    free((void *)value);
}

// An elevated process does not inherit the environment of the one that asked for it.
bool os_is_privileged(void)
{
    return false;
}

FILE *os_create_file(const char *path)
{
    wchar_t wide[WIDE_PATH_LENGTH];
    if (widen_path(path, wide))
        return _wfopen(wide, L"wbN");
    errno = path[0] ? ENAMETOOLONG : ENOENT;
    return NULL;
}
