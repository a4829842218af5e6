#include "cli/witness.h"

#include <stdlib.h>
#include <unistd.h>

static const char variable[] = "GARI_WITNESS";

const char witness_advice[] =
    "\ngari serves .NET 8, 9 and 10 processes that inherit its environment. It does not"
    "\nreach servers that were already running, or commands behind sudo, docker or env -i."
    "\nA Native AOT program needs .NET 9 or 10, and publishing with IlcStandaloneGCSupport.";

struct witness witness_create(struct environment *environment)
{
    struct witness witness = {scratch_create()};
    environment_set(environment, variable, witness.scratch.path);
    return witness;
}

enum { ANY_PROCESS = -1 };

static int count_lines(const struct witness *witness, pid_t process)
{
    rewind(witness->scratch.file);
    int count = 0;
    char line[32];
    while (fgets(line, sizeof line, witness->scratch.file) != NULL)
        count += process == ANY_PROCESS || strtol(line, NULL, 10) == process;
    return count;
}

int witness_count(const struct witness *witness)
{
    return count_lines(witness, ANY_PROCESS);
}

bool witness_saw(const struct witness *witness, pid_t process)
{
    return count_lines(witness, process) > 0;
}

void witness_delete(struct witness *witness)
{
    const char *outer_path = getenv(variable);
    FILE *outer =
        outer_path != NULL && access(outer_path, W_OK) == 0 ? fopen(outer_path, "a") : NULL;
    if (outer != NULL) {
        scratch_copy(witness->scratch.file, outer);
        fclose(outer);
    }
    scratch_delete(&witness->scratch);
}
