#include "cli/spelling.h"

#include <ctype.h>
#include <string.h>

// Whether at most `edits` letters added, dropped or changed turn `typed` into `name`.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than `edits`.
static bool is_within_edits(const char *typed, const char *name, int edits)
{
    for (; *typed != '\0' && tolower((unsigned char)*typed) == *name; typed++)
        name++;
    if (*typed == '\0' || *name == '\0')
        return strlen(typed) + strlen(name) <= (size_t)edits;
    return edits > 0 && (is_within_edits(typed + 1, name, edits - 1) ||
                         is_within_edits(typed, name + 1, edits - 1) ||
                         is_within_edits(typed + 1, name + 1, edits - 1));
}

bool is_typo_of(const char *typed, const char *name)
{
    return strlen(typed) > 2 && is_within_edits(typed, name, 2);
}

bool starts_with_long_dash(const char *word)
{
    static const char en_dash[] = "\u2013", em_dash[] = "\u2014";
    return strncmp(word, en_dash, strlen(en_dash)) == 0 ||
           strncmp(word, em_dash, strlen(em_dash)) == 0;
}
