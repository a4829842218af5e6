// gari.hpp: gari.h for C++17.
//
//     struct node {
//         gari_header header;
//         gari::member<node> next;
//         static const gari_type type;
//     };
//     const gari_type node::type = gari::type_for<node>("node", GARI_REF(node, next));
//
//     gari::attachment t(heap);
//     gari::root<node> list(t, gari::make<node>(t));
//     list->next = gari::make<node>(t);
//
// Objects start as zeroes, move by memcpy and run no constructor or destructor. One that points
// into itself must come from make_pinned. These classes hold plain pointers, so they need a heap
// whose `ref_bits` is zero.
#ifndef GARI_HPP
#define GARI_HPP

#include "gari.h"

#include <exception>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

static_assert(__cplusplus >= 201703L, "`a->b = make()` is safe only from C++17");

namespace gari
{

struct heap_deleter {
    void operator()(gari_heap *heap) const
    {
        gari_heap_free(heap);
    }
};
using unique_heap = std::unique_ptr<gari_heap, heap_deleter>;

// A base for what must stay where it was declared.
struct immovable {
    immovable() = default;
    immovable(const immovable &) = delete;
    immovable &operator=(const immovable &) = delete;
};

// Attaches the calling thread for as long as it lives.
class attachment : immovable
{
  public:
    explicit attachment(gari_heap *heap) : thread(gari_attach(heap))
    {
    }
    ~attachment()
    {
        gari_detach(thread);
    }
    operator gari_thread *() const
    {
        return thread;
    }

  private:
    gari_thread *thread;
};

template <class T>
constexpr gari_type type_for(const char *name, uint64_t refs = 0)
{
    static_assert(std::is_standard_layout_v<T> && std::is_trivially_destructible_v<T> &&
                      alignof(T) == 8,
                  "an object is a plain struct that starts with a gari_header");
    gari_type type{};
    type.name = name;
    type.size = sizeof(T);
    type.refs = refs;
    return type;
}

// These three are safepoints.
template <class T>
T *make(gari_thread *t, const gari_type &type = T::type)
{
    return static_cast<T *>(gari_new(t, &type));
}

template <class T>
T *make_array(gari_thread *t, size_t length, const gari_type &type = T::type)
{
    return static_cast<T *>(gari_new_array(t, &type, length));
}

template <class T>
T *make_pinned(gari_thread *t, const gari_type &type = T::type)
{
    return static_cast<T *>(gari_new_pinned(t, &type));
}

// A base for what reads like a pointer.
template <class T>
class readable
{
  public:
    T *get() const
    {
        return pointer;
    }
    T *operator->() const
    {
        return pointer;
    }
    operator T *() const
    {
        return pointer;
    }

  protected:
    T *pointer;
};

// A field that refers to an object. Assigning to it runs the barrier.
template <class T>
class member : public readable<T>
{
    using readable<T>::pointer;

  public:
    member() = default;
    member(const member &) = delete; // A copy would be no root.

    // Inline, and so faster than assignment, which must look for the thread.
    void set(gari_thread *t, T *object)
    {
        gari_store(t, &pointer, reinterpret_cast<uintptr_t>(object));
    }

    member &operator=(T *object)
    {
        if (gari_thread *t = gari_current_for(this))
            set(t, object);
        else
            pointer = object;
        return *this;
    }

    member &operator=(const member &other)
    {
        return *this = other.pointer;
    }
};

// A local variable that is a precise root. It must not outlive a root declared before it.
template <class T>
class root : public readable<T>, immovable
{
    using readable<T>::pointer;

  public:
    explicit root(gari_thread *t, T *object = nullptr)
    {
        pointer = object;
        gari_frame_push(t, &frame, &pointer, 1);
    }
    ~root()
    {
        gari_frame_pop(&frame);
    }

    root &operator=(T *object)
    {
        pointer = object;
        return *this;
    }

    root &operator=(const root &other)
    {
        return *this = other.pointer;
    }

  private:
    gari_frame frame;
};

// Disposes what `use` was given, last first, however the block ends.
class scope : immovable
{
  public:
    explicit scope(gari_thread *t) : thread(t), mark(gari_save(t))
    {
    }
    ~scope() noexcept(false)
    {
        gari_unwind(&mark);
    }
    template <class T>
    T *use(T *object)
    {
        return static_cast<T *>(gari_using(thread, object));
    }

  private:
    gari_thread *thread;
    gari_mark mark;
};

// gari_blocking for any callable. What it throws is thrown again once the thread is back.
template <class Call>
auto blocking(gari_thread *t, Call call)
{
    if constexpr (std::is_void_v<decltype(call())>) {
        std::pair<Call &, std::exception_ptr> state(call, nullptr);
        gari_blocking(
            t,
            [](void *argument) -> void * {
                auto &[inner, error] = *static_cast<decltype(state) *>(argument);
                try {
                    inner();
                } catch (...) {
                    error = std::current_exception();
                    if (!error) // The thread is being cancelled, or is exiting.
                        throw;
                }
                return nullptr;
            },
            &state);
        if (state.second)
            std::rethrow_exception(state.second);
    } else {
        std::optional<decltype(call())> result;
        blocking(t, [&] { result.emplace(call()); });
        return *std::move(result);
    }
}

} // namespace gari
#endif
