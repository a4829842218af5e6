// gari.h: a moving, generational, concurrent garbage collector for C programs and runtimes.
//
//     typedef struct node { gari_header h; struct node *next; long value; } node;
//     static const gari_type node_type = {
//         .name = "node", .size = sizeof(node), .refs = GARI_REF(node, next)};
//
//     gari_thread *t = gari_attach(gari_heap_new(NULL));
//     node *n = gari_new(t, &node_type);
//     GARI_SET(t, n, next, other);
//
// Three rules:
//
//   1. Store references into objects with GARI_SET. Reads are plain C.
//   2. Objects move at safepoints, which are the calls marked "Safepoint". C locals keep their
//      objects alive and in place. Globals and malloc'd memory do not: see "Roots" and "Handles".
//   3. Wrap anything that may wait in gari_blocking, and call gari_poll in long loops that do not
//      allocate, or other threads' collections wait for you.
//
// A parameter called `object` is a plain pointer to an object's header. A *slot* is a word that may
// hold a reference, in the form that gari_config describes. A misuse that gari detects prints a
// line that starts with "gari:" and aborts. GARI_OPTIONS=verify,stress=N detects more, with no need
// to recompile; -DGARI_CHECKED adds the file and line.
//
// Every GARI_INLINE function is also exported under its name, for other languages.
#ifndef GARI_H
#define GARI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef _WIN32
#define GARI_API
#else
#define GARI_API __attribute__((visibility("default")))
#endif
#ifndef GARI_INLINE
#define GARI_INLINE static inline __attribute__((always_inline, unused))
#endif

typedef struct gari_heap gari_heap;
typedef struct gari_thread gari_thread;

typedef enum gari_status {
    GARI_OK,
    GARI_E_DISPOSED,
    GARI_E_NO_ROOM,
    GARI_E_STATE,     // The call does not fit what came before it.
    GARI_E_COLLECTED, // A collection ended the no-collection region early.
    GARI_E_IO,        // See errno.
} gari_status;

// The library's release, such as "0.1.0".
GARI_API const char *gari_version(void);

// ---- Types ----

// The first member of every object, or of every array. Objects are aligned to 8 bytes.
typedef struct gari_header {
    uintptr_t word; // The type, and flags. Read it with gari_type_of.
} gari_header;

typedef struct gari_array_header {
    gari_header base;
    size_t length; // Must not be changed.
} gari_array_header;

// A gari_trace calls `visit(state, &slot)` exactly once for each slot that `owner` has.
typedef void gari_visit(void *state, void *slot);
typedef void gari_trace(void *owner, gari_visit *visit, void *state);

// A type must stay unchanged and in place until its heap is freed. Only the first two are required.
typedef struct gari_type {
    const char *name;
    size_t size;        // With the header. For an array, the offset of its first element.
    uint64_t refs;      // GARI_REF(...) | GARI_REF(...): which of the first 64 words are slots.
    size_t elem_size;   // Not zero for an array.
    uint64_t elem_refs; // Which words of each element are slots: 1 for an array of references.
    // The slower way to list slots, in place of `refs` and `elem_refs`: for unions, wide structs
    // and malloc'd containers that the object alone owns. It runs only while the program is
    // stopped, on any thread. It must not call gari or read other objects, and must cope with an
    // object that is still zero, or has been finalized or disposed.
    gari_trace *trace;
    void (*finalize)(gari_thread *t, void *object); // See "Finalizers".
    void (*dispose)(gari_thread *t, void *object);  // See "Disposal".
    const char *ref_names; // For reports: the names of `refs` in order of address, as "car cdr".
    const void *data;      // Yours.
} gari_type;

// Does not compile unless the field is one aligned word among the first 64.
#define GARI_REF(type, field)                                                                      \
    ((uint64_t)sizeof(char[offsetof(type, field) % 8 == 0 && offsetof(type, field) < 512 &&        \
                                   sizeof(__typeof__(((type *)0)->field)) == 8                     \
                               ? 1                                                                 \
                               : -1])                                                              \
     << offsetof(type, field) / 8)

GARI_INLINE const gari_type *gari_type_of(const void *object);

// ---- Heaps ----

enum { GARI_MAX_GENERATION = 2 };

typedef enum gari_root_mode {
    GARI_CONSERVATIVE, // Any word on a C stack that points into an object, or just past it, pins
                       // it.
    GARI_PRECISE,      // C stacks are not scanned; use GARI_ROOTS.
} gari_root_mode;

typedef enum gari_switch { GARI_DEFAULT, GARI_ON, GARI_OFF } gari_switch;

typedef struct gari_event {
    uint64_t index;        // Of the collection, from 1. Zero if there has been none.
    uint64_t pause_ns;     // These three are zero until it has ended.
    size_t survived_bytes; //
    size_t pinned_count;   //
    int generation;        // The oldest that it collects.
    bool ended, background, compacted;
} gari_event;

// Start from `{.size = sizeof(gari_config)}`. Zero means the default.
typedef struct gari_config {
    size_t size;
    size_t heap_limit;      // In bytes. The default is none, or most of a container's limit.
    uint64_t pause_goal_ns; // A goal, not a deadline.
    unsigned workers;       // Threads that share a pause. They start when first worth having.
    gari_switch concurrent; // Mark generation 2 in the background. On by default.
    bool server;            // Use every CPU, and prefer throughput to short pauses.
    bool finalizer_thread;  // Run finalizers on a thread of their own.
    gari_root_mode roots;
    // Tagged values. A slot holds a reference when `(word & ref_mask) == ref_bits`, to the object
    // at `word & addr_mask` (by default, every bit outside `ref_mask`; never the low three). The
    // other bits survive a move. This holds for every slot, so if `ref_bits` is not zero a plain
    // pointer is not a reference. References to addresses outside the heap are ignored.
    // Tags may use the low 3 bits and the high 16, or 17 on x64.
    uintptr_t ref_mask, ref_bits, addr_mask;
    // Called when an allocation fails even after compacting, with no lock held. It should longjmp
    // or throw; if it returns, or is null, gari reports and aborts. The limit is 256 KB higher
    // until the heap next has room, so that it can build an error with gari_try_new.
    void (*on_oom)(gari_thread *t, size_t bytes, void *data);
    // Called as each collection begins and ends, on any thread, while the program is stopped. Young
    // ones run between the two calls for a background one. It must not call gari.
    void (*on_event)(const gari_event *event, void *data);
    void *data;          // For those two.
    const char *options; // In the form of GARI_OPTIONS, which is applied after it.
} gari_config;

// `config` may be null. Prints why and returns null if a setting is bad or memory cannot be had.
// Heaps share nothing, and an object must not refer to one in another heap.
GARI_API gari_heap *gari_heap_new(const gari_config *config);
// Detaches the caller; other threads must have detached. Runs no finalizers. Null is ignored.
GARI_API void gari_heap_free(gari_heap *heap);
// Zero restores the default. GARI_E_NO_ROOM, with nothing changed, if more is in use already.
GARI_API gari_status gari_set_heap_limit(gari_heap *heap, size_t bytes);

typedef enum gari_latency { GARI_INTERACTIVE, GARI_BATCH, GARI_LOW_LATENCY } gari_latency;
// Chooses the pause goal, unless a setting has.
GARI_API void gari_set_latency(gari_heap *heap, gari_latency latency);

// Call the first before fork(), and one of the others straight after, for each heap. In the child
// only `t` is still attached. Safepoint.
GARI_API void gari_fork_prepare(gari_thread *t);
GARI_API void gari_fork_parent(gari_thread *t);
GARI_API void gari_fork_child(gari_thread *t);

// ---- Threads ----

// The result is for the calling thread alone. A thread may attach to several heaps; if another
// thread shares two of them, each must use one only inside gari_blocking of the other.
GARI_INLINE gari_thread *gari_attach(gari_heap *heap);
// Disposes what gari_using still holds. A thread that exits is detached, without disposal.
// The block of a GARI_ROOTS may end later, but that of a GARI_SCOPE must have ended.
GARI_API void gari_detach(gari_thread *t);
// The calling thread's attachment, or null.
GARI_API gari_thread *gari_current(gari_heap *heap);
// The calling thread's attachment to the heap that an address is in, or null if it is in none.
GARI_API gari_thread *gari_current_for(const void *address);
GARI_API gari_heap *gari_heap_of(const gari_thread *t);

// Safepoint.
GARI_INLINE void gari_poll(gari_thread *t);
// Returns `call(argument)`. Collections go on meanwhile, so `call` may touch only the non-slot
// bytes of pinned objects. It must return normally, unless the thread is cancelled or exits.
// Safepoint.
GARI_API void *gari_blocking(gari_thread *t, void *(*call)(void *argument), void *argument);
// From inside gari_blocking: runs `call`, which may use the heap. It must return normally, unless
// the thread is cancelled or exits.
GARI_API void *gari_reenter(gari_thread *t, void *(*call)(gari_thread *t, void *argument),
                            void *argument);

// Coroutines. Each stack has its own GARI_ROOTS and scopes, and is a root until it is freed.
typedef struct gari_stack gari_stack;
// Describes memory that you allocated as a stack; `lowest` is its start.
GARI_API gari_stack *gari_stack_new(gari_thread *t, void *lowest, size_t bytes);
// Calls `swap(argument)`, which must switch to `to` (with swapcontext, say) and call nothing in
// gari. A null `to` is the thread's own stack. Returns when this stack is resumed, with the thread
// that it is then on. Safepoint.
GARI_API gari_thread *gari_stack_switch(gari_thread *t, gari_stack *to, void (*swap)(void *),
                                        void *argument);
// The stack must not be running. Disposes what its open scopes hold. Safepoint.
GARI_API void gari_stack_free(gari_thread *t, gari_stack *stack);

// ---- Allocation ---- All are safepoints, and give zeroed objects.

// Never null; see `on_oom`. Until the next safepoint its slots may be set with plain stores.
GARI_INLINE void *gari_new(gari_thread *t, const gari_type *type);
// From 85,000 bytes, arrays start in generation 2 and move only if a collection asks for it.
GARI_INLINE void *gari_new_array(gari_thread *t, const gari_type *type, size_t length);
// These start in generation 2 and never move. They are collected like any other.
GARI_API void *gari_new_pinned(gari_thread *t, const gari_type *type);
GARI_API void *gari_new_pinned_array(gari_thread *t, const gari_type *type, size_t length);
// Elements that hold no slots may be left as they were found.
GARI_API void *gari_new_uninitialized_array(gari_thread *t, const gari_type *type, size_t length);
// These return null where the others would call `on_oom`.
GARI_INLINE void *gari_try_new(gari_thread *t, const gari_type *type);
GARI_INLINE void *gari_try_new_array(gari_thread *t, const gari_type *type, size_t length);
GARI_API void *gari_try_new_pinned(gari_thread *t, const gari_type *type);
GARI_API void *gari_try_new_pinned_array(gari_thread *t, const gari_type *type, size_t length);

// The same for an object's whole life, wherever it moves. The first call costs a table entry.
GARI_API uint64_t gari_hash(gari_thread *t, const void *object);

// ---- Stores ---- None is a safepoint.

// `object->field = value`, and the barrier. `value` is evaluated first, so it may allocate.
#define GARI_SET(t, object, field, value)                                                          \
    do {                                                                                           \
        __typeof__((object)->field) gari_value_ = (value);                                         \
        uintptr_t gari_word_[sizeof(__typeof__(gari_value_)) == 8 ? 1 : -1];                       \
        __builtin_memcpy(gari_word_, &gari_value_, 8);                                             \
        gari_store(GARI_HERE(t), &(object)->field, gari_word_[0]);                                 \
    } while (0)
GARI_INLINE void gari_store(gari_thread *t, void *slot, uintptr_t word);
// Atomic and sequentially consistent. Returns whether the slot held `expected`.
GARI_API bool gari_cas(gari_thread *t, void *slot, uintptr_t expected, uintptr_t desired);
// Copies elements between arrays with the same kind of element. Checks bounds; allows overlap.
GARI_API void gari_copy(gari_thread *t, void *to, size_t to_index, const void *from,
                        size_t from_index, size_t count);
// The barrier for any number of plain stores to an object's slots, or to a container that it
// traces. Call it after them, before the next safepoint. The marker may be reading the object, so
// each store to a slot must be of the whole word, which memmove and qsort do not promise.
GARI_API void gari_wrote(gari_thread *t, void *object);

// ---- Roots ---- They are updated when their objects move.

// `variable` is a slot, or a struct or array of nothing else. It is a root until its block ends.
#define GARI_ROOTS(t, variable)                                                                    \
    gari_frame GARI_UNIQUE(gari_frame_) __attribute__((cleanup(gari_frame_pop)));                  \
    gari_frame_push(t, &GARI_UNIQUE(gari_frame_), &(variable), sizeof(__typeof__(variable)) / 8)

typedef struct gari_frame {
    struct gari_frame *outer;
    struct gari_frame **innermost;
    void *slots;
    size_t count;
} gari_frame;
GARI_INLINE void gari_frame_push(gari_thread *t, gari_frame *frame, void *slots, size_t count);
GARI_INLINE void gari_frame_pop(gari_frame *frame);

// Makes `count` slots outside the heap roots. They need no barrier, but only an attached thread
// that is not blocking may read or write them.
GARI_API void gari_root_add(gari_heap *heap, void *slots, size_t count);
// Has every collection call `trace(owner, ...)`, under the rules of a type's `trace`. For a value
// stack, say. The slots that it visits are updated after it returns.
GARI_API void gari_root_add_callback(gari_heap *heap, gari_trace *trace, void *owner);
// These two take the `slots` or `owner` given above. The name is for gari_why_alive; it is not
// copied.
GARI_API void gari_root_name(gari_heap *heap, const void *root, const char *name);
GARI_API void gari_root_remove(gari_heap *heap, const void *root);
// Keeps a C local's object alive up to here, even if the compiler sees no other use of it.
GARI_INLINE void gari_keep_alive(const void *object);

// ---- Handles ---- For references from anywhere. `object` may be null.

typedef struct gari_handle gari_handle;
typedef enum gari_handle_kind {
    GARI_STRONG,
    GARI_PINNED,                 // Strong, and the object does not move.
    GARI_WEAK,                   // Cleared before the object's finalizer runs.
    GARI_WEAK_TRACK_RESURRECTION // Cleared when the object is gone for good.
} gari_handle_kind;

GARI_API gari_handle *gari_handle_new(gari_thread *t, void *object, gari_handle_kind kind);
GARI_API void *gari_handle_get(gari_thread *t, const gari_handle *handle);
GARI_API void gari_handle_set(gari_thread *t, gari_handle *handle, void *object);
// Null is ignored.
GARI_API void gari_handle_free(gari_thread *t, gari_handle *handle);

// ---- Weak objects ---- They live in the heap, so they need no freeing. Each `_new` is a
// safepoint.

typedef struct gari_weak gari_weak;
GARI_API gari_weak *gari_weak_new(gari_thread *t, void *object);
// Null once the object has been found unreachable, which is before its finalizer runs.
GARI_API void *gari_weak_get(gari_thread *t, const gari_weak *weak);

// Keeps `value`, a slot's word, for as long as both the ephemeron and `key` are alive by other
// means. After that, key and value read as zero.
typedef struct gari_ephemeron gari_ephemeron;
GARI_API gari_ephemeron *gari_ephemeron_new(gari_thread *t, void *key, uintptr_t value);
GARI_API void *gari_ephemeron_key(gari_thread *t, const gari_ephemeron *ephemeron);
GARI_API uintptr_t gari_ephemeron_value(gari_thread *t, const gari_ephemeron *ephemeron);

// A table of ephemerons, by identity of key. Threads that share one need a lock.
typedef struct gari_weakmap gari_weakmap;
GARI_API gari_weakmap *gari_weakmap_new(gari_thread *t);
// Safepoint.
GARI_API void gari_weakmap_set(gari_thread *t, gari_weakmap *map, void *key, uintptr_t value);
// These two return whether the key was there. `value` may be null.
GARI_API bool gari_weakmap_get(gari_thread *t, const gari_weakmap *map, const void *key,
                               uintptr_t *value);
GARI_API bool gari_weakmap_remove(gari_thread *t, gari_weakmap *map, const void *key);
// Counts the entries, one by one.
GARI_API size_t gari_weakmap_count(gari_thread *t, const gari_weakmap *map);

// ---- Finalizers ----
// An unreachable object whose type has `finalize` is queued, once. Finalizers run in no set order,
// only in the two calls below or on the finalizer thread. They may allocate, and may make the
// object reachable again. Only `on_oom` may jump or throw out of one.

// Runs those that are queued, and returns how many. Safepoint.
GARI_API size_t gari_run_finalizers(gari_thread *t);
// Returns when none is queued or running. With no finalizer thread, it runs them. Safepoint.
GARI_API void gari_wait_for_finalizers(gari_thread *t);
GARI_API void gari_suppress_finalize(gari_thread *t, void *object);
// Undoes that, or has an object that was finalized be finalized again.
GARI_API void gari_reregister_finalize(gari_thread *t, void *object);

// ---- Disposal ----

// Marks the object disposed, suppresses its finalizer and calls its type's `dispose`, if it has
// one. Later calls, and null, do nothing. Safepoint.
GARI_API void gari_dispose(gari_thread *t, void *object);
// GARI_OK or GARI_E_DISPOSED.
GARI_INLINE gari_status gari_check(const void *object);

// When the enclosing block ends, disposes what gari_using was given since, last first. Safepoint.
// longjmp skips this: where it lands, call gari_unwind with a mark saved before setjmp.
#define GARI_SCOPE(t)                                                                              \
    gari_mark GARI_UNIQUE(gari_scope_) __attribute__((cleanup(gari_unwind), unused)) = gari_save(t)
// Keeps the object alive until its scope ends. Returns it. Null is allowed.
GARI_API void *gari_using(gari_thread *t, void *object);

typedef struct gari_mark {
    gari_stack *stack;
    gari_frame *frames;
    size_t using_count;
} gari_mark;
GARI_API gari_mark gari_save(gari_thread *t);
// Drops the GARI_ROOTS made since the mark, then disposes. A mark may be used many times.
// Safepoint.
GARI_API void gari_unwind(const gari_mark *mark);

// A heap object that owns a resource. `release(value)` is called once, and must not call gari: when
// the object has been disposed, or finalized after the ordinary finalizers, and its last user is
// done; or at once, if the object cannot be allocated. Safepoint.
typedef struct gari_safe gari_safe;
GARI_API gari_safe *gari_safe_new(gari_thread *t, intptr_t value, void (*release)(intptr_t value));
// GARI_OK, with the resource in `*value` until gari_safe_release; or GARI_E_DISPOSED. Call these
// two outside gari_blocking.
GARI_API gari_status gari_safe_acquire(gari_safe *safe, intptr_t *value);
GARI_API void gari_safe_release(gari_safe *safe);

// ---- Control and figures ----

enum {
    GARI_FORCED = 0,
    GARI_OPTIMIZED = 1,  // Only if enough has been allocated to make it worthwhile.
    GARI_COMPACT = 2,    // These three are for generation 2.
    GARI_BACKGROUND = 4, // Return once marking has begun.
    GARI_AGGRESSIVE = 8, // Compact large objects too, and give back all free memory.
};
// Collects generations 0 to `generation`. Each survivor moves up one. Safepoint.
GARI_API void gari_collect(gari_thread *t, int generation, unsigned flags);
// Large and pinned objects, and addresses outside the heap, are in generation 2.
GARI_API int gari_generation(gari_thread *t, const void *object);
// A collection counts for each younger generation too.
GARI_API uint64_t gari_collection_count(gari_thread *t, int generation);
// Bytes in objects not yet found dead. With `force`, collects and finalizes first. Safepoint.
GARI_API size_t gari_total_memory(gari_thread *t, bool force);
GARI_API uint64_t gari_thread_allocated_bytes(gari_thread *t);
// Counts memory that objects hold outside the heap, so that they are collected sooner. Safepoint.
GARI_API void gari_add_memory_pressure(gari_thread *t, size_t bytes);
GARI_API void gari_remove_memory_pressure(gari_thread *t, size_t bytes);

// Collects, then promises no collection until all threads together have allocated `bytes`, or one
// asks for it. GARI_E_NO_ROOM if it cannot; GARI_E_STATE inside another such region. Safepoint.
GARI_API gari_status gari_no_gc_begin(gari_thread *t, size_t bytes);
// GARI_E_COLLECTED if the region ended early; GARI_E_STATE if there was none.
GARI_API gari_status gari_no_gc_end(gari_thread *t);

typedef struct gari_statistics {
    uint64_t collections[GARI_MAX_GENERATION + 1], background_collections;
    uint64_t allocated_bytes; // Ever. Up to 40 KB too high for each other thread.
    uint64_t pause_total_ns, pause_worst_ns;
    size_t used_bytes, committed_bytes, limit_bytes, pressure_bytes;
    // After the last collection: generations 0, 1 and 2, large objects and pinned ones.
    size_t generation_bytes[5], fragmented_bytes;
    size_t handle_count, finalizers_queued; // Each weak object counts as a handle.
    gari_event last;
} gari_statistics;
GARI_API gari_statistics gari_stats(gari_thread *t);

// Settles the heap, and when the enclosing block ends prints what it cost on standard error.
#define GARI_TIMER(t, label)                                                                       \
    gari_timer GARI_UNIQUE(gari_timer_) __attribute__((cleanup(gari_timer_report), unused)) =      \
        gari_timer_start(t, label)

typedef struct gari_timing {
    uint64_t ns, allocated_bytes; // The bytes are this thread's.
    uint64_t collections[GARI_MAX_GENERATION + 1];
} gari_timing;
typedef struct gari_timer {
    gari_thread *thread;
    const char *label;
    gari_timing start;
} gari_timer;
// Collects and finalizes first. Safepoint.
GARI_API gari_timer gari_timer_start(gari_thread *t, const char *label);
GARI_API gari_timing gari_timer_read(const gari_timer *timer);
GARI_API void gari_timer_report(const gari_timer *timer);

// ---- Looking inside ---- These see only what is reachable now, and collect nothing. They stop
// every thread meanwhile, for a time in proportion to the heap. Safepoints.

// Prints a path from a root to the object on standard error, and returns whether there is
// one. Stacks are tried last, since the caller's own holds the object.
GARI_API bool gari_why_alive(gari_thread *t, const void *object);
// The same, into `text`, which is cut short if `size` is too small.
GARI_API bool gari_why_alive_text(gari_thread *t, const void *object, char *text, size_t size);

typedef struct gari_census_row {
    const gari_type *type;
    size_t count, bytes;
} gari_census_row;
// Counts objects by type. Fills `room` rows, most bytes first and then with zeroes, and sets
// `*type_count`, unless that is null, to how many types there are. GARI_E_NO_ROOM if memory is
// short.
GARI_API gari_status gari_census(gari_thread *t, gari_census_row *rows, size_t room,
                                 size_t *type_count);
// Prints the same on standard error, with the total.
GARI_API void gari_census_print(gari_thread *t, size_t most_rows);

// Writes a file in V8's format, which Chrome DevTools opens if its name ends in ".heapsnapshot". It
// has types, sizes and references, but no contents. On GARI_E_IO or GARI_E_NO_ROOM, errno says why
// and the file is incomplete.
//
// An object has the same id in every snapshot, so two can be compared. That costs 16 bytes for each
// object of the last snapshot that still lives, and pauses that collect generation 2 visit them.
GARI_API gari_status gari_snapshot(gari_thread *t, const char *path);
// Ends that cost. In the next snapshot every object is new. Not a safepoint.
GARI_API void gari_snapshot_forget(gari_thread *t);

#include "gari_inline.h"

#ifdef __cplusplus
}
#endif
#endif
