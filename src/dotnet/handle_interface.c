// handle_interface.c: IGCHandleManager and IGCHandleStore. The runtime reads a handle's first word
// by itself; every store comes through here, but for those of [aot.direct-values].
#include "dotnet/debugger_handles.h"
#include "dotnet/figures.h"
#include "dotnet/listeners.h"

// No supported runtime makes variable, async-pinned, weak COM or cross-reference handles.
// A sized reference is only a strong handle here.
static const uint8_t kind_of_type[HANDLE_TYPE_COUNT] = {
    [TYPE_WEAK_SHORT] = HANDLE_WEAK_SHORT,   [TYPE_WEAK_LONG] = HANDLE_WEAK_LONG,
    [TYPE_STRONG] = HANDLE_STRONG,           [TYPE_PINNED] = HANDLE_PINNED,
    [TYPE_REF_COUNTED] = HANDLE_CONDITIONAL, [TYPE_DEPENDENT] = HANDLE_DEPENDENT,
    [TYPE_SIZED_REF] = HANDLE_STRONG,        [TYPE_WEAK_INTERIOR] = HANDLE_WEAK_INTERIOR,
};

static NOINLINE void fire_set(const struct handle *handle, const struct object *object)
{
    FIRE(SetGCHandle, handle, object,
         handle_type_of_kind(handle_kind(&dotnet.heap->handles, handle)),
         object ? figures_generation_of(NULL, object) : 0);
}

static void wrote_object(const struct handle *handle, const struct object *object)
{
    handle_wrote(dotnet.heap, handle, object);
    if (listeners_want(LISTENING_HANDLES))
        fire_set(handle, object);
}

static struct handle *create_with_extra(SELF, struct object *object, enum handle_type type,
                                        void *extra)
{
    if (type >= HANDLE_TYPE_COUNT || kind_of_type[type] == HANDLE_UNUSED)
        fatal("the runtime asked for a handle of type %d, which gari does not have", (int)type);
    struct handle *handle = handle_new(dotnet.heap, kind_of_type[type], object, extra);
    if (listeners_want(LISTENING_HANDLES) && handle)
        fire_set(handle, object);
    return handle;
}

static struct handle *create(SELF, struct object *object, enum handle_type type)
{
    return create_with_extra(self, object, type, NULL);
}

static struct handle *create_dependent(SELF, struct object *key, struct object *value)
{
    return create_with_extra(self, key, TYPE_DEPENDENT, value);
}

static bool contains(SELF, const struct handle *handle)
{
    const struct table *entries = &dotnet.heap->handles.entries;
    return (uintptr_t)handle - (uintptr_t)entries->start < entries->reserved_bytes;
}

// There is one store, made with the heap, and it lasts as long as the process.
static bool already_done(SELF)
{
    return true;
}

static interface_slot *const store_interface[] = {
    SLOT(already_done), // Uproot
    SLOT(contains),
    SLOT(create),
    SLOT(create), // With a preferred heap.
    SLOT(create_with_extra),
    SLOT(create_dependent),
    SLOT(already_done), // Two destructors.
    SLOT(already_done),
};

static const void *the_store(SELF)
{
    static interface_slot *const *const store = store_interface;
    return &store;
}

enum handle_type handle_type_of_kind(enum handle_kind kind)
{
    enum handle_type type = 0;
    while (kind_of_type[type] != kind)
        type++;
    return type;
}

static enum handle_type type_of(SELF, const struct handle *handle)
{
    return handle_type_of_kind(handle_kind(&dotnet.heap->handles, handle));
}

static struct handle *duplicate(SELF, const struct handle *handle)
{
    return create(self, handle->object, type_of(self, handle));
}

static void destroy(SELF, struct handle *handle)
{
    if (listeners_want(LISTENING_HANDLES))
        FIRE(DestroyGCHandle, handle);
    handle_free(dotnet.heap, handle);
}

static bool has_extra(const struct handle *handle)
{
    return handle_kind_has_extra(handle_kind(&dotnet.heap->handles, handle));
}

static void set_extra(SELF, struct handle *handle, UNUSED enum handle_type type, void *extra)
{
    if (has_extra(handle))
        STORE(&handle->extra, extra, RELEASE);
}

static void *get_dependent_value(SELF, const struct handle *handle)
{
    return LOAD(&handle->extra, ACQUIRE);
}

static void *get_extra(SELF, const struct handle *handle)
{
    return has_extra(handle) ? LOAD(&handle->extra, ACQUIRE) : NULL;
}

static void store(SELF, struct handle *handle, struct object *object)
{
    STORE(&handle->object, object, RELEASE);
    wrote_object(handle, object);
}

static void set_dependent_value(SELF, struct handle *handle, struct object *value)
{
    STORE(&handle->extra, value, RELEASE);
    handle_wrote(dotnet.heap, handle, value);
}

static struct object *compare_exchange(SELF, struct handle *handle, struct object *object,
                                       struct object *expected)
{
    if (__atomic_compare_exchange_n(&handle->object, &expected, object, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST))
        wrote_object(handle, object);
    return expected;
}

static bool store_if_null(SELF, struct handle *handle, struct object *object)
{
    return compare_exchange(self, handle, object, NULL) == NULL;
}

struct weak_visit {
    weak_callback *callback;
    uintptr_t first, second;
};

static void report_handle(UNUSED struct heap *heap, struct handle *handle, void *state)
{
    const struct weak_visit *visit = state;
    visit->callback(&handle->object, NULL, visit->first, visit->second);
}

static void trace_ref_counted(SELF, weak_callback *callback, uintptr_t first, uintptr_t second)
{
    handles_each(dotnet.heap, true, HANDLE_BIT(HANDLE_CONDITIONAL), report_handle,
                 &(struct weak_visit){callback, first, second});
}

interface_slot *const handle_manager_interface[] = {
    SLOT(already_done), // Initialize
    SLOT(already_done), // Shutdown
    SLOT(the_store),
    SLOT(the_store),    // CreateHandleStore
    SLOT(already_done), // DestroyHandleStore
    SLOT(create),
    SLOT(duplicate),
    SLOT(destroy), // Of a given type.
    SLOT(destroy),
    SLOT(set_extra),
    SLOT(get_extra),
    SLOT(store),
    SLOT(store_if_null),
    SLOT(set_dependent_value),
    SLOT(get_dependent_value),
    SLOT(compare_exchange),
    SLOT(type_of),
    SLOT(trace_ref_counted),
};
