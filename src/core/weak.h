// weak.h: the end of every trace, in the order that programs can observe:
//
//   1. dependent handles keep their values       4. dependent handles again
//   2. short weak handles are cleared            5. every other weak reference is cleared
//   3. dead finalizable objects are resurrected
//
// [weak.drained] A pass over the dependent handles that keeps nothing is the last, so the tracer is
// drained before each. Otherwise a key could be reached afterwards, and its value lost.
#pragma once
#include "core/tracer.h"

// Step 1, with all the tracing it leads to. False if the tracer ran out of time; nothing has been
// cleared by then, so it can be tried again.
bool weak_keep_dependents(struct heap *heap, const struct tracer *tracer);
// Steps 2 to 4. False if the tracer ran out of time. The trace then goes on, with the resurrected
// as roots, and begins again at step 1: to the program, that is two collections.
bool weak_resurrect(struct heap *heap, const struct tracer *tracer);
// Step 5.
void weak_clear(struct heap *heap, const struct tracer *tracer);
// Steps 2 to 5, for a tracer with no deadline.
void weak_finish(struct heap *heap, const struct tracer *tracer);
