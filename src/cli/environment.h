// environment.h: the variables that steer a .NET process and its descendants.
#pragma once
#include <stddef.h>

struct environment {
    char **entries; // "NAME=value", owned; ends with null.
    size_t count;
};

struct environment environment_copy(char *const entries[]);
void environment_free(struct environment *environment);
void environment_set(struct environment *environment, const char *name, const char *value);

// Both also keep .NET's build tools from handing work to a server, which would run on whichever
// collector it was started with. `library` is absolute; `settings` may be null.
void environment_use_gari(struct environment *environment, const char *library,
                          const char *settings);
void environment_use_builtin(struct environment *environment);
// Adds to the end of GARI_OPTIONS.
void environment_add_settings(struct environment *environment, const char *settings);

// The variable that already loads a profiler, or null. A runtime has room for one.
const char *environment_other_profiler(const struct environment *environment);
void environment_use_profiler(struct environment *environment, const char *profiler);
