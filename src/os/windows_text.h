// windows_text.h: between gari's UTF-8 and the UTF-16 of Windows. Nothing here calls malloc.
#pragma once
#include "os/files.h"

#include <windows.h>

// Room for a path of OS_PATH_BYTES, once it is absolute.
enum { WIDE_PATH_LENGTH = 2 * OS_PATH_BYTES };

// Each fails if the text and its zero do not fit.
static inline bool widen(const char *text, wchar_t *wide, size_t room)
{
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)room) > 0;
}

static inline bool narrow(const wchar_t *wide, char *text, size_t room)
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)room, NULL, NULL) > 0;
}

// The absolute form of a path, which opens even if it is longer than MAX_PATH.
bool widen_path(const char *path, wchar_t wide[WIDE_PATH_LENGTH]);
