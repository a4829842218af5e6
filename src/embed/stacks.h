// stacks.h: the stacks of threads and coroutines, each with its frames of roots and its scopes.
#pragma once
#include "host.h"

struct thread;

struct stack_state {
    const char *top;  // The lowest address in use. Null if it holds nothing.
    void *fake_stack; // Where AddressSanitizer keeps its locals.
};

// The thread that is on a stack owns it. A pause reads them all.
struct gari_stack {
    const char *lowest, *end;
    struct stack_state saved;
    gari_frame *frames;
    void **used; // What gari_using holds, as plain pointers.
    size_t used_count, used_room;
    gari_heap *heap;
    struct thread *thread; // That is on it, or was last.
    bool is_running;
    bool is_finalizing;       // Any thread may read this, and then `thread`.
    gari_stack *next, **link; // Under the registry's lock.
};

gari_stack stack_of_this_thread(void);
// These two need the registry's lock.
void stack_register(gari_heap *heap, gari_stack *stack);
void stack_unregister(gari_stack *stack);
void stack_activate(struct thread *thread, gari_stack *stack);
// The thread that has just come to the stack. Only gari_stack_switch says so beforehand: a jump, or
// the end of a coroutine, may bring another thread than the one that was there last.
struct thread *stack_arrival(const gari_stack *stack);
// Notes that the thread's stack is in use as far as the caller's frame.
void stack_save(struct thread *thread);
// The calling thread is giving up its own stack's record, which may then be reused or freed. Blocks
// of roots that are still open will end without writing to it.
void stack_disown_frames(gari_stack *stack);
// The calling thread is ending, and its fake stack with it. Coroutines that last ran on it go on.
void stacks_forget_fake_stack(void);
// Visits every word that may be one of a stopped stack's variables.
void stack_each_word(const gari_stack *stack, void (*visit)(void *state, uintptr_t word),
                     void *state);
