// spelling.h: telling what a mistyped word was meant to be.
#pragma once
#include <stdbool.h>

// Whether `typed` is close to `name`, which is in lower case.
bool is_typo_of(const char *typed, const char *name);

// Word processors and chat programs turn -- into an en or em dash.
bool starts_with_long_dash(const char *word);
