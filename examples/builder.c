// String concatenation against a builder. The first copies all that it has at every step, so what
// it allocates grows with the square of the length.
#include <gari.h>
#include <stdio.h>
#include <string.h>

enum { PIECES = 10000 };
static const char piece[] = "piece ";
static const size_t piece_length = sizeof piece - 1;

struct text {
    gari_array_header h;
    char bytes[];
};
static const gari_type text_type = {.name = "text", .size = sizeof(struct text), .elem_size = 1};

// A new text of `length` bytes that starts with the first `kept` of `old`.
static struct text *resized(gari_thread *t, const struct text *old, size_t kept, size_t length)
{
    struct text *text = gari_new_array(t, &text_type, length);
    gari_copy(t, text, 0, old, 0, kept);
    return text;
}

static struct text *concatenate(gari_thread *t)
{
    struct text *text = gari_new_array(t, &text_type, 0);
    for (int i = 0; i < PIECES; i++) {
        const size_t used = text->h.length;
        text = resized(t, text, used, used + piece_length);
        memcpy(text->bytes + used, piece, piece_length);
    }
    return text;
}

static struct text *build(gari_thread *t)
{
    struct text *buffer = gari_new_array(t, &text_type, 16);
    size_t used = 0;
    for (int i = 0; i < PIECES; i++, used += piece_length) {
        if (used + piece_length > buffer->h.length)
            buffer = resized(t, buffer, used, 2 * buffer->h.length);
        memcpy(buffer->bytes + used, piece, piece_length);
    }
    return resized(t, buffer, used, used);
}

static struct text *measured(gari_thread *t, const char *label, struct text *(*make)(gari_thread *))
{
    GARI_TIMER(t, label); // Reports time, bytes and collections on standard error, on return.
    const uint64_t before = gari_thread_allocated_bytes(t);
    struct text *text = make(t);
    const double allocated = (double)(gari_thread_allocated_bytes(t) - before);
    printf("%s: %zu bytes of text, %.1f MB allocated\n", label, text->h.length, allocated / 1e6);
    return text;
}

int main(void)
{
    gari_heap *heap = gari_heap_new(NULL);
    if (!heap)
        return 1;
    gari_thread *t = gari_attach(heap);
    const struct text *slow = measured(t, "concatenation", concatenate);
    const struct text *fast = measured(t, "builder", build);
    puts(memcmp(slow->bytes, fast->bytes, fast->h.length) == 0 ? "same text" : "different texts");
    gari_heap_free(heap);
    return 0;
}
