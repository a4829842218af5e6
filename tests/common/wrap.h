// wrap.h: for tests that are linked with --wrap=NAME, as wrap.cmake does.
#pragma once

// Declares `real_NAME`, and begins the function that the linker calls in its place.
#define WRAP(result, name, ...)                                                                    \
    result real_##name(__VA_ARGS__) __asm__("__real_" #name);                                      \
    result wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                   \
    result wrapped_##name(__VA_ARGS__)
