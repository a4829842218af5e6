// blocks.c: see blocks.h.
#include "core/blocks.h"

enum {
    SMALLEST_RESERVATION = 16 << 20,
    // Small programs stay on small pages, which cost them less memory and start-up time.
    HUGE_PAGES_FROM = 4 << 20,
    HUGE_PAGES_AGAIN_AFTER = 32 << 20,
    // What is committed ahead is not resident, but is charged, and in dumps.
    COMMIT_AHEAD_PARTS = 16,
    COMMIT_AHEAD_MOST_BYTES = 16 << 20,
    MOST_CLOSED_RUNS = 32, // Each costs two of the kernel's mappings, which are limited.
};

enum table_id {
    TABLE_HEAP,
    TABLE_FLAGS,
    TABLE_AGES,
    TABLE_REGIONS,
    TABLE_STARTS,
    TABLE_MARKS,
    TABLE_CARDS,
    TABLE_BUNDLES,
    TABLE_WATCH,
    TABLE_TAKEN_CARDS,
    TABLE_FREE,
    TABLE_TOUCHED,
    TABLE_CLOSED,
    TABLE_COUNT,
};

_Static_assert((int)TABLE_COUNT == (int)BLOCKS_TABLE_COUNT, "blocks.h makes room for each");

// How many bytes of heap one byte of each table stands for.
static const size_t table_scale[BLOCKS_TABLE_COUNT] = {
    [TABLE_HEAP] = 1,
    [TABLE_FLAGS] = BLOCK_BYTES,
    [TABLE_AGES] = BLOCK_BYTES,
    [TABLE_REGIONS] = BLOCK_BYTES / sizeof(struct region),
    [TABLE_STARTS] = (size_t)WORD_BYTES * 8,
    [TABLE_MARKS] = (size_t)WORD_BYTES * 8,
    [TABLE_CARDS] = 1 << CARD_BYTE_SHIFT,
    [TABLE_BUNDLES] = 1 << BUNDLE_SHIFT,
    [TABLE_WATCH] = 1 << PAGE_SHIFT,
    [TABLE_TAKEN_CARDS] = (1 << CARD_BYTE_SHIFT) / sizeof(uint64_t),
    [TABLE_FREE] = (size_t)BLOCK_BYTES * 8,
    [TABLE_TOUCHED] = (size_t)BLOCK_BYTES * 8,
    [TABLE_CLOSED] = (size_t)CHUNK_BLOCKS * BLOCK_BYTES * 8,
};

// Scans and copies may read a little past what they were asked for.
static size_t table_bytes(enum table_id table, size_t heap_bytes)
{
    return heap_bytes / table_scale[table] + CACHE_LINE_BYTES;
}

static size_t bytes_per_block_with_tables(void)
{
    double bytes = 0;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        bytes += (double)BLOCK_BYTES / (double)table_scale[table];
    return (size_t)bytes + 1;
}

static bool reserve_tables(struct blocks *blocks, size_t bytes)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (!table_reserve(&blocks->tables[table], table_bytes(table, bytes))) {
            blocks_destroy(blocks);
            return false;
        }
    }
    return true;
}

bool blocks_commit(struct blocks *blocks, size_t block_count)
{
    if (block_count <= LOAD(&blocks->committed, ACQUIRE))
        return true;
    const size_t bytes = round_up(block_count << BLOCK_SHIFT, (size_t)1 << BUNDLE_SHIFT);
    lock_acquire(&blocks->commit_lock);
    bool committed = table_grow_with(&blocks->tables[TABLE_HEAP], table_bytes(TABLE_HEAP, bytes),
                                     min_size(bytes / COMMIT_AHEAD_PARTS, COMMIT_AHEAD_MOST_BYTES));
    for (enum table_id table = TABLE_HEAP + 1; table < TABLE_COUNT && committed; table++)
        committed = table_grow(&blocks->tables[table], table_bytes(table, bytes));
    if (committed)
        STORE(&blocks->committed, max_size(blocks->committed, bytes >> BLOCK_SHIFT), RELEASE);
    lock_release(&blocks->commit_lock);
    return committed;
}

static void use_huge_pages(struct blocks *blocks, const struct map *map, bool wanted)
{
    os_use_huge_pages(map->base + HUGE_PAGES_FROM, map->bytes - HUGE_PAGES_FROM, wanted);
    // The bitmaps are read at random, and in a large heap their faults add up.
    static const enum table_id bitmaps[] = {TABLE_STARTS, TABLE_MARKS};
    const size_t bitmap_bytes =
        map->bytes / table_scale[TABLE_MARKS] / OS_GRAIN_BYTES * OS_GRAIN_BYTES;
    for (size_t i = 0; i < LENGTH(bitmaps) && bitmap_bytes > OS_HUGE_PAGE_BYTES; i++)
        os_use_huge_pages(blocks->tables[bitmaps[i]].start + OS_HUGE_PAGE_BYTES,
                          bitmap_bytes - OS_HUGE_PAGE_BYTES, wanted);
    blocks->huge_pages = wanted;
}

bool blocks_init(struct blocks *blocks, struct map *map, size_t bytes)
{
    *blocks = (struct blocks){.top = 1};
    for (;; bytes /= 2) {
        bytes = round_up(bytes, OS_HUGE_PAGE_BYTES);
        if (bytes < SMALLEST_RESERVATION)
            return false;
        if (reserve_tables(blocks, bytes))
            break;
    }
    const struct table *tables = blocks->tables;
    *map = (struct map){
        .base = tables[TABLE_HEAP].start,
        .bytes = bytes,
        .flags = (uint8_t *)tables[TABLE_FLAGS].start,
        .ages = (uint8_t *)tables[TABLE_AGES].start,
        .regions = (struct region *)tables[TABLE_REGIONS].start,
        .starts = (uint64_t *)tables[TABLE_STARTS].start,
        .marks = (uint64_t *)tables[TABLE_MARKS].start,
        .cards = (uint8_t *)tables[TABLE_CARDS].start,
        .bundles = (uint8_t *)tables[TABLE_BUNDLES].start,
        .watch = (uint8_t *)tables[TABLE_WATCH].start,
        .taken_cards = (uint64_t *)tables[TABLE_TAKEN_CARDS].start,
    };
    blocks->free = (uint64_t *)tables[TABLE_FREE].start;
    blocks->touched = (uint64_t *)tables[TABLE_TOUCHED].start;
    blocks->closed = (uint64_t *)tables[TABLE_CLOSED].start;
    blocks_set_limit(blocks, map, SIZE_MAX);
    use_huge_pages(blocks, map, true);
    return blocks_commit(blocks, 1);
}

void blocks_destroy(struct blocks *blocks)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        table_free(&blocks->tables[table]);
}

void blocks_set_limit(struct blocks *blocks, const struct map *map, size_t bytes)
{
    blocks->limit_count =
        min_size(bytes / bytes_per_block_with_tables(), (map->bytes >> BLOCK_SHIFT) - 1);
}

size_t blocks_committed_bytes(const struct blocks *blocks)
{
    return blocks->touched_count * bytes_per_block_with_tables();
}

// The last run goes on past `top`.
size_t blocks_find(struct blocks *blocks, size_t least)
{
    const unsigned size_class = log2_floor(least);
    const size_t class_least = (size_t)1 << size_class;
    size_t lowest_in_class = SIZE_MAX;
    size_t first = blocks->search_from[size_class];
    for (;;) {
        first = bitmap_next(blocks->free, first, blocks->top, true);
        const size_t enough = min_size(first + least, blocks->top);
        const size_t end = bitmap_next(blocks->free, first, enough, false);
        if (end - first >= class_least || end == enough)
            lowest_in_class = min_size(lowest_in_class, first);
        if (end == enough)
            break;
        first = end;
    }
    blocks->search_from[size_class] = lowest_in_class;
    return first;
}

// Makes a run accessible, and the block after it. [blocks.closed-unread]
static bool open_run(struct blocks *blocks, const struct map *map, struct block_run run)
{
    const size_t end = run.first + run.count, end_chunk = end / CHUNK_BLOCKS + 1;
    if (!blocks_commit(blocks, end))
        return false;
    size_t chunk = BLOCKS_ARE_CLOSED ? run.first / CHUNK_BLOCKS : end_chunk;
    while ((chunk = bitmap_next(blocks->closed, chunk, end_chunk, true)) < end_chunk) {
        const size_t after = bitmap_next(blocks->closed, chunk, end_chunk, false);
        if (!os_commit(map_block_start(map, chunk * CHUNK_BLOCKS),
                       (after - chunk) * OS_HUGE_PAGE_BYTES))
            return false;
        bitmap_clear_range(blocks->closed, chunk, after);
    }
    return true;
}

// blocks_take must succeed wherever blocks_could_take does, or an allocation retries for ever.
static bool make_usable(struct blocks *blocks, const struct map *map, struct block_run run)
{
    return blocks->used_count + run.count <= blocks->limit_count &&
           run.first + run.count <= map->bytes >> BLOCK_SHIFT && open_run(blocks, map, run);
}

bool blocks_could_take(struct blocks *blocks, const struct map *map, size_t count)
{
    if (count > blocks->limit_count)
        return false;
    return make_usable(blocks, map, (struct block_run){blocks_find(blocks, count), count});
}

static size_t leading_dirty_count(const struct blocks *blocks, struct block_run run)
{
    const size_t word_start = run.first - run.first % BITMAP_WORD_BITS;
    const size_t last = bitmap_previous(blocks->touched, word_start, run.first + run.count - 1);
    return last == BITMAP_NONE ? 0 : excess(last + 1, run.first);
}

void blocks_discard_down_to(struct blocks *blocks, const struct map *map, size_t count)
{
    while (blocks->touched_count > count) {
        const struct block_run idle = blocks_borrow_idle(
            blocks, SIZE_MAX, max_size(blocks->touched_count - count, MB / BLOCK_BYTES));
        if (idle.count == 0)
            return;
        blocks_discard(map, idle);
        blocks_return_discarded(blocks, idle);
    }
}

struct block_run blocks_take(struct blocks *blocks, const struct map *map, size_t least,
                             size_t most, size_t *dirty)
{
    if (least > blocks->limit_count)
        return (struct block_run){0};
    struct block_run run = {blocks_find(blocks, least), most};
    const size_t free_end =
        bitmap_next(blocks->free, run.first, min_size(run.first + most, blocks->top), false);
    if (free_end < blocks->top)
        run.count = free_end - run.first;
    if (!make_usable(blocks, map, run)) {
        run.count = least;
        if (!make_usable(blocks, map, run))
            return (struct block_run){0};
    }
    const size_t end = run.first + run.count;

    if (dirty)
        *dirty = leading_dirty_count(blocks, run);
    bitmap_clear_range(blocks->free, run.first, end);
    const size_t new_count = run.count - bitmap_count(blocks->touched, run.first, end);
    blocks->touched_count += new_count;
    blocks->new_without_huge_count += new_count;
    if (!blocks->huge_pages &&
        blocks->new_without_huge_count > HUGE_PAGES_AGAIN_AFTER >> BLOCK_SHIFT)
        use_huge_pages(blocks, map, true);
    bitmap_set_range(blocks->touched, run.first, end, false);
    blocks->used_count += run.count;
    blocks->most_used_count = max_size(blocks->most_used_count, blocks->used_count);
    blocks->least_idle_count =
        min_size(blocks->least_idle_count, blocks->touched_count - blocks->used_count);
    if (end > blocks->top)
        STORE(&blocks->top, end, RELEASE);
    // Free blocks count against the limit for as long as they hold memory.
    blocks_discard_down_to(blocks, map, blocks->limit_count);
    return run;
}

static void set_free(struct blocks *blocks, struct block_run run)
{
    bitmap_set_range(blocks->free, run.first, run.first + run.count, false);
    // The run may join a shorter one just below it.
    for (unsigned size_class = 0; size_class < BLOCKS_SIZE_CLASSES; size_class++)
        blocks->search_from[size_class] = min_size(blocks->search_from[size_class],
                                                   excess(run.first + 1, (size_t)1 << size_class));
}

void blocks_give(struct blocks *blocks, struct block_run run)
{
    set_free(blocks, run);
    blocks->used_count -= run.count;
}

struct block_run blocks_borrow_idle(struct blocks *blocks, size_t below, size_t most)
{
    // A page of the machine's may be several blocks, and only whole ones can be given back.
    const size_t page_blocks = max_size(os_page_bytes() >> BLOCK_SHIFT, 1);
    struct block_run run = {0};
    below = min_size(below, blocks->top);
    for (size_t end = below - below % page_blocks; end > 0 && run.count < most;) {
        const size_t first = end - page_blocks;
        const uint64_t idle =
            bitmap_word(blocks->free, first) & bitmap_word(blocks->touched, first);
        const uint64_t page = bits_from(first) & bits_through(end - 1);
        if ((idle & page) == page)
            run = (struct block_run){first, run.count + page_blocks};
        else if (run.count > 0)
            break;
        end = idle ? first : first - first % BITMAP_WORD_BITS;
    }
    if (run.count > 0)
        bitmap_clear_range(blocks->free, run.first, run.first + run.count);
    return run;
}

// Gives back the whole pages of a table that lie under a free run, where it is all zeroes.
static void discard_bitmap(uint64_t *bitmap, struct block_run run)
{
    const size_t page = os_page_bytes(), per_block = BLOCK_BYTES / table_scale[TABLE_MARKS];
    const size_t start = round_up(run.first * per_block, page);
    const size_t end = (run.first + run.count) * per_block / page * page;
    if (start < end)
        os_discard((char *)bitmap + start, end - start);
}

void blocks_discard(const struct map *map, struct block_run run)
{
    os_discard(map_block_start(map, run.first), run.count << BLOCK_SHIFT);
    discard_bitmap(map->starts, run);
    discard_bitmap(map->marks, run);
}

void blocks_return_discarded(struct blocks *blocks, struct block_run run)
{
    bitmap_clear_range(blocks->touched, run.first, run.first + run.count);
    blocks->touched_count -= run.count;
    blocks->most_used_count = min_size(blocks->most_used_count, blocks->touched_count);
    set_free(blocks, run);
}

static bool may_close_another_run(const struct blocks *blocks)
{
    if (OS_CHARGES_COMMIT)
        return true;
    const size_t end = blocks->top / CHUNK_BLOCKS;
    size_t count = 0;
    for (size_t chunk = 0; (chunk = bitmap_next(blocks->closed, chunk, end, true)) < end; count++)
        chunk = bitmap_next(blocks->closed, chunk, end, false);
    return count < MOST_CLOSED_RUNS;
}

void blocks_close(struct blocks *blocks, const struct map *map, size_t block)
{
    const size_t end = block + CHUNK_BLOCKS;
    if (end > blocks->top || bitmap_test(blocks->closed, block / CHUNK_BLOCKS) ||
        bitmap_next(blocks->free, block - 1, end, false) < end ||
        bitmap_next(blocks->touched, block, end, true) < end ||
        !(bitmap_test(blocks->closed, block / CHUNK_BLOCKS - 1) || may_close_another_run(blocks)))
        return;
    os_decommit(map_block_start(map, block), OS_HUGE_PAGE_BYTES);
    bitmap_set(blocks->closed, block / CHUNK_BLOCKS, false);
}

void blocks_close_ahead(struct blocks *blocks)
{
    struct table *table = &blocks->tables[TABLE_HEAP];
    const size_t kept = round_up(blocks->top, CHUNK_BLOCKS);
    const size_t kept_bytes =
        round_up(table_bytes(TABLE_HEAP, kept << BLOCK_SHIFT), OS_GRAIN_BYTES);
    lock_acquire(&blocks->commit_lock);
    if (kept_bytes < table->committed_bytes) {
        os_discard(table->start + kept_bytes, table->committed_bytes - kept_bytes);
        os_decommit(table->start + kept_bytes, table->committed_bytes - kept_bytes);
        table->committed_bytes = kept_bytes;
        STORE(&blocks->committed, kept, RELEASE);
    }
    lock_release(&blocks->commit_lock);
}

size_t blocks_restart_idle_count(struct blocks *blocks)
{
    const size_t idle_count = blocks->touched_count - blocks->used_count;
    const size_t least_count = min_size(blocks->least_idle_count, idle_count);
    blocks->least_idle_count = idle_count;
    return least_count;
}

void blocks_stop_huge_pages(struct blocks *blocks, const struct map *map, size_t touched_bytes)
{
    blocks->new_without_huge_count = 0;
    if (!blocks->huge_pages)
        return;
    use_huge_pages(blocks, map, false);
    const size_t top = min_size(
        round_up(max_size(touched_bytes, blocks->top << BLOCK_SHIFT), OS_HUGE_PAGE_BYTES) >>
            BLOCK_SHIFT,
        LOAD(&blocks->committed, ACQUIRE));
    if (top > blocks->top) {
        set_free(blocks, (struct block_run){blocks->top, top - blocks->top});
        STORE(&blocks->top, top, RELEASE);
    }
    for (size_t i = 0; i < round_up(blocks->top, BITMAP_WORD_BITS) / BITMAP_WORD_BITS; i++) {
        if (bitmap_test(blocks->closed, i * BITMAP_WORD_BITS / CHUNK_BLOCKS))
            continue;
        blocks->touched_count +=
            (size_t)__builtin_popcountll(blocks->free[i] & ~blocks->touched[i]);
        blocks->touched[i] |= blocks->free[i];
    }
}
