// dispose.c: disposal, scopes and safe handles.
#include "embed/embed.h"

enum { SAFE_CLOSED = 1, SAFE_USER = 2, FIRST_SCOPE_ROOM = 16 };

struct gari_safe {
    gari_header header;
    uintptr_t state; // SAFE_USER for each user. Whoever makes it just SAFE_CLOSED releases.
    intptr_t value;
    void (*release)(intptr_t value);
};

void gari_dispose(gari_thread *t, void *object)
{
    struct thread *thread = thread_of(t, __func__);
    if (!object)
        return;
    checks_object(thread, object, __func__);
    const gari_type *type = gari_type_of(object);
    if (!(flags_set(object, FLAG_DISPOSED | FLAG_SUPPRESSED) & FLAG_DISPOSED) && type->dispose)
        type->dispose(t, object);
}

void *gari_using(gari_thread *t, void *object)
{
    struct thread *thread = thread_of(t, __func__);
    gari_stack *stack = thread->stack;
    if (!object)
        return NULL;
    checks_object(thread, object, __func__);
    if (stack->used_count == stack->used_room) {
        stack->used_room = max_size(2 * stack->used_room, FIRST_SCOPE_ROOM);
        stack->used = resize_or_abort(stack->used, stack->used_room * sizeof(void *));
    }
    return stack->used[stack->used_count++] = object;
}

gari_mark gari_save(gari_thread *t)
{
    gari_stack *stack = thread_of(t, __func__)->stack;
    return (gari_mark){stack, stack->frames, stack->used_count};
}

// Each leaves the list first, so if its `dispose` jumps out, an outer unwinding does the rest. A
// `dispose` may also yield, and come back on another thread.
void dispose_down_to(gari_stack *stack, size_t count, gari_stack *running)
{
    while (stack->used_count > count)
        gari_dispose(&running->thread->shown, stack->used[--stack->used_count]);
}

void gari_unwind(const gari_mark *mark)
{
    gari_stack *stack = mark->stack;
    struct thread *thread = thread_of((gari_thread *)stack_arrival(stack), __func__);
    stack_activate(thread, stack); // The jump may have come from a coroutine.
    stack->frames = mark->frames;
    dispose_down_to(stack, mark->using_count, stack);
}

static void close_safe(gari_thread *t, void *object)
{
    (void)t;
    gari_safe *safe = object;
    if (FETCH_OR(&safe->state, SAFE_CLOSED, ACQ_REL) == 0)
        safe->release(safe->value);
}

const gari_type safe_type = {
    .name = "gari_safe", .size = sizeof(gari_safe), .finalize = close_safe, .dispose = close_safe};

gari_safe *gari_safe_new(gari_thread *t, intptr_t value, void (*release)(intptr_t value))
{
    struct thread *thread = thread_of(t, __func__);
    if (!release)
        misuse(thread, "gari_safe_new: the release function is null");
    gari_safe *safe = gari_try_new(t, &safe_type);
    if (!safe) {
        release(value); // Nobody else will.
        out_of_memory(thread, safe_type.name, safe_type.size);
    }
    safe->value = value;
    safe->release = release;
    return safe;
}

gari_status gari_safe_acquire(gari_safe *safe, intptr_t *value)
{
    uintptr_t state = LOAD(&safe->state, ACQUIRE);
    do {
        if (state & SAFE_CLOSED)
            return GARI_E_DISPOSED;
    } while (!COMPARE_EXCHANGE(&safe->state, &state, state + SAFE_USER));
    *value = safe->value;
    return GARI_OK;
}

void gari_safe_release(gari_safe *safe)
{
    const uintptr_t state = FETCH_SUB(&safe->state, SAFE_USER, ACQ_REL);
    if (state < SAFE_USER)
        fatal("gari_safe_release: called more often than gari_safe_acquire succeeded");
    if (state == (SAFE_USER | SAFE_CLOSED))
        safe->release(safe->value);
}
