// An object's way through the generations: it moves up one with each collection that it survives.
#include <gari.h>
#include <stdio.h>

struct bytes {
    gari_array_header h;
    char data[];
};
static const gari_type bytes_type = {.name = "bytes", .size = sizeof(struct bytes), .elem_size = 1};

int main(void)
{
    gari_heap *heap = gari_heap_new(NULL);
    if (!heap)
        return 1;
    gari_thread *t = gari_attach(heap);

    const struct bytes *small = gari_new_array(t, &bytes_type, 100);
    printf("new: generation %d\n", gari_generation(t, small));
    for (int generation = 0; generation <= GARI_MAX_GENERATION; generation++) {
        gari_collect(t, generation, GARI_FORCED);
        printf("after collecting generation %d: generation %d\n", generation,
               gari_generation(t, small));
    }

    // Copying it would cost too much, so a large object starts out old.
    printf("large: generation %d\n", gari_generation(t, gari_new_array(t, &bytes_type, 100000)));
    gari_heap_free(heap);
    return 0;
}
