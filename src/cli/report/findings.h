// findings.h: what is wrong with a run, in plain words, and what to do about it.
//
// Only the finding about long pauses looks at times. The others count bytes and collections, so
// that a program gets the same verdict on any machine. docs/command.md states each rule.
#pragma once
#include "cli/report/account.h"

enum { MOST_FINDINGS = 9 };

struct finding {
    const char *title, *evidence, *advice; // See wording.h for how long they last.
};

// Returns how many there are.
size_t findings_of(const struct account *account, struct finding findings[MOST_FINDINGS]);
