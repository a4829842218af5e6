// Three ways to leak under a collector, each found with gari_why_alive and then mended: a static
// list, an event subscription and a cache.
//
// The roots are precise, so that no stale word on the stack keeps a mended leak alive.
#include <gari.h>
#include <stdio.h>

struct session {
    gari_header h;
    long user;
};
struct link {
    gari_header h;
    struct session *session;
    struct link *next;
};
struct event {
    gari_header h;
    struct link *subscribers;
};
struct cache {
    gari_array_header h;
    struct session *by_user[];
};

static const gari_type session_type = {.name = "session", .size = sizeof(struct session)};
static const gari_type link_type = {
    .name = "link",
    .size = sizeof(struct link),
    .refs = GARI_REF(struct link, session) | GARI_REF(struct link, next),
    .ref_names = "session next",
};
static const gari_type event_type = {
    .name = "event",
    .size = sizeof(struct event),
    .refs = GARI_REF(struct event, subscribers),
    .ref_names = "subscribers",
};
static const gari_type cache_type = {
    .name = "cache",
    .size = sizeof(struct cache),
    .elem_size = sizeof(void *),
    .elem_refs = 1,
};

static struct link *all_sessions;
static struct event *on_shutdown;
static struct cache *recent;

static struct link *new_link(gari_thread *t, struct session *session, struct link *next)
{
    struct {
        struct session *session;
        struct link *next;
    } kept = {session, next};
    GARI_ROOTS(t, kept); // The allocation may move both.
    struct link *link = gari_new(t, &link_type);
    link->session = kept.session;
    link->next = kept.next;
    return link;
}

static void add_root(gari_heap *heap, void *slot, const char *name)
{
    gari_root_add(heap, slot, 1);
    gari_root_name(heap, slot, name);
}

// A weak handle watches the session without keeping it.
static void check(gari_thread *t, const gari_handle *watch, const char *situation)
{
    gari_collect(t, GARI_MAX_GENERATION, GARI_FORCED);
    const struct session *session = gari_handle_get(t, watch);
    printf("%s: %s\n", situation, session ? "still alive" : "collected");
    fflush(stdout);
    if (session)
        gari_why_alive(t, session);
}

static struct session *new_session(gari_thread *t, gari_handle *watch, long user)
{
    struct session *session = gari_new(t, &session_type);
    session->user = user;
    gari_handle_set(t, watch, session);
    return session;
}

int main(void)
{
    gari_heap *heap = gari_heap_new(&(gari_config){sizeof(gari_config), .roots = GARI_PRECISE});
    if (!heap)
        return 1;
    gari_thread *t = gari_attach(heap);
    add_root(heap, &all_sessions, "all_sessions");
    add_root(heap, &on_shutdown, "on_shutdown");
    add_root(heap, &recent, "recent");
    gari_handle *watch = gari_handle_new(t, NULL, GARI_WEAK);

    all_sessions = new_link(t, new_session(t, watch, 1), NULL);
    check(t, watch, "in a static list");
    all_sessions = all_sessions->next;
    check(t, watch, "taken off the list");

    on_shutdown = gari_new(t, &event_type);
    GARI_SET(t, on_shutdown, subscribers, new_link(t, new_session(t, watch, 2), NULL));
    check(t, watch, "subscribed to an event");
    GARI_SET(t, on_shutdown, subscribers, on_shutdown->subscribers->next);
    check(t, watch, "unsubscribed");

    recent = gari_new_array(t, &cache_type, 8);
    GARI_SET(t, recent, by_user[3], new_session(t, watch, 3));
    check(t, watch, "in a cache");
    GARI_SET(t, recent, by_user[3], NULL);
    check(t, watch, "evicted");

    gari_handle_free(t, watch);
    gari_heap_free(heap);
    return 0;
}
