// stacks.c: see stacks.h.
#include "embed/embed.h"
#include "os/sanitizers.h"

#include <stdlib.h>
#ifdef GARI_WITH_VALGRIND
#include <valgrind/memcheck.h>
#else
#define VALGRIND_MAKE_MEM_DEFINED(start, bytes) 0
#endif

enum { BATCH_WORDS = 128 };

gari_stack stack_of_this_thread(void)
{
    struct os_stack stack;
    if (!os_find_stack(&stack))
        fatal("gari_attach: cannot find this thread's stack");
    return (gari_stack){.lowest = stack.lowest, .end = stack.end};
}

void stack_register(gari_heap *heap, gari_stack *stack)
{
    stack->heap = heap;
    stack->next = heap->stacks;
    if (stack->next)
        stack->next->link = &stack->next;
    stack->link = &heap->stacks;
    heap->stacks = stack;
}

void stack_unregister(gari_stack *stack)
{
    finalizing_leave(stack);
    *stack->link = stack->next;
    if (stack->next)
        stack->next->link = stack->link;
    free(stack->used);
    stack->used = NULL;
}

void stack_activate(struct thread *thread, gari_stack *stack)
{
    if (thread->stack)
        thread->stack->is_running = false;
    stack->is_running = true;
    STORE(&stack->thread, thread, RELAXED);
    thread->stack = stack;
    thread->shown.frames = &stack->frames;
}

struct thread *stack_arrival(const gari_stack *stack)
{
    return stack->is_running || stack == &stack->thread->own_stack
               ? stack->thread
               : (struct thread *)gari_current(stack->heap);
}

NOINLINE void stack_save(struct thread *thread)
{
    gari_stack *stack = thread->stack;
    const char *top = __builtin_frame_address(0);
    if (UNLIKELY(top < stack->lowest || top > stack->end) &&
        thread->heap->config.roots == GARI_CONSERVATIVE)
        misuse(thread, "this thread is on a stack that gari does not know; describe a coroutine's "
                       "with gari_stack_new, and enter it with gari_stack_switch");
    stack->saved =
        (struct stack_state){top, asan_current_fake_stack ? asan_current_fake_stack() : NULL};
}

static void forget_fake_stack(gari_heap *heap)
{
    lock_acquire(&heap->registry_lock);
    for (gari_stack *stack = heap->stacks; stack; stack = stack->next) {
        void *ending = asan_current_fake_stack();
        COMPARE_EXCHANGE(&stack->saved.fake_stack, &ending, NULL); // It may be running elsewhere.
    }
    lock_release(&heap->registry_lock);
}

void stacks_forget_fake_stack(void)
{
    if (asan_current_fake_stack && asan_current_fake_stack())
        heaps_each(forget_fake_stack);
}

// A stack has red zones and words never written, and a blocking thread may be changing it.
__attribute__((no_sanitize("address", "thread"))) static NOINLINE void
copy_words(uintptr_t *to, const volatile uintptr_t *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
    (void)VALGRIND_MAKE_MEM_DEFINED(to, count * WORD_BYTES);
}

static void each_word_within(const char *start, const char *end,
                             void (*visit)(void *state, uintptr_t word), void *state)
{
    const uintptr_t *next = (const uintptr_t *)round_up((uintptr_t)start, WORD_BYTES);
    for (size_t left = excess((uintptr_t)end, (uintptr_t)next) / WORD_BYTES; left > 0;) {
        uintptr_t words[BATCH_WORDS];
        const size_t count = min_size(left, BATCH_WORDS);
        copy_words(words, next, count);
        for (size_t i = 0; i < count; i++)
            visit(state, words[i]);
        next += count;
        left -= count;
    }
}

struct fake_scan {
    void *fake_stack;
    void (*visit)(void *state, uintptr_t word);
    void *state;
};

static void visit_fake_frame(void *state, uintptr_t word)
{
    const struct fake_scan *scan = state;
    void *start = NULL, *end = NULL;
    if (asan_find_fake_frame(scan->fake_stack, (void *)word, &start, &end))
        each_word_within(start, end, scan->visit, scan->state);
}

void stack_each_word(const gari_stack *stack, void (*visit)(void *state, uintptr_t word),
                     void *state)
{
    if (!stack->saved.top)
        return;
    each_word_within(stack->saved.top, stack->end, visit, state);
    if (stack->saved.fake_stack)
        each_word_within(stack->saved.top, stack->end, visit_fake_frame,
                         &(struct fake_scan){stack->saved.fake_stack, visit, state});
}

// A cancellation leaves frames on the list that have since been written over.
static bool is_open(const gari_stack *stack, const char *top, gari_frame *frame)
{
    void *fake_stack = asan_current_fake_stack ? asan_current_fake_stack() : NULL;
    uintptr_t innermost = 0;
    if (((const char *)frame >= top && (const char *)frame <= stack->end - sizeof *frame) ||
        (fake_stack && asan_find_fake_frame(fake_stack, frame, NULL, NULL)))
        copy_words(&innermost, (const uintptr_t *)&frame->innermost, 1);
    return innermost == (uintptr_t)&stack->frames;
}

void stack_disown_frames(gari_stack *stack)
{
    const char *top = stack->is_running ? __builtin_frame_address(0) : stack->saved.top;
    for (gari_frame *frame = stack->frames; is_open(stack, top, frame); frame = frame->outer)
        frame->innermost = &frame->outer;
}

gari_stack *gari_stack_new(gari_thread *t, void *lowest, size_t bytes)
{
    struct thread *thread = thread_of(t, __func__);
    if (!lowest || bytes == 0)
        misuse(thread, "gari_stack_new: the stack's memory is null or empty");
    gari_stack *stack = resize_or_abort(NULL, sizeof *stack);
    *stack = (gari_stack){.lowest = lowest, .end = (char *)lowest + bytes};
    lock_acquire(&thread->heap->registry_lock);
    stack_register(thread->heap, stack);
    lock_release(&thread->heap->registry_lock);
    return stack;
}

NOINLINE gari_thread *gari_stack_switch(gari_thread *t, gari_stack *to, void (*swap)(void *),
                                        void *argument)
{
    __builtin_unwind_init(); // `swap` may keep the registers where no scan looks.
    struct thread *thread = thread_of(t, __func__);
    gari_stack *from = thread->stack;
    to = to ? to : &thread->own_stack;
    if (to->is_running)
        misuse(thread, "gari_stack_switch: that stack is running already");
    const struct stack_state outer = from->saved;
    stack_save(thread);
    stack_activate(thread, to);
    swap(argument);
    thread = stack_arrival(from);
    stack_activate(thread, from); // A coroutine that ended by returning has not done this.
    from->saved = outer;
    return &thread->shown;
}

void gari_stack_free(gari_thread *t, gari_stack *stack)
{
    struct thread *thread = thread_of(t, __func__);
    if (!stack)
        return;
    if (stack->is_running)
        misuse(thread, "gari_stack_free: the stack is running");
    stack->frames = NULL;
    stack->saved = (struct stack_state){0};
    dispose_down_to(stack, 0, thread->stack);
    lock_acquire(&thread->heap->registry_lock);
    stack_unregister(stack);
    lock_release(&thread->heap->registry_lock);
    free(stack);
}
