// chains.h: following chains of dependent handles in time proportional to their length.
//
// Passes over the handles find one more link of a badly ordered chain each time. So when they keep
// finding more, the waiting handles are indexed by key, and everything that their values lead to is
// walked here, where each newly kept object can be looked up.
#pragma once
#include "core/tracer.h"

struct handle;

// Whether all that a dependent handle's value depends on has been reached.
bool chains_is_due(const struct heap *heap, const struct tracer *tracer,
                   const struct handle *handle);

// Keeps every value that the chains lead to, and leaves the tracer to be drained. It keeps fewer
// when memory is short or the tracer's lists overflow, which only leaves more for the passes.
void chains_follow(struct heap *heap, const struct tracer *tracer);
