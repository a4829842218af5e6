// native_aot.c: has a Native AOT application load the collector that lies beside it.
//
// That runtime takes a collector's name from the environment alone. So Gari.targets has the linker
// compile this file and send the application's calls of getenv here. The real environment is left
// as it is, since child processes inherit it.
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *gari_real_getenv(const char *name) __asm__("__real_getenv");
char *gari_getenv(const char *name) __asm__("__wrap_getenv");

static const char library[] = "libgari_clr.so";

// DOTNET_GCName would not do: the runtime finds its folder from argv[0], which may name a link or
// no folder at all. And it exits without a word if the library is not there.
static char *find_library(void)
{
    static char path[PATH_MAX + sizeof library];
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    if (slash)
        memcpy(slash + 1, library, sizeof library);
    if (slash && access(path, R_OK) == 0)
        return path;
    fprintf(stderr, "gari: cannot read %s, so this program runs on the built-in collector\n",
            slash ? path : "/proc/self/exe");
    return NULL;
}

char *gari_getenv(const char *name)
{
    // The runtime asks first, before any managed code runs.
    static bool has_looked;
    static char *path;
    char *value = gari_real_getenv(name);
    if (value || strcmp(name, "DOTNET_GCPath") != 0 || gari_real_getenv("DOTNET_GCName"))
        return value;
    if (!has_looked) {
        has_looked = true;
        path = find_library();
    }
    return path;
}
