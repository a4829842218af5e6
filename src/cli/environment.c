#include "cli/environment.h"

#include "cli/message.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static void append(struct environment *environment, char *entry)
{
    environment->entries =
        allocated(reallocarray(environment->entries, environment->count + 2, sizeof(char *)));
    environment->entries[environment->count++] = entry;
    environment->entries[environment->count] = NULL;
}

struct environment environment_copy(char *const entries[])
{
    struct environment environment = {.entries = allocated(calloc(1, sizeof(char *)))};
    for (size_t i = 0; entries[i] != NULL; i++)
        append(&environment, allocated(strdup(entries[i])));
    return environment;
}

void environment_free(struct environment *environment)
{
    for (size_t i = 0; i < environment->count; i++)
        free(environment->entries[i]);
    free(environment->entries);
}

static bool has_name(const char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

static const char *get(const struct environment *environment, const char *name)
{
    for (size_t i = 0; i < environment->count; i++) {
        if (has_name(environment->entries[i], name))
            return environment->entries[i] + strlen(name) + 1;
    }
    return NULL;
}

static void unset(struct environment *environment, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < environment->count; i++) {
        if (has_name(environment->entries[i], name))
            free(environment->entries[i]);
        else
            environment->entries[kept++] = environment->entries[i];
    }
    environment->count = kept;
    environment->entries[kept] = NULL;
}

void environment_set(struct environment *environment, const char *name, const char *value)
{
    char *entry = format_text("%s=%s", name, value);
    unset(environment, name);
    append(environment, entry);
}

void environment_use_builtin(struct environment *environment)
{
    unset(environment, "DOTNET_GCPath");
    unset(environment, "DOTNET_GCName");
    unset(environment, "COMPlus_GCPath");
    unset(environment, "COMPlus_GCName");

    environment_set(environment, "MSBUILDDISABLENODEREUSE", "1");
    environment_set(environment, "DOTNET_CLI_USE_MSBUILD_SERVER", "0");
    environment_set(environment, "MSBUILDUSESERVER", "0");
    environment_set(environment, "UseSharedCompilation", "false");
    environment_set(environment, "UseRazorBuildServer", "false");
}

// .NET 8 ignores GCPath and appends GCName to the runtime's folder, wherever that is. Steps up
// from the root stay at the root, so enough of them make any path absolute. 9 and 10 reject such
// a name, but never look at it when GCPath is set.
#define UP_8_FOLDERS "../../../../../../../../"
#define UP_TO_ROOT UP_8_FOLDERS UP_8_FOLDERS UP_8_FOLDERS UP_8_FOLDERS UP_8_FOLDERS UP_8_FOLDERS

void environment_use_gari(struct environment *environment, const char *library,
                          const char *settings)
{
    environment_use_builtin(environment);
    environment_set(environment, "DOTNET_GCPath", library);
    char *name = format_text(UP_TO_ROOT "%s", library + 1);
    environment_set(environment, "DOTNET_GCName", name);
    free(name);

    if (settings != NULL)
        environment_add_settings(environment, settings);
}

void environment_add_settings(struct environment *environment, const char *settings)
{
    const char *inherited = get(environment, "GARI_OPTIONS");
    char *joined = inherited == NULL || inherited[0] == '\0'
                       ? format_text("%s", settings)
                       : format_text("%s,%s", inherited, settings);
    environment_set(environment, "GARI_OPTIONS", joined);
    free(joined);
}

static bool is_on(const char *value)
{
    return value != NULL && strtoul(value, NULL, 16) != 0;
}

const char *environment_other_profiler(const struct environment *environment)
{
    const char *name = "CORECLR_ENABLE_PROFILING";
    return is_on(get(environment, name)) ? name : NULL;
}

// The master switch for diagnostics also covers profilers. If the user turned it off, turn off
// its other parts instead.
static void allow_profilers(struct environment *environment)
{
    const char *diagnostics = get(environment, "DOTNET_EnableDiagnostics");
    if (diagnostics == NULL)
        diagnostics = get(environment, "COMPlus_EnableDiagnostics");
    if (diagnostics != NULL && !is_on(diagnostics)) {
        environment_set(environment, "DOTNET_EnableDiagnostics", "1");
        environment_set(environment, "DOTNET_EnableDiagnostics_IPC", "0");
        environment_set(environment, "DOTNET_EnableDiagnostics_Debugger", "0");
    }
    environment_set(environment, "DOTNET_EnableDiagnostics_Profiler", "1");
}

void environment_use_profiler(struct environment *environment, const char *profiler)
{
    allow_profilers(environment);
    environment_set(environment, "CORECLR_ENABLE_PROFILING", "1");
    // The runtime insists on a class id. The library holds one class, and answers to any.
    environment_set(environment, "CORECLR_PROFILER", "{6761F1A2-5C0E-4B7D-9A43-70617573E5D1}");
    environment_set(environment, "CORECLR_PROFILER_PATH", profiler);
    unset(environment, "CORECLR_PROFILER_PATH_64");
    unset(environment, "CORECLR_PROFILER_PATH_ARM64");
}
