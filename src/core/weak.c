// weak.c: see weak.h.
#include "core/weak.h"

#include "core/chains.h"
#include "core/heap.h"

enum { PLAIN_PASSES = 3 };

struct dependents_pass {
    const struct tracer *tracer;
    bool kept_more, some_waiting;
};

static void keep_dependent(struct heap *heap, struct handle *handle, void *state)
{
    struct dependents_pass *pass = state;
    if (!handle->extra)
        return;
    if (!chains_is_due(heap, pass->tracer, handle)) {
        pass->some_waiting = true;
        return;
    }
    pass->kept_more |= !pass->tracer->survivor(heap, handle->extra);
    handle->extra = pass->tracer->keep(heap, handle->extra);
}

bool weak_keep_dependents(struct heap *heap, const struct tracer *tracer)
{
    struct dependents_pass pass = {tracer, true, true};
    for (unsigned passes = 0; tracer->drain(heap); passes++) {
        if (!pass.kept_more || !pass.some_waiting)
            return true;
        if (passes >= PLAIN_PASSES) {
            chains_follow(heap, tracer);
            if (!tracer->drain(heap)) // [weak.drained]
                return false;
        }
        pass.kept_more = pass.some_waiting = false;
        handles_each(heap, tracer->whole, HANDLE_DEPENDENT_KINDS, keep_dependent, &pass);
    }
    return false;
}

static void update_weak(struct heap *heap, struct handle *handle, void *tracer)
{
    struct object *survivor = ((const struct tracer *)tracer)->survivor(heap, handle->object);
    if (survivor == handle->object)
        return;
    const unsigned kind = handle_kind(&heap->handles, handle);
    if (kind == HANDLE_DEPENDENT && !survivor)
        handle->extra = NULL;
    if (kind == HANDLE_WEAK_INTERIOR && survivor)
        *(char **)handle->extra += (char *)survivor - (char *)handle->object;
    STORE(&handle->object, survivor, RELEASE); // A background marker may read a hidden reference.
}

static void update_owned_target(struct heap *heap, struct handle *handle, void *tracer)
{
    handle->extra = ((const struct tracer *)tracer)->survivor(heap, handle->extra);
}

static void update_owned(struct heap *heap, struct handle *handle, void *state)
{
    const struct tracer *tracer = state;
    struct object *key = handle_key(&heap->handles, handle);
    if (key) {
        key = handle->key = tracer->survivor(heap, key);
        handle->extra = key ? handle->extra : NULL;
    }
    handle->object = tracer->survivor(heap, handle->object);
    if (!handle->object)
        handle_free_visited(heap, handle); // [handles.owned]
}

bool weak_resurrect(struct heap *heap, const struct tracer *tracer)
{
    if (HOST_OWNS_HANDLES)
        handles_each(heap, tracer->whole, HANDLE_BIT(HANDLE_OWNED_WEAK), update_owned_target,
                     (void *)tracer);
    handles_each(heap, tracer->whole, HANDLE_BIT(HANDLE_WEAK_SHORT), update_weak, (void *)tracer);
    const size_t ready_before = finalizers_ready_count(heap);
    const size_t kept_before = tracer->kept_bytes(heap);
    finalizers_resurrect(heap, tracer);
    if (finalizers_ready_count(heap) == ready_before)
        return true;
    const bool complete = weak_keep_dependents(heap, tracer);
    finalizers_weigh_backlog(heap, ready_before, tracer->kept_bytes(heap) - kept_before);
    return complete;
}

void weak_clear(struct heap *heap, const struct tracer *tracer)
{
    handles_each(heap, tracer->whole,
                 HANDLE_BIT(HANDLE_WEAK_LONG) | HANDLE_BIT(HANDLE_CONDITIONAL) |
                     HANDLE_BIT(HANDLE_DEPENDENT) | HANDLE_BIT(HANDLE_WEAK_INTERIOR),
                 update_weak, (void *)tracer);
    if (HOST_OWNS_HANDLES)
        handles_each(heap, tracer->whole, HANDLE_OWNED_KINDS, update_owned, (void *)tracer);
    host_update_weak_roots(heap, tracer);
}

void weak_finish(struct heap *heap, const struct tracer *tracer)
{
    CHECK(weak_resurrect(heap, tracer));
    weak_clear(heap, tracer);
}
