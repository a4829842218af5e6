// windows_files.c: files.h on Windows. A handle has 32 significant bits, so it fits a descriptor.
#include "os/os.h"
#include "os/windows_text.h"

#include <string.h>

#define LONG_DRIVE L"\\\\?\\"
#define LONG_SHARE L"\\\\?\\UNC"
#define PIPE_FOLDER L"\\\\.\\pipe\\"
#define UNITS_FROM_1601_TO_1970 UINT64_C(116444736000000000)

enum { NS_PER_UNIT = 100, LONGEST_COMMAND_BYTES = 3 * OS_ATOMIC_WRITE_BYTES };

bool widen_path(const char *path, wchar_t wide[WIDE_PATH_LENGTH])
{
    const size_t room = WIDE_PATH_LENGTH - wcslen(LONG_SHARE);
    wchar_t given[WIDE_PATH_LENGTH];
    if (!widen(path, given, WIDE_PATH_LENGTH))
        return false;
    const size_t length = GetFullPathNameW(given, (DWORD)room, wide, NULL);
    if (length == 0 || length >= room)
        return false;
    const bool is_shared = wide[0] == '\\';
    if (length < MAX_PATH || (is_shared && (wide[2] == '?' || wide[2] == '.')))
        return true;
    const wchar_t *prefix = is_shared ? LONG_SHARE : LONG_DRIVE;
    const size_t prefix_length = wcslen(prefix);
    // A share's name keeps one of its two backslashes.
    memmove(wide + prefix_length, wide + is_shared, (length + 1 - is_shared) * sizeof *wide);
    memcpy(wide, prefix, prefix_length * sizeof *wide);
    return true;
}

// With only the right to append, Windows puts each write whole at the end, whoever else writes.
static HANDLE open_to_append(const char *path, DWORD disposition)
{
    wchar_t wide[WIDE_PATH_LENGTH];
    if (!widen_path(path, wide)) {
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
        return INVALID_HANDLE_VALUE;
    }
    const bool is_pipe = _wcsnicmp(wide, PIPE_FOLDER, wcslen(PIPE_FOLDER)) == 0;
    HANDLE file = CreateFileW(wide, is_pipe ? GENERIC_WRITE : FILE_APPEND_DATA,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              is_pipe ? OPEN_EXISTING : disposition, FILE_ATTRIBUTE_NORMAL, NULL);
    const DWORD error = GetLastError();
    if (file != INVALID_HANDLE_VALUE && is_pipe) {
        SetNamedPipeHandleState(file, &(DWORD){PIPE_NOWAIT}, NULL, NULL);
    } else if (file == INVALID_HANDLE_VALUE && !is_pipe) {
        const DWORD attributes = GetFileAttributesW(wide);
        const bool is_folder =
            attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
        SetLastError(is_folder ? ERROR_DIRECTORY : error);
    }
    return file;
}

void os_append(const char *path, const char *text)
{
    HANDLE file = open_to_append(path, OPEN_EXISTING);
    if (file == INVALID_HANDLE_VALUE)
        return;
    WriteFile(file, text, (DWORD)strlen(text), &(DWORD){0}, NULL);
    CloseHandle(file);
}

void os_appender_init(struct os_appender *appender, const char *path)
{
    const DWORD error = GetLastError();
    wchar_t wide[WIDE_PATH_LENGTH];
    if (!widen_path(path, wide) || !narrow(wide, appender->path, sizeof appender->path)) {
        const size_t length = strnlen(path, OS_PATH_BYTES - 1); // The first write says why.
        memcpy(appender->path, path, length);
        appender->path[length] = '\0';
    }
    appender->is_open = false;
    SetLastError(error);
}

static const char *describe(DWORD error)
{
    switch (error) {
    case ERROR_PATH_NOT_FOUND:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return "its folder does not exist";
    case ERROR_ACCESS_DENIED:
        return "permission is denied";
    case ERROR_WRITE_PROTECT:
        return "the file system is read-only";
    case ERROR_DIRECTORY:
        return "it is a folder";
    case ERROR_FILENAME_EXCED_RANGE:
        return "its name is too long";
    case ERROR_INVALID_NAME:
        return "its name is not a valid one";
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return "the disk is full";
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return "another program has locked it";
    case ERROR_FILE_NOT_FOUND: // Only a pipe must exist already.
    case ERROR_PIPE_BUSY:
    case ERROR_BROKEN_PIPE:
    case ERROR_PIPE_NOT_CONNECTED:
    case ERROR_NO_DATA:
        return "nothing is reading it";
    default:
        return "the system refused";
    }
}

static const char *write_all(struct os_appender *appender, const char *bytes, size_t count)
{
    if (!appender->is_open) {
        HANDLE file = open_to_append(appender->path, OPEN_ALWAYS);
        if (file == INVALID_HANDLE_VALUE)
            return describe(GetLastError());
        appender->descriptor = HandleToLong(file);
        appender->is_open = true;
    }
    DWORD written = 0;
    if (!WriteFile(LongToHandle(appender->descriptor), bytes, (DWORD)count, &written, NULL))
        return describe(GetLastError());
    return written < count ? "its reader is not keeping up" : NULL;
}

const char *os_appender_write(struct os_appender *appender, const char *bytes, size_t count)
{
    const DWORD error = GetLastError();
    const char *fault = write_all(appender, bytes, count);
    SetLastError(error);
    return fault;
}

void os_appender_close(struct os_appender *appender)
{
    if (appender->is_open)
        CloseHandle(LongToHandle(appender->descriptor));
    appender->is_open = false;
}

uint64_t os_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t os_unix_time_ns(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    const uint64_t units = (uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime;
    return (units - UNITS_FROM_1601_TO_1970) * NS_PER_UNIT;
}

// Copies one argument as the C runtime reads it, and ends it with a zero. Before a quote, two
// backslashes stand for one and an odd one makes the quote plain; not so in the program's name.
static const char *copy_argument(const char *from, char **to, bool is_name)
{
    for (bool is_quoted = false; *from && (is_quoted || (*from != ' ' && *from != '\t'));) {
        const size_t slashes = is_name ? 0 : strspn(from, "\\");
        if (from[slashes] != '"') {
            for (size_t left = slashes > 0 ? slashes : 1; left > 0; left--)
                *(*to)++ = *from++;
            continue;
        }
        *to = (char *)memset(*to, '\\', slashes / 2) + slashes / 2;
        from += slashes + 1;
        if (slashes % 2 == 1)
            *(*to)++ = '"';
        else if (is_quoted && *from == '"')
            *(*to)++ = *from++;
        else
            is_quoted = !is_quoted;
    }
    from += strspn(from, " \t");
    *(*to)++ = '\0';
    return from;
}

// A process has one string, which is split here in place.
size_t os_command_line(char *text, size_t room)
{
    const wchar_t *wide = GetCommandLineW();
    char line[LONGEST_COMMAND_BYTES + 1], *end = line;
    line[WideCharToMultiByte(CP_UTF8, 0, wide, (int)wcsnlen(wide, LONGEST_COMMAND_BYTES / 3), line,
                             LONGEST_COMMAND_BYTES, NULL, NULL)] = '\0';
    for (const char *rest = line; *rest;)
        rest = copy_argument(rest, &end, rest == line);
    const size_t length = (size_t)(end - line) < room ? (size_t)(end - line) : room;
    memcpy(text, line, length);
    return length;
}
