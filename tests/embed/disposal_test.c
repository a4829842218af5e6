// disposal_test.c: scopes, on every way out, and safe handles.
#include "support.h"

static char events[32];
static jmp_buf on_error;

static void note(intptr_t letter)
{
    events[strlen(events)] = (char)letter;
}

static void close_file(gari_thread *t, void *object)
{
    const long letter = ((node *)object)->value;
    note(letter);
    gari_collect(t, 2, GARI_COMPACT);
    if (letter == '!')
        longjmp(on_error, 1);
}

static void finalize_file(gari_thread *t, void *object)
{
    (void)t, (void)object;
    note('F');
}

static const gari_type file_type = {
    .name = "file", .size = sizeof(node), .finalize = finalize_file, .dispose = close_file};

static node *open_file(gari_thread *t, char letter)
{
    node *file = gari_new(t, &file_type);
    file->value = (unsigned char)letter;
    return file;
}

static gari_thread *start_noting(void)
{
    memset(events, 0, sizeof events);
    return START(PRECISE, .options = "verify");
}

enum way_out { FALL_OFF, RETURN, BREAK, GOTO, JUMP, JUMP_FROM_DISPOSE };

static NOINLINE void use_files(gari_thread *t, enum way_out way)
{
    GARI_SCOPE(t);
    node *first = gari_using(t, open_file(t, 'a'));
    GARI_ROOTS(t, first);
    assert_null(gari_using(t, NULL));
    for (int once = 0; once < 1; once++) {
        GARI_SCOPE(t);
        gari_using(t, open_file(t, 'b'));
        gari_using(t, open_file(t, way == JUMP_FROM_DISPOSE ? '!' : 'c'));
        move_all(t);
        if (way == RETURN)
            return;
        if (way == BREAK)
            break;
        if (way == GOTO)
            goto done;
        if (way == JUMP)
            longjmp(on_error, 1);
    }
done:
    assert_string_equal(events, "cb");
    assert_int_equal(gari_check(first), GARI_OK);
}

static NOINLINE void leave_by(enum way_out way)
{
    gari_thread *t = start_noting();
    const gari_mark mark = gari_save(t);
    if (setjmp(on_error))
        gari_unwind(&mark);
    else
        use_files(t, way);
    assert_int_equal(gari_total_memory(t, true), 0);
    assert_string_equal(events, way == JUMP_FROM_DISPOSE ? "!ba" : "cba");
}

TEST(every_way_out_disposes_in_reverse)
{
    for (enum way_out way = FALL_OFF; way <= JUMP_FROM_DISPOSE; way++)
        leave_by(way);
}

TEST(disposal_happens_once_and_replaces_the_finalizer)
{
    gari_thread *t = start_noting();
    node *file = open_file(t, 'a');
    GARI_ROOTS(t, file);
    gari_dispose(t, file);
    gari_dispose(t, file);
    gari_dispose(t, NULL);
    assert_int_equal(gari_check(file), GARI_E_DISPOSED);
    assert_ptr_equal(gari_type_of(file), &file_type);
    file = NULL;
    open_file(t, 'b');
    gari_total_memory(t, true);
    assert_string_equal(events, "aF");
}

TEST(detaching_disposes_what_no_scope_has)
{
    gari_thread *t = start_noting();
    gari_using(t, open_file(t, 'a'));
    gari_detach(t);
    assert_string_equal(events, "a");
}

TEST(a_safe_handle_is_released_after_its_last_user)
{
    gari_thread *t = start_noting();
    gari_safe *safe = gari_safe_new(t, 's', note);
    intptr_t value = 0;
    assert_int_equal(gari_safe_acquire(safe, &value), GARI_OK);
    assert_int_equal(gari_safe_acquire(safe, &value), GARI_OK);
    assert_int_equal(value, 's');
    gari_dispose(t, safe);
    assert_int_equal(gari_safe_acquire(safe, &value), GARI_E_DISPOSED);
    gari_safe_release(safe);
    assert_string_equal(events, "");
    gari_safe_release(safe);
    gari_total_memory(t, true);
    assert_string_equal(events, "s");
}

TEST(a_forgotten_safe_handle_is_released_after_ordinary_finalizers)
{
    gari_thread *t = start_noting();
    open_file(t, 'a');
    gari_safe_new(t, 's', note);
    open_file(t, 'b');
    gari_total_memory(t, true);
    assert_string_equal(events, "FFs");
}

static void raise_error(gari_thread *t, size_t wanted, void *data)
{
    (void)t, (void)wanted, (void)data;
    longjmp(on_error, 1);
}

static void finalize_greedily(gari_thread *t, void *object)
{
    (void)object;
    note('G');
    gari_new_array(t, &bytes_type, 8 << 20);
}

TEST(finalizers_go_on_after_one_runs_out_of_memory)
{
    static const gari_type greedy_type = {
        .name = "greedy", .size = 8, .finalize = finalize_greedily};
    memset(events, 0, sizeof events);
    gari_new(START(PRECISE, .heap_limit = 4 << 20, .on_oom = raise_error), &greedy_type);
    if (setjmp(on_error) == 0)
        gari_total_memory(gari_current(heap), true);
    open_file(gari_current(heap), 'a');
    gari_total_memory(gari_current(heap), true);
    assert_string_equal(events, "GF");
}

SUITE(disposal, CASE(every_way_out_disposes_in_reverse),
      CASE(disposal_happens_once_and_replaces_the_finalizer),
      CASE(detaching_disposes_what_no_scope_has),
      CASE(a_safe_handle_is_released_after_its_last_user),
      CASE(a_forgotten_safe_handle_is_released_after_ordinary_finalizers),
      CASE(finalizers_go_on_after_one_runs_out_of_memory))
