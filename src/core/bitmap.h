// bitmap.h: arrays of bits. Ranges are [first, end). Every word access is atomic, so a reader may
// run beside a writer; two writers of one word must both use the `shared` forms.
#pragma once
#include "core/base.h"

enum { BITMAP_WORD_BITS = 64 };
#define BITMAP_NONE SIZE_MAX

INLINE uint64_t bitmap_word(const uint64_t *bitmap, size_t bit)
{
    return LOAD(&bitmap[bit / BITMAP_WORD_BITS], ACQUIRE);
}

INLINE bool bitmap_test(const uint64_t *bitmap, size_t bit)
{
    return bitmap_word(bitmap, bit) >> bit % BITMAP_WORD_BITS & 1;
}

INLINE void bitmap_prefetch(const uint64_t *bitmap, size_t bit)
{
    __builtin_prefetch(&bitmap[bit / BITMAP_WORD_BITS]);
}

INLINE void bitmap_or(uint64_t *word, uint64_t mask, bool shared)
{
    if (shared)
        FETCH_OR(word, mask, SEQ_CST);
    else
        STORE(word, LOAD(word, RELAXED) | mask, RELEASE);
}

INLINE void bitmap_set(uint64_t *bitmap, size_t bit, bool shared)
{
    bitmap_or(&bitmap[bit / BITMAP_WORD_BITS], UINT64_C(1) << bit % BITMAP_WORD_BITS, shared);
}

// The bits of a word at and above `bit`'s place in it.
INLINE uint64_t bits_from(size_t bit)
{
    return UINT64_MAX << bit % BITMAP_WORD_BITS;
}

// The bits of a word at and below `bit`'s place in it.
INLINE uint64_t bits_through(size_t bit)
{
    return UINT64_MAX >> (BITMAP_WORD_BITS - 1 - bit % BITMAP_WORD_BITS);
}

// The range must not be empty.
INLINE void bitmap_set_range(uint64_t *bitmap, size_t first, size_t end, bool shared)
{
    uint64_t *word = &bitmap[first / BITMAP_WORD_BITS];
    uint64_t mask = bits_from(first);
    for (const uint64_t *last = &bitmap[(end - 1) / BITMAP_WORD_BITS]; word < last; word++) {
        bitmap_or(word, mask, shared);
        mask = UINT64_MAX;
    }
    bitmap_or(word, mask & bits_through(end - 1), shared);
}

// The range must not be empty.
INLINE void bitmap_clear_range(uint64_t *bitmap, size_t first, size_t end)
{
    uint64_t *word = &bitmap[first / BITMAP_WORD_BITS];
    uint64_t mask = bits_from(first);
    for (const uint64_t *last = &bitmap[(end - 1) / BITMAP_WORD_BITS]; word < last; word++) {
        STORE(word, *word & ~mask, RELAXED);
        mask = UINT64_MAX;
    }
    STORE(word, *word & ~(mask & bits_through(end - 1)), RELAXED);
}

// The first bit of the range that equals `value`, or `end`.
INLINE size_t bitmap_next(const uint64_t *bitmap, size_t first, size_t end, bool value)
{
    const uint64_t flip = value ? 0 : UINT64_MAX;
    uint64_t mask = bits_from(first);
    for (size_t bit = first - first % BITMAP_WORD_BITS; bit < end; bit += BITMAP_WORD_BITS) {
        const uint64_t found = (bitmap_word(bitmap, bit) ^ flip) & mask;
        if (found)
            return min_size(bit + (size_t)__builtin_ctzll(found), end);
        mask = UINT64_MAX;
    }
    return end;
}

// The last set bit from `first` through `last`, or BITMAP_NONE. `first` starts a word.
INLINE size_t bitmap_previous(const uint64_t *bitmap, size_t first, size_t last)
{
    uint64_t mask = bits_through(last);
    for (size_t bit = last - last % BITMAP_WORD_BITS;; bit -= BITMAP_WORD_BITS) {
        const uint64_t found = bitmap_word(bitmap, bit) & mask;
        if (found)
            return bit + log2_floor(found);
        if (bit <= first)
            return BITMAP_NONE;
        mask = UINT64_MAX;
    }
}

static inline size_t bitmap_count(const uint64_t *bitmap, size_t first, size_t end)
{
    size_t count = 0;
    uint64_t mask = bits_from(first);
    for (size_t bit = first - first % BITMAP_WORD_BITS; bit < end; bit += BITMAP_WORD_BITS) {
        if (end - bit < BITMAP_WORD_BITS)
            mask &= bits_through(end - 1);
        count += (size_t)__builtin_popcountll(bitmap_word(bitmap, bit) & mask);
        mask = UINT64_MAX;
    }
    return count;
}
