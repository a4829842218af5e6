// world.c: see world.h. This is core/host_calls.h for tests.
#include "world.h"

#include "core/cards.h"
#include "core/watch.h"

#include <stdlib.h>

const struct host_type filler_type = {.is_filler = true};
const struct host_type plain_type = {.has_slots = true};
const struct host_type leaf_type = {0};
const struct host_type critical_type = {.has_slots = true, .is_critical = true};

static _Thread_local struct thread *this_thread;

struct world *world_try_new(const char *options, bool without_helpers)
{
    struct world *world = calloc(1, sizeof *world);
    struct heap_config config = {
        .options = options_default(), .cpu_count = os_cpu_count(), .host = world};
    struct option_error error;
    if (!options_parse(&config.options, options, &error))
        fatal("%s", error.text);
    pthread_mutex_init(&world->mutex, NULL);
    pthread_cond_init(&world->changed, NULL);
    world->without_helpers = without_helpers;
    world->heap = heap_create(&config);
    if (world->heap)
        return world;
    free(world);
    return NULL;
}

struct world *world_new(const char *options, bool without_helpers)
{
    struct world *world = world_try_new(options, without_helpers);
    CHECK(world);
    return world;
}

void world_free(struct world *world)
{
    heap_destroy(world->heap);
    free(world);
}

// Needs the mutex.
static void set_running(struct thread *thread, bool running)
{
    struct world *world = thread->world;
    while (running && world->stopping)
        pthread_cond_wait(&world->changed, &world->mutex);
    thread->running = running;
    world->running_count += running ? 1 : -1;
    pthread_cond_broadcast(&world->changed);
}

struct thread *thread_attach(struct world *world)
{
    pthread_mutex_lock(&world->mutex);
    while (world->stopping)
        pthread_cond_wait(&world->changed, &world->mutex);
    CHECK(world->thread_count < WORLD_MOST_THREADS);
    this_thread = &world->threads[world->thread_count++];
    this_thread->world = world;
    set_running(this_thread, true);
    pthread_mutex_unlock(&world->mutex);
    return this_thread;
}

void thread_detach(struct thread *thread)
{
    memset(thread->roots, 0, sizeof thread->roots);
    host_enter_blocking(thread->world->heap);
    this_thread = NULL;
}

bool host_enter_blocking(struct heap *heap)
{
    struct world *world = heap->host;
    if (!this_thread || !this_thread->running)
        return false;
    pthread_mutex_lock(&world->mutex);
    set_running(this_thread, false);
    pthread_mutex_unlock(&world->mutex);
    return true;
}

void host_leave_blocking(struct heap *heap, bool entered)
{
    struct world *world = heap->host;
    if (!entered)
        return;
    pthread_mutex_lock(&world->mutex);
    set_running(this_thread, true);
    pthread_mutex_unlock(&world->mutex);
}

void host_stop_world(struct heap *heap)
{
    struct world *world = heap->host;
    pthread_mutex_lock(&world->mutex);
    STORE(&world->stopping, true, RELAXED);
    while (world->running_count > 0)
        pthread_cond_wait(&world->changed, &world->mutex);
    pthread_mutex_unlock(&world->mutex);
}

void host_start_world(struct heap *heap)
{
    struct world *world = heap->host;
    pthread_mutex_lock(&world->mutex);
    STORE(&world->stopping, false, RELAXED);
    pthread_cond_broadcast(&world->changed);
    pthread_mutex_unlock(&world->mutex);
}

static void *run_helper(void *heap)
{
    crew_helper_main(heap);
    return NULL;
}

bool host_start_helper(struct heap *heap)
{
    pthread_t helper;
    return !((const struct world *)heap->host)->without_helpers &&
           pthread_create(&helper, NULL, run_helper, heap) == 0 && pthread_detach(helper) == 0;
}

void host_each_context(struct heap *heap, void (*visit)(struct heap *, struct context *))
{
    struct world *world = heap->host;
    for (unsigned i = 0; i < world->thread_count; i++)
        visit(heap, &world->threads[i].context);
}

size_t host_prepare_roots(struct heap *heap)
{
    struct world *world = heap->host;
    world->next_stack = 0;
    return world->thread_count;
}

void host_scan_roots(struct heap *heap, unsigned worker)
{
    struct world *world = heap->host;
    for (unsigned i; (i = FETCH_ADD(&world->next_stack, 1, RELAXED)) < world->thread_count;) {
        struct thread *thread = &world->threads[i];
        // The first few are reported twice, as a host may.
        for (size_t n = 0; n < THREAD_ROOT_COUNT + 4; n++) {
            void **slot = &thread->roots[n % THREAD_ROOT_COUNT];
            roots_add(heap, worker, slot, *slot, thread->root_flags[n % THREAD_ROOT_COUNT]);
        }
    }
}

void host_watch_stores(struct heap *heap, bool on)
{
    ((struct world *)heap->host)->watching = on;
}

void host_collection_begins(UNUSED struct heap *heap, UNUSED const struct report *report)
{
}

void host_collection_ends(UNUSED struct heap *heap, UNUSED const struct report *report)
{
}

void host_trace_begins(UNUSED struct heap *heap, UNUSED unsigned generation,
                       UNUSED unsigned rooted_generation)
{
}

void host_trace_ends(UNUSED struct heap *heap, UNUSED unsigned rooted_generation)
{
}

void host_after_strong_tracing(UNUSED struct heap *heap, UNUSED const struct tracer *tracer)
{
}

void host_update_weak_roots(UNUSED struct heap *heap, UNUSED const struct tracer *tracer)
{
}

void host_reprieve_alarm(UNUSED struct heap *heap, UNUSED bool passed)
{
}

void host_wake_finalizer(UNUSED struct heap *heap)
{
}

struct object *host_hidden_reference(const struct host_type *type)
{
    return LOAD(type->hidden, ACQUIRE);
}

// An object with an even number of slots is held.
bool host_is_held(struct object *object)
{
    return object->slot_count % 2 == 0;
}

enum finalization host_judge_finalizable(struct object *object)
{
    return host_type(object)->is_critical ? FINALIZE_CRITICAL : FINALIZE_ORDINARY;
}

struct object *object_new(struct thread *thread, const struct host_type *type, size_t slot_count,
                          size_t payload_words, unsigned flags)
{
    struct heap *heap = thread->world->heap;
    if (LOAD(&thread->world->stopping, RELAXED))
        host_leave_blocking(heap, host_enter_blocking(heap));
    const size_t bytes = sizeof(struct object) + (slot_count + payload_words) * WORD_BYTES;
    flags |= (bytes >= LARGE_OBJECT_BYTES ? ALLOCATE_LARGE : 0) |
             (type->has_slots ? ALLOCATE_WITH_SLOTS : 0);
    struct object *object = mutator_allocate(heap, &thread->context, bytes, flags);
    if (!object)
        return NULL;
    object->word_count = (uint32_t)(bytes / WORD_BYTES);
    object->slot_count = (uint32_t)slot_count;
    STORE(&object->type, type, RELEASE);
    return object;
}

void object_set(struct thread *thread, struct object *object, size_t slot, struct object *value)
{
    const struct map *map = &thread->world->heap->map;
    struct object **place = &object->slots[slot];
    STORE(place, value, RELEASE);
    uint8_t *watch = &map->watch[map_offset(map, place) >> PAGE_SHIFT];
    if (thread->world->watching && LOAD(watch, RELAXED) == WATCH_CLEAN)
        STORE(watch, WATCH_DIRTY, RELAXED);
    if (map_contains(map, value) && map_age(map, value) < map_age(map, place))
        cards_dirty(map, place);
}

static bool at_once(UNUSED const struct heap *heap)
{
    return true;
}

bool mark_step(struct world *world)
{
    struct heap *heap = world->heap;
    if (!heap_is_marking(heap) || !turnstile_enter(&heap->background.turnstile))
        return false;
    const bool worked = background_advance(heap, (struct mark_limit){OS_FOREVER, at_once});
    turnstile_leave(&heap->background.turnstile);
    return worked;
}
