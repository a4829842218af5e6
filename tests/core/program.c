// program.c: see program.h.
#include "program.h"

#include "shadow.h"

#include <stdlib.h>

// The last two roots are the program's own temporaries.
enum { FREE_ROOTS = THREAD_ROOT_COUNT - 2, SCRATCH = FREE_ROOTS, TAIL, PHASE_STEPS = 20000 };
enum { CHAIN_LINKS = 12, BALLAST_COUNT = 4, BALLAST_MOST_WORDS = 2 << 20 };

struct program {
    struct shadow shadow;
    const struct run *run;
    struct world *world;
    uint64_t random;
    pthread_t thread;
    struct handle *ballast[BALLAST_COUNT];
};

static size_t below(struct program *program, size_t bound)
{
    program->random = program->random * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(program->random >> 33) % bound;
}

static void set_root(struct program *program, size_t index, struct object *object)
{
    struct shadow *shadow = &program->shadow;
    unsigned flags = 0;
    if (object && index < FREE_ROOTS)
        flags = (below(program, 4) ? 0 : ROOT_INTERIOR) | (below(program, 12) ? 0 : ROOT_PINNED);
    const size_t offset = flags & ROOT_INTERIOR ? below(program, object_size(object)) : 0;
    char *value = object ? (char *)object + offset : NULL;
    shadow->roots[index] =
        (struct shadow_root){node_of(object), offset, flags & ROOT_PINNED ? value : NULL};
    shadow->thread->roots[index] = value;
    shadow->thread->root_flags[index] = flags;
}

// Some reachable object, or null.
static struct object *pick(struct program *program)
{
    struct object *object = shadow_root_object(&program->shadow, below(program, FREE_ROOTS));
    for (size_t hops = below(program, 8); object && object->slot_count > 0 && hops > 0; hops--) {
        struct object *next = object->slots[below(program, object->slot_count)];
        object = next ? next : object;
    }
    return object;
}

static void store(struct program *program, struct object *holder, struct object *value)
{
    if (!holder || holder->slot_count == 0)
        return;
    const size_t slot = below(program, holder->slot_count);
    object_set(program->shadow.thread, holder, slot, value);
    node_of(holder)->slots[slot] = node_of(value);
}

// Mostly small, but every class of size comes up.
static size_t random_words(struct program *program)
{
    const size_t choice = below(program, 4000);
    return below(program, choice < 2 ? 40000 : choice < 12 ? 11000 : choice < 100 ? 400 : 7);
}

// Something could not be had. A program then lets go of what it can.
static void run_out(struct program *program)
{
    EXPECT(&program->shadow, program->world->heap->options.heap_limit_bytes > 0 ||
                                 program->shadow.step < program->run->faulty_steps);
    for (size_t i = 0; i < FREE_ROOTS; i += 1 + below(program, 3))
        set_root(program, i, NULL);
}

// Leaves the new object in the scratch root.
static struct object *make(struct program *program, const struct host_type *type, size_t slot_count,
                           size_t payload_words)
{
    struct shadow *shadow = &program->shadow;
    const bool finalizable = below(program, 50) == 0;
    const unsigned flags = (below(program, 100) ? 0 : ALLOCATE_PINNED) |
                           (finalizable && below(program, 8) ? ALLOCATE_FINALIZABLE : 0);
    struct object *object = object_new(shadow->thread, type, slot_count, payload_words, flags);
    if (!object) {
        run_out(program);
        return NULL;
    }
    for (size_t i = 0; i < slot_count + payload_words; i++)
        EXPECT(shadow, LOAD(&object->slots[i], RELAXED) == NULL);
    struct node *node = calloc(1, sizeof *node + slot_count * sizeof(struct node *));
    *node = (struct node){
        .next_made = shadow->made,
        .type = type,
        .hidden = type->hidden ? ((const struct module *)type)->node : NULL,
        .fixed_at = flags & ALLOCATE_PINNED ? object : NULL,
        .slot_count = (uint32_t)slot_count,
        .payload_words = (uint32_t)payload_words,
        .finalizable = finalizable,
    };
    shadow->made = node;
    shadow_fill(object, node);
    if (finalizable && !(flags & ALLOCATE_FINALIZABLE) &&
        !finalizers_register(program->world->heap, object)) {
        node->finalizable = false;
        run_out(program);
    }
    set_root(program, SCRATCH, object);
    return object;
}

static const struct host_type *new_module(struct program *program, struct object *loader)
{
    struct handle *handle = handle_new(program->world->heap, HANDLE_WEAK_LONG, loader, NULL);
    if (!handle) {
        run_out(program);
        return &plain_type;
    }
    struct module *module = calloc(1, sizeof *module);
    *module = (struct module){
        {.has_slots = true, .hidden = &handle->object}, program->shadow.modules, node_of(loader)};
    program->shadow.modules = module;
    return &module->type;
}

static void allocate(struct program *program, bool keep)
{
    const size_t choice = below(program, 100);
    const struct host_type *type = choice < 25   ? &leaf_type
                                   : choice < 30 ? &critical_type
                                                 : &plain_type;
    struct object *loader = choice == 99 ? pick(program) : NULL;
    if (loader) {
        set_root(program, SCRATCH, loader);
        type = new_module(program, loader);
    }
    struct object *object = type->has_slots
                                ? make(program, type, random_words(program), 1 + below(program, 3))
                                : make(program, type, 0, 1 + random_words(program));
    for (size_t i = below(program, 3); i > 0; i--)
        store(program, object, pick(program));
    if (keep && below(program, 200) == 0)
        set_root(program, below(program, FREE_ROOTS), object);
    else if (keep)
        store(program, pick(program), object);
}

// Wide objects near the roots let the graph grow, and a chain makes nearly everything survive.
static void grow(struct program *program)
{
    if (below(program, 2)) {
        struct object *table = make(program, &plain_type, 50 + below(program, 3000), 1);
        set_root(program, below(program, FREE_ROOTS), table);
        return;
    }
    const size_t root = below(program, FREE_ROOTS);
    for (size_t i = below(program, 4000); i > 0; i--) {
        struct object *link = make(program, &plain_type, 1, 1 + below(program, 8));
        store(program, link, shadow_root_object(&program->shadow, root));
        set_root(program, root, link);
    }
}

// Parents come first, as constructors make them, so each link is the only way to a newer one.
static void extend(struct program *program)
{
    set_root(program, TAIL, pick(program));
    for (size_t i = below(program, 100); i > 0; i--) {
        struct object *link = make(program, &plain_type, 1, 1 + below(program, 100));
        store(program, shadow_root_object(&program->shadow, TAIL), link);
        set_root(program, TAIL, link);
    }
    set_root(program, TAIL, NULL);
}

static void replace_handle(struct program *program, struct shadow_handle *entry,
                           enum handle_kind kind, struct object *object, struct object *value)
{
    struct heap *heap = program->world->heap;
    if (entry->handle)
        handle_free(heap, entry->handle);
    *entry = (struct shadow_handle){
        handle_new(heap, kind, object,
                   kind == HANDLE_WEAK_INTERIOR ? (void *)&entry->inside : value),
        kind,
        node_of(object),
        node_of(value),
        kind == HANDLE_PINNED ? object : NULL,
        object ? (char *)object + WORD_BYTES : NULL};
    if (!entry->handle) {
        *entry = (struct shadow_handle){0};
        run_out(program);
    }
}

static void use_handle(struct program *program)
{
    struct shadow_handle *entry = &program->shadow.handles[below(program, SHADOW_HANDLES)];
    struct object *object =
        below(program, 2) ? pick(program) : shadow_root_object(&program->shadow, SCRATCH);
    const bool is_simple = entry->kind == HANDLE_STRONG || entry->kind == HANDLE_WEAK_SHORT;
    if (is_simple && below(program, 2)) {
        store(program, pick(program), entry->handle->object); // May rescue it during a mark.
        entry->handle->object = object;
        entry->node = node_of(object);
        handle_wrote(program->world->heap, entry->handle, object);
        return;
    }
    const enum handle_kind kind = 1 + below(program, HANDLE_WEAK_INTERIOR);
    replace_handle(program, entry, kind, object,
                   kind == HANDLE_DEPENDENT && object ? pick(program) : NULL);
}

// Each key is reached only through the value of another, so a collection finds one link at a time.
static void chain_dependents(struct program *program)
{
    struct shadow *shadow = &program->shadow;
    const size_t root = below(program, FREE_ROOTS);
    for (size_t links = 0; links < CHAIN_LINKS; links++) {
        struct object *value = make(program, &plain_type, 1, 1);
        store(program, value, shadow_root_object(shadow, root));
        set_root(program, root, value);
        struct object *key = make(program, &leaf_type, 0, 1);
        if (!key)
            return;
        replace_handle(program, &shadow->handles[below(program, SHADOW_HANDLES)], HANDLE_DEPENDENT,
                       key, shadow_root_object(shadow, root));
        set_root(program, root, key);
    }
}

static void request_collection(struct program *program)
{
    const struct request request = {
        .generation = (unsigned)below(program, 3),
        .reason = REASON_REQUESTED,
        .background = below(program, 2),
        .compact = below(program, 4) == 0,
        .aggressive = below(program, 4) == 0,
    };
    shadow_run_finalizers(&program->shadow);
    const bool exact = request.generation == OLDEST_GENERATION && !request.background &&
                       program->run->thread_count == 1 && program->run->stepped;
    collect_on_request(program->world->heap, request);
    if (!exact)
        return;
    shadow_check_dead(&program->shadow, false);
    shadow_run_finalizers(&program->shadow);
    collect_on_request(program->world->heap, request);
    shadow_check_dead(&program->shadow, true);
    EXPECT(&program->shadow,
           heap_used_bytes(program->world->heap) == program->shadow.reachable_bytes);
}

// It is large enough for the helpers to take page faults ahead, and to give memory back.
static void change_ballast(struct program *program)
{
    struct handle **ballast = &program->ballast[below(program, BALLAST_COUNT)];
    if (*ballast)
        handle_free(program->world->heap, *ballast);
    *ballast = handle_new(program->world->heap, HANDLE_STRONG,
                          object_new(program->shadow.thread, &leaf_type, 0,
                                     below(program, BALLAST_MOST_WORDS), ALLOCATE_UNZEROED),
                          NULL);
}

static void rest(struct program *program)
{
    uint32_t never = 0;
    const bool entered = host_enter_blocking(program->world->heap);
    os_wait(&never, 0, below(program, 4000) * MILLISECOND);
    host_leave_blocking(program->world->heap, entered);
}

static void change_habits(struct program *program)
{
    struct heap *heap = program->world->heap;
    const size_t choice = below(program, 8);
    if (choice < 3) {
        change_ballast(program);
    } else if (choice < 5) {
        rest(program);
    } else if (choice < 6) {
        reprieve_begin(heap, below(program, MB), below(program, 2));
    } else {
        reprieve_end(heap);
        STORE(&heap->wishes.preference, below(program, PREFER_SHORT_PAUSES + 1), RELAXED);
        STORE(&heap->wishes.compact_large_once, below(program, 2), RELAXED);
    }
}

static void take_step(struct program *program)
{
    // Phases of high and low survival take the policy through its choices.
    const size_t keep_percent = (size_t[]){30, 95, 2, 60}[program->shadow.step / PHASE_STEPS % 4];
    const size_t choice = below(program, 20000);
    if (choice < 13000)
        allocate(program, below(program, 100) < keep_percent);
    else if (choice < 13100)
        extend(program);
    else if (choice < 13120 && program->run->is_moody)
        change_habits(program);
    else if (choice < 18000)
        store(program, pick(program), below(program, 8) ? pick(program) : NULL);
    else if (choice < 19000)
        use_handle(program);
    else if (choice < 19900 && program->run->stepped)
        mark_step(program->world);
    else if (choice < 19950)
        shadow_run_finalizers(&program->shadow);
    else if (choice < 19956)
        chain_dependents(program);
    else if (choice < 19980)
        set_root(program, below(program, FREE_ROOTS), pick(program));
    else if (choice < 19992)
        grow(program);
    else if (choice < 19998)
        shadow_check(&program->shadow);
    else if (choice < 19999)
        request_collection(program);
}

static void *run_program(void *argument)
{
    struct program *program = argument;
    struct shadow *shadow = &program->shadow;
    shadow->thread = thread_attach(program->world);
    for (; shadow->step < program->run->steps; shadow->step++) {
        if (program->run->end_faults && shadow->step == program->run->faulty_steps)
            program->run->end_faults();
        take_step(program);
    }
    shadow_check(shadow);
    thread_detach(shadow->thread);
    return NULL;
}

static void free_shadow(struct shadow *shadow)
{
    for (struct node *node = shadow->made, *next; node; node = next) {
        next = node->next_made;
        free(node);
    }
    for (struct module *module = shadow->modules, *next; module; module = next) {
        next = module->next_made;
        free(module);
    }
}

bool program_run(const struct run *run, uint64_t seed)
{
    struct world *world = world_try_new(run->options, run->stepped);
    if (!world)
        return false;
    struct program *programs = calloc(run->thread_count, sizeof *programs);
    for (unsigned i = 0; i < run->thread_count; i++) {
        programs[i] =
            (struct program){{.seed = seed}, run, world, seed * WORLD_MOST_THREADS + i, 0, {0}};
        CHECK(pthread_create(&programs[i].thread, NULL, run_program, &programs[i]) == 0);
    }
    for (unsigned i = 0; i < run->thread_count; i++)
        pthread_join(programs[i].thread, NULL);
    crew_stop(world->heap);
    CHECK(world->heap->history.counts[0] > 0);
    if (run->reports || world->heap->options.stats)
        report_summary(world->heap);
    world_free(world);
    for (unsigned i = 0; i < run->thread_count; i++)
        free_shadow(&programs[i].shadow);
    free(programs);
    return true;
}
