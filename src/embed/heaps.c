// heaps.c: making and freeing a heap.
#include "embed/embed.h"
#include "os/process.h"
#include "os/sanitizers.h"

#include <stdlib.h>

#define ADDRESS_BITS (((uintptr_t)1 << 47) - WORD_BYTES)

static struct lock heaps_lock;
static gari_heap *heaps;

const char *gari_version(void)
{
    return GARI_VERSION;
}

void *resize_or_abort(void *memory, size_t bytes)
{
    memory = realloc(memory, bytes);
    if (!memory)
        fatal("out of memory: malloc cannot give %zu bytes", bytes);
    return memory;
}

bool heaps_contain(const void *address)
{
    lock_acquire(&heaps_lock);
    const gari_heap *heap = heaps;
    while (heap && !map_contains(&heap->core->map, address))
        heap = heap->next;
    lock_release(&heaps_lock);
    return heap;
}

void heaps_each(void (*visit)(gari_heap *heap))
{
    lock_acquire(&heaps_lock);
    for (gari_heap *heap = heaps; heap; heap = heap->next)
        visit(heap);
    lock_release(&heaps_lock);
}

void heaps_reset_lock(void)
{
    heaps_lock = (struct lock){0};
}

// Once a process has a second thread this takes some 10 ms, which its first heap would pay.
__attribute__((constructor)) static void enable_fence_early(void)
{
    (void)os_enable_fence();
}

__attribute__((destructor)) static void summarize_at_exit(void)
{
    lock_acquire(&heaps_lock);
    for (const gari_heap *heap = heaps; heap; heap = heap->next) {
        if (heap->core->options.stats)
            report_summary(heap->core);
    }
    lock_release(&heaps_lock);
}

static void *run_helper(void *heap)
{
    crew_helper_main(heap);
    return NULL;
}

bool host_start_helper(struct heap *heap)
{
    gari_heap *host = heap->host;
    if (host->refuses_helpers ||
        !os_thread_start(&host->helpers[host->helper_count], run_helper, heap))
        return false;
    host->helper_count++;
    return true;
}

void heap_dismiss_helpers(gari_heap *heap)
{
    lock_acquire(&heap->core->collector_lock);
    heap->refuses_helpers = true;
    const unsigned count = heap->helper_count;
    heap->helper_count = 0;
    lock_release(&heap->core->collector_lock);
    crew_stop(heap->core);
    for (unsigned i = 0; i < count; i++)
        os_thread_join(heap->helpers[i]);
}

static bool check_ranges(const struct options *options)
{
    for (const struct option_rule *rule = option_table; rule < option_table + OPTION_TOTAL;
         rule++) {
        const uint64_t value = option_value(options, rule);
        if (value != 0 && (value < rule->least || value > rule->most)) {
            say("gari_config: %s cannot be %llu: give %s", rule->name, (unsigned long long)value,
                rule->acceptable);
            return false;
        }
    }
    return true;
}

static bool parse(struct options *options, const char *origin, const char *text)
{
    struct option_error error;
    if (!text || options_parse(options, text, &error))
        return true;
    say("%s: %s", origin, error.text);
    return false;
}

static bool read_options(const gari_config *config, struct options *options)
{
    *options = options_default();
    options->heap_limit_bytes = config->heap_limit;
    options->pause_goal_ns = config->pause_goal_ns;
    options->workers = config->workers;
    options->concurrent = config->concurrent != GARI_OFF;
    if (config->server && !config->workers)
        options->workers = min_size(os_cpu_count(), CREW_MOST_WORKERS);
    const char *text = os_is_privileged() ? NULL : os_variable("GARI_OPTIONS");
    const bool accepted = check_ranges(options) &&
                          parse(options, "gari_config.options", config->options) &&
                          parse(options, "GARI_OPTIONS", text);
    os_variable_free(text);
    return accepted;
}

static bool read_tagging(const gari_config *config, struct tagging *tagging)
{
    const uintptr_t address_mask = config->addr_mask ? config->addr_mask : ~config->ref_mask;
    *tagging = (struct tagging){config->ref_mask, config->ref_bits,
                                address_mask & ~(uintptr_t)(WORD_BYTES - 1)};
    const char *fault =
        tagging->bits & ~tagging->mask ? "ref_bits has bits outside ref_mask"
        : (tagging->mask | ~tagging->address_mask) & ADDRESS_BITS
            ? "tags may use only the low 3 and the high 17 bits, and addr_mask must keep the rest"
        : tagging->bits & tagging->address_mask ? "addr_mask must remove ref_bits"
                                                : NULL;
    if (fault)
        say("gari_config: %s", fault);
    return !fault;
}

// Many arm64 kernels use bit 47 for addresses.
static bool tags_fit(const struct map *map)
{
    const uintptr_t last_word = (uintptr_t)map->base + map->bytes - WORD_BYTES;
    const bool fit = !(last_word & (map->tagging.mask | ~map->tagging.address_mask));
    if (!fit)
        say("gari_config: this system's addresses need 48 bits, so tags may use only the high 16");
    return fit;
}

gari_heap *gari_heap_new(const gari_config *config)
{
    static const gari_config defaults = {.size = sizeof(gari_config)};
    config = config ? config : &defaults;
    if (config->size != sizeof *config) {
        say("gari_config.size is %zu, and libgari %s expects %zu: set it to sizeof(gari_config), "
            "and check that the header and the library match",
            config->size, GARI_VERSION, sizeof *config);
        return NULL;
    }
    struct heap_config core_config = {.cpu_count = os_cpu_count(),
                                      .has_finalizer_thread = config->finalizer_thread};
    struct tagging tagging;
    if (!read_options(config, &core_config.options) || !read_tagging(config, &tagging))
        return NULL;

    gari_heap *heap = core_config.host = calloc(1, sizeof *heap);
    if (!heap || !(heap->core = heap_create(&core_config))) {
        say("gari_heap_new: there is not enough memory or address space for a heap");
        free(heap);
        return NULL;
    }
    heap->config = *config;
    heap->limit_bytes = heap->core->limit_bytes;
    heap->core->map.tagging = tagging;
    gari_set_latency(heap, config->server ? GARI_BATCH : GARI_INTERACTIVE);
    if (lsan_add_roots) // LeakSanitizer must see what objects point to.
        lsan_add_roots(heap->core->map.base, heap->core->map.bytes);
    lock_acquire(&heaps_lock);
    heap->next = heaps;
    STORE(&heaps, heap, RELEASE); // A child of fork may find the list at any moment.
    lock_release(&heaps_lock);
    if (!tags_fit(&heap->core->map)) {
        gari_heap_free(heap);
        return NULL;
    }
    if (config->finalizer_thread && !finalizing_start(heap)) {
        say("gari_heap_new: cannot start the finalizer thread");
        gari_heap_free(heap);
        return NULL;
    }
    return heap;
}

static void free_records(gari_heap *heap)
{
    while (heap->stacks) {
        gari_stack *stack = heap->stacks;
        heap->stacks = stack->next;
        free(stack->used);
        free(stack);
    }
    while (heap->spare_threads) {
        struct thread *thread = heap->spare_threads;
        heap->spare_threads = thread->next;
        free(thread);
    }
    while (heap->sources) {
        struct root_source *source = heap->sources;
        heap->sources = source->next;
        free(source);
    }
    free(heap->sources_by_owner.entries);
    hashes_destroy(&heap->hashes);
    table_free(&heap->identities.table);
    table_free(&heap->noted_stores.bits);
}

void gari_heap_free(gari_heap *heap)
{
    if (!heap)
        return;
    if (gari_current(heap))
        gari_detach(gari_current(heap));
    finalizing_stop(heap);
    lock_acquire(&heap->registry_lock);
    if (heap->threads)
        fatal("gari_heap_free: thread %ld is still attached", heap->threads->system_id);
    lock_release(&heap->registry_lock);
    heap_dismiss_helpers(heap);

    lock_acquire(&heaps_lock);
    gari_heap **link = &heaps;
    while (*link != heap)
        link = &(*link)->next;
    *link = heap->next;
    lock_release(&heaps_lock);
    if (heap->core->options.stats)
        report_summary(heap->core);
    if (lsan_remove_roots)
        lsan_remove_roots(heap->core->map.base, heap->core->map.bytes);
    heap_destroy(heap->core);
    free_records(heap);
    free(heap);
}
