// sanitizers.h: calls that exist if the program was built with a sanitizer, and are null otherwise.
#pragma once
#include <stddef.h>

// NOLINTBEGIN(bugprone-macro-parentheses): these are declarations.
#ifdef _WIN32 // A DLL cannot look for a name in the program that loads it.
#define OS_IF_PRESENT(type, name, parameters, symbol)                                              \
    __attribute__((unused)) static type(*name) parameters
#else
#define OS_IF_PRESENT(type, name, parameters, symbol)                                              \
    __attribute__((weak, visibility("default"))) type name parameters __asm__(symbol)
#endif
// NOLINTEND(bugprone-macro-parentheses)

OS_IF_PRESENT(void *, asan_current_fake_stack, (void), "__asan_get_current_fake_stack");
OS_IF_PRESENT(void *, asan_find_fake_frame,
              (void *fake_stack, void *address, void **start, void **end),
              "__asan_addr_is_in_fake_stack");
OS_IF_PRESENT(void, lsan_add_roots, (const void *start, size_t bytes),
              "__lsan_register_root_region");
OS_IF_PRESENT(void, lsan_remove_roots, (const void *start, size_t bytes),
              "__lsan_unregister_root_region");
