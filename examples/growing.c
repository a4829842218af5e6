// A server whose memory grows, diagnosed in three steps: a census says what grows, two snapshots
// show what holds it, and gari_why_alive prints the path to one such object.
//
// Usage: growing [REQUESTS]
// It writes before.heapsnapshot and after.heapsnapshot in the current folder.
#include <gari.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

struct text {
    gari_array_header h;
    char bytes[];
};
struct request {
    gari_header h;
    struct text *body;
};
struct timeout {
    gari_header h;
    struct request *request;
    struct timeout *next;
};
struct server {
    gari_header h;
    struct timeout *timeouts;
};

static const gari_type text_type = {.name = "text", .size = sizeof(struct text), .elem_size = 1};
static const gari_type request_type = {
    .name = "request",
    .size = sizeof(struct request),
    .refs = GARI_REF(struct request, body),
    .ref_names = "body",
};
static const gari_type timeout_type = {
    .name = "timeout",
    .size = sizeof(struct timeout),
    .refs = GARI_REF(struct timeout, request) | GARI_REF(struct timeout, next),
    .ref_names = "request next",
};
static const gari_type server_type = {
    .name = "server",
    .size = sizeof(struct server),
    .refs = GARI_REF(struct server, timeouts),
    .ref_names = "timeouts",
};

static struct server *server;

static struct request *serve(gari_thread *t, int number)
{
    struct request *request = gari_new(t, &request_type);
    GARI_SET(t, request, body, gari_new_array(t, &text_type, 1000));
    struct timeout *timeout = gari_new(t, &timeout_type);
    timeout->request = request;
    timeout->next = server->timeouts;
    GARI_SET(t, server, timeouts, timeout);

    const bool is_malformed = number % 10 == 9;
    if (is_malformed)
        return request; // The leak: this way out does not cancel the timeout.
    GARI_SET(t, server, timeouts, timeout->next);
    return request;
}

// Returns the last request.
static struct request *serve_many(gari_thread *t, int count)
{
    struct request *request = NULL;
    for (int number = 0; number < count; number++)
        request = serve(t, number);
    return request;
}

static void look(gari_thread *t, const char *path)
{
    gari_census_print(t, 10);
    if (gari_snapshot(t, path) != GARI_OK) {
        perror(path);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    char *end = NULL;
    const long count = argc > 1 ? strtol(argv[1], &end, 10) : 10000;
    if (argc > 2 || count < 1 || count > INT_MAX || (end && *end)) {
        fputs("usage: growing [REQUESTS], where REQUESTS is a positive number\n", stderr);
        return 2;
    }
    gari_heap *heap = gari_heap_new(NULL);
    if (!heap)
        return 1;
    gari_thread *t = gari_attach(heap);
    gari_root_add(heap, &server, 1);
    gari_root_name(heap, &server, "server");
    server = gari_new(t, &server_type);

    serve_many(t, 1000);
    look(t, "before.heapsnapshot");
    const struct request *answered = serve_many(t, (int)count);
    look(t, "after.heapsnapshot");
    gari_why_alive(t, answered);

    gari_heap_free(heap);
    return 0;
}
