// Disposal order: last opened, first closed, once only, on every way out of a scope.
#include <gari.h>
#include <setjmp.h>
#include <stdio.h>

struct resource {
    gari_header h;
    const char *name;
};

static void close_resource(gari_thread *t, void *object)
{
    (void)t;
    printf("  close %s\n", ((struct resource *)object)->name);
}

static const gari_type resource_type = {
    .name = "resource",
    .size = sizeof(struct resource),
    .dispose = close_resource,
};

static struct resource *open_resource(gari_thread *t, const char *name)
{
    struct resource *resource = gari_new(t, &resource_type);
    resource->name = name;
    printf("  open %s\n", name);
    return resource;
}

enum way_out { AT_THE_END, EARLY_RETURN, LONGJMP, CLOSED_BY_HAND };

static void query(gari_thread *t, enum way_out way, jmp_buf *on_error)
{
    GARI_SCOPE(t);
    struct resource *connection = gari_using(t, open_resource(t, "connection"));
    if (way == EARLY_RETURN)
        return;
    gari_using(t, open_resource(t, "cursor"));
    if (way == LONGJMP)
        longjmp(*on_error, 1);
    if (way == CLOSED_BY_HAND)
        gari_dispose(t, connection);
    puts(gari_check(connection) == GARI_E_DISPOSED ? "  the connection is disposed" : "  work");
}

static void show(gari_thread *t, const char *title, enum way_out way)
{
    puts(title);
    const gari_mark mark = gari_save(t);
    jmp_buf on_error;
    if (setjmp(on_error) == 0)
        query(t, way, &on_error);
    else
        gari_unwind(&mark); // longjmp skipped the end of the scope.
}

int main(void)
{
    gari_heap *heap = gari_heap_new(NULL);
    if (!heap)
        return 1;
    gari_thread *t = gari_attach(heap);
    show(t, "at the end", AT_THE_END);
    show(t, "early return", EARLY_RETURN);
    show(t, "longjmp", LONGJMP);
    show(t, "closed by hand", CLOSED_BY_HAND);
    gari_heap_free(heap);
    return 0;
}
