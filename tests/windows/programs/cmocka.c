// cmocka.c: see cmocka.h.
#include "cmocka.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int stand_in_run(const struct CMUnitTest *tests, size_t count)
{
    for (const struct CMUnitTest *test = tests; test < tests + count; test++) {
        void *state = NULL;
        printf("%s\n", test->name);
        fflush(stdout);
        assert_true(!test->set_up || test->set_up(&state) == 0);
        test->run(&state);
        assert_true(!test->tear_down || test->tear_down(&state) == 0);
    }
    printf("%zu passed\n", count);
    return 0;
}

void stand_in_fail(const char *file, int line, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    fprintf(stderr, "%s:%d: FAILED: ", file, line);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    fflush(stderr);
    va_end(values);
    _exit(EXIT_FAILURE);
}
