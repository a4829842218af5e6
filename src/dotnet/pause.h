// pause.h: the runtime's side of a collection. pause.c is core/host_calls.h for .NET, and answers
// what the runtime asks while a collection runs.
#pragma once
#include "dotnet/runtime.h"

// IGCHeap.
int32_t pause_install_barrier(SELF);
bool pause_claims_stack(SELF, struct alloc_context *context);
bool pause_is_promoted(SELF, struct object *object);
bool pause_is_ephemeral(SELF, const struct object *object);
unsigned pause_condemned_generation(SELF);
