// phases.h: the parts of a pause, as the log names them. The collector writes these names and
// `gari report` reads them, so this includes nothing. Stored logs hold them: only add to the list.
#pragma once

// In the order that they first run, which is the order that a trace draws them in.
enum phase {
    PHASE_STOP,
    PHASE_ROOTS,
    PHASE_MARK,
    PHASE_CONDEMN,
    PHASE_COPY,
    PHASE_WEAK,
    PHASE_SWEEP,
    PHASE_COMPACT,
    PHASE_BEGIN_MARK,
    PHASE_FINISH_MARK,
    PHASE_RELEASE,
    PHASE_VERIFY,
    PHASE_HOST,
    PHASE_OTHER, // Last. A reader counts here any phase that it does not know.
    PHASE_COUNT,
};

static inline const char *phase_name(enum phase phase)
{
    static const char *const names[PHASE_COUNT] = {
        [PHASE_STOP] = "stop",
        [PHASE_ROOTS] = "roots",
        [PHASE_MARK] = "mark",
        [PHASE_CONDEMN] = "condemn",
        [PHASE_COPY] = "copy",
        [PHASE_WEAK] = "weak",
        [PHASE_SWEEP] = "sweep",
        [PHASE_COMPACT] = "compact",
        [PHASE_BEGIN_MARK] = "begin_mark",
        [PHASE_FINISH_MARK] = "finish_mark",
        [PHASE_RELEASE] = "release",
        [PHASE_VERIFY] = "verify",
        [PHASE_HOST] = "host",
        [PHASE_OTHER] = "other",
    };
    return names[phase];
}
