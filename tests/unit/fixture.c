// fixture.c: see fixture.h.
#include "fixture.h"

#include "core/young.h"

enum { MOST_FINISH_ATTEMPTS = 10000 };

struct world *world;
struct heap *heap;
struct thread *thread;

static void start(const char *options, bool without_helpers)
{
    world = world_new(options, without_helpers);
    heap = world->heap;
    thread = thread_attach(world);
}

void start_stepped(const char *options)
{
    start(options, true);
}

void start_with_helpers(const char *options)
{
    start(options, false);
}

int stop(UNUSED void **state)
{
    thread_detach(thread);
    world_free(world);
    return 0;
}

struct object *allocate(const struct host_type *type, size_t slot_count, size_t payload_words,
                        unsigned flags)
{
    if (world->without_helpers)
        turnstile_bar(&heap->background.turnstile); // Or the thread would assist the mark.
    struct object *object = object_new(thread, type, slot_count, payload_words, flags);
    if (world->without_helpers)
        turnstile_open(&heap->background.turnstile);
    assert_non_null(object);
    return object;
}

struct object *node_new(size_t slot_count, uintptr_t id, unsigned flags)
{
    struct object *node = allocate(&plain_type, slot_count, 1, flags);
    *object_payload(node) = id;
    return node;
}

uintptr_t node_id(struct object *node)
{
    assert_non_null(node);
    assert_ptr_equal(node->type, &plain_type);
    return *object_payload(node);
}

void list_new(void **root, size_t length, size_t slot_count)
{
    *root = NULL;
    for (size_t id = 1; id <= length; id++) {
        struct object *node = node_new(slot_count, id, 0);
        object_set(thread, node, 0, *root);
        *root = node;
    }
}

void assert_list(struct object *list, size_t length)
{
    for (size_t id = length; id > 0; id--) {
        assert_int_equal(node_id(list), id);
        list = list->slots[0];
    }
}

struct object *list_last(struct object *list)
{
    while (node_id(list) > 1)
        list = list->slots[0];
    return list;
}

struct handle *observe(struct object *object)
{
    struct handle *handle = handle_new(heap, HANDLE_WEAK_SHORT, object, NULL);
    assert_non_null(handle);
    return handle;
}

void collect(unsigned generation)
{
    collect_on_request(heap, (struct request){generation, .reason = REASON_REQUESTED});
}

void tenure_all(void)
{
    collect(OLDEST_GENERATION);
    collect(OLDEST_GENERATION);
}

void collect_for(enum reason reason)
{
    collect_automatically(heap, reason, heap->history.counts[0]);
}

// Only the policy chooses this kind of collection, so the test takes the pause's steps itself.
void promote_untraced(void)
{
    mutator_close_all(heap);
    young_promote_untraced(heap);
    handles_age(heap);
    finalizers_age(heap);
}

void begin_background_mark(void)
{
    collect_on_request(
        heap, (struct request){OLDEST_GENERATION, .reason = REASON_REQUESTED, .background = true});
}

void mark_all_there_is(void)
{
    while (mark_step(world))
        continue;
}

void finish_mark(void)
{
    const uint64_t before = heap->history.background_count;
    for (int i = 0; i < MOST_FINISH_ATTEMPTS && heap_is_marking(heap); i++) {
        mark_all_there_is();
        collect_for(REASON_MARK_READY);
    }
    assert_int_equal(heap->history.background_count, before + 1);
    sweep_some(heap, SIZE_MAX);
}
