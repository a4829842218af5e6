// child.c: run_in_child without fork. The program starts again, and a variable says what to call.
#include "support.h"

#include <stdio.h>
#include <windows.h>

#define TASK "GARI_TEST_CHILD"
enum { STATUS_AFTER_ABORT = 3 };

size_t child_case;

__attribute__((constructor)) static void act_as_child(void)
{
    char *task = getenv(TASK);
    if (!task)
        return;
    const intptr_t offset = strtoll(task, &task, 10);
    child_case = strtoull(task, NULL, 10);
    ((void (*)(void))((intptr_t)run_in_child + offset))();
    _exit(EXIT_SUCCESS);
}

int run_in_child(void (*act)(void), char *errors, size_t size)
{
    char task[64];
    snprintf(task, sizeof task, "%jd %zu", (intptr_t)act - (intptr_t)run_in_child, child_case);
    SetEnvironmentVariableA(TASK, task);
    HANDLE reader = NULL;
    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    PROCESS_INFORMATION child;
    assert_true(CreatePipe(&reader, &start.hStdError, &inherited, 0));
    assert_true(
        CreateProcessW(NULL, GetCommandLineW(), NULL, NULL, TRUE, 0, NULL, NULL, &start, &child));
    CloseHandle(start.hStdError);

    size_t length = 0;
    for (DWORD count = 0;
         ReadFile(reader, errors + length, (DWORD)(size - 1 - length), &count, NULL) && count > 0;)
        length += count;
    errors[length] = '\0';
    DWORD status = 0;
    WaitForSingleObject(child.hProcess, INFINITE);
    assert_true(GetExitCodeProcess(child.hProcess, &status));
    CloseHandle(reader);
    CloseHandle(child.hThread);
    CloseHandle(child.hProcess);
    return status == STATUS_AFTER_ABORT ? CHILD_ABORTED : (int)status;
}
