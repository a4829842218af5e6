// cpp_test.cpp: gari.hpp, and exceptions that pass through gari.
#include <gari.hpp>

#include <cstdio>
#include <cstdlib>
#include <new>
#include <pthread.h>
#include <stdexcept>
#include <string>

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0                                                                         \
                 : (std::fprintf(stderr, "line %d: expected %s\n", __LINE__, #condition),          \
                    std::exit(EXIT_FAILURE)))

namespace
{

struct node {
    gari_header header;
    gari::member<node> next;
    long value;
    static const gari_type type;
};
const gari_type node::type = gari::type_for<node>("node", GARI_REF(node, next));

std::string closed;

const gari_type file_type = [] {
    gari_type type = gari::type_for<node>("file");
    type.dispose = [](gari_thread *, void *file) {
        closed += static_cast<char>(static_cast<node *>(file)->value);
    };
    return type;
}();

const gari_type bytes_type = [] {
    gari_type type = gari::type_for<gari_array_header>("bytes");
    type.elem_size = 1;
    return type;
}();

node *make_node(gari_thread *t, long value, const gari_type &type = node::type)
{
    node *made = gari::make<node>(t, type);
    made->value = value;
    return made;
}

void members_run_the_barrier(gari_thread *t)
{
    gari::root<node> first(t, gari::make_pinned<node>(t)), last(t, first);
    for (long i = 1; i <= 200; i++) {
        last->next = make_node(t, i);
        last = last->next;
    }
    first->next = first->next->next;
    last->next.set(t, first);
    gari_collect(t, 2, GARI_COMPACT);
    long sum = 0;
    for (const node *link = first->next; link != first; link = link->next)
        sum += link->value;
    REQUIRE(sum == 200 * 201 / 2 - 1);
}

void running_out_throws_through_scopes(gari_thread *t)
{
    try {
        gari::scope outer(t);
        gari::root<node> file(t, outer.use(make_node(t, 'a', file_type)));
        GARI_SCOPE(t);
        gari_using(t, make_node(t, 'b', file_type));
        gari::make_array<gari_array_header>(t, 64 << 20, bytes_type);
    } catch (const std::bad_alloc &) {
        closed += '!';
    }
    REQUIRE(closed == "ba!" && gari_total_memory(t, true) == 0);
}

void blocking_returns_and_throws(gari_thread *t)
{
    REQUIRE(gari::blocking(t, [] { return std::string("done"); }) == "done");
    try {
        gari::blocking(t, [] { throw std::runtime_error("lost"); });
        REQUIRE(false);
    } catch (const std::runtime_error &) {
        REQUIRE(make_node(t, 1)->value == 1);
    }
}

#ifdef __GLIBC__ // Elsewhere a cancellation runs no destructors.
void *get_cancelled(void *heap)
{
    const gari::attachment t(static_cast<gari_heap *>(heap));
    gari::scope scope(t);
    scope.use(make_node(t, 'c', file_type));
    gari::blocking(t, [] {
        pthread_cancel(pthread_self());
        pthread_testcancel();
    });
    return nullptr;
}

void blocking_may_be_cancelled(gari_thread *t)
{
    pthread_t thread;
    void *result = nullptr;
    closed.clear();
    REQUIRE(pthread_create(&thread, nullptr, get_cancelled, gari_heap_of(t)) == 0);
    gari::blocking(t, [&] { pthread_join(thread, &result); });
    REQUIRE(result == PTHREAD_CANCELED && closed == "c");
}
#endif

} // namespace

int main()
{
    gari_config config{};
    config.size = sizeof config;
    config.roots = GARI_PRECISE;
    config.heap_limit = 16 << 20;
    config.options = "verify,stress=3";
    config.on_oom = [](gari_thread *, size_t, void *) { throw std::bad_alloc(); };
    const gari::unique_heap heap(gari_heap_new(&config));
    const gari::attachment t(heap.get());
    members_run_the_barrier(t);
    running_out_throws_through_scopes(t);
    blocking_returns_and_throws(t);
#ifdef __GLIBC__
    blocking_may_be_cancelled(t);
#endif
}
