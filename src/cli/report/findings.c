#include "cli/report/findings.h"

#include "cli/report/wording.h"

#include <math.h>

#define MB 1048576.0

enum { QUARTERS = 4 };

// A log that lacks its start does not say which kind of program wrote it.
static const char *by_host(const struct account *account, const char *dotnet, const char *c)
{
    if (word_is(&account->process.host, "dotnet"))
        return dotnet;
    return word_is(&account->process.host, "c") ? c : phrase("In .NET: %s In C: %s", dotnet, c);
}

// The least in each quarter of the run's allocation. Garbage comes and goes; a leak lifts the
// floor.
static void find_floors(const struct account *account, bool outside, double floors[QUARTERS])
{
    for (size_t i = 0; i < QUARTERS; i++)
        floors[i] = NAN;
    for (size_t i = 0; i < account->by_allocation.count; i++) {
        const struct bucket *bucket = &account->by_allocation.buckets[i];
        const double place = QUARTERS * bucket->key / fmax(account->allocated_bytes, 1);
        double *least = &floors[(size_t)fmin(place, QUARTERS - 1)];
        *least = fmin(*least, outside ? bucket->least_outside_bytes : bucket->least_heap_bytes);
    }
}

// The first quarter is start-up, so most of the rise must come after it.
static bool keeps_rising(const double floors[QUARTERS], double least_rise_bytes)
{
    const double rise = floors[3] - floors[1];
    return floors[1] > floors[0] && rise >= fmax(least_rise_bytes, floors[3] / 20) &&
           floors[2] - floors[1] > rise / 5 && floors[3] - floors[2] > rise / 5;
}

static struct finding find_growth(const struct account *account)
{
    double floors[QUARTERS];
    find_floors(account, false, floors);
    // Without a mark to show that the rise is alive, it may be garbage that waits for one.
    if (!keeps_rising(floors, 8 * MB) || account->mark_count < 2 ||
        account->live_bytes <= floors[1])
        return (struct finding){0};
    return (struct finding){
        "The live heap only grows",
        phrase("The least that the heap held in each quarter of the run was %s, %s, %s and %s, and "
               "the last mark found %s alive. Unless the program is still loading its data, it "
               "leaks: something keeps hold of objects that it no longer needs.",
               as_size(floors[0]), as_size(floors[1]), as_size(floors[2]), as_size(floors[3]),
               as_size(account->live_bytes)),
        by_host(account,
                "Take two dumps some time apart, see which type grew in dumpheap -stat, and ask "
                "gcroot what holds one.",
                "Take two censuses some time apart, see which type grew, and ask gari_why_alive "
                "what holds one."),
    };
}

static struct finding find_outside_growth(const struct account *account)
{
    double floors[QUARTERS];
    find_floors(account, true, floors);
    if (!keeps_rising(floors, 64 * MB))
        return (struct finding){0};
    return (struct finding){
        "Memory grows outside the heap",
        phrase("Beyond gari's heap, the process held %s a quarter of the way through the run, and "
               "%s three quarters of the way through. No collector can free that.",
               as_size(fmax(floors[1], 0)), as_size(fmax(floors[3], 0))),
        by_host(account,
                "Look for objects that are never disposed, NativeMemory or AllocHGlobal with no "
                "Free, and threads or assemblies that pile up.",
                "Look for malloc with no free, with LeakSanitizer or heaptrack. Tell "
                "gari_add_memory_pressure of memory that finalizers free."),
    };
}

// What went into an area and is not there at the end.
static double died_bytes(const struct account *account, enum area area, double added_bytes)
{
    return added_bytes + account->first_sizes[area] - account->last.after[area];
}

static struct finding find_middle_age(const struct account *account)
{
    const double small_bytes = account->allocated_bytes - account->large_bytes;
    const double died = died_bytes(account, AREA_2, account->promoted_bytes);
    if (died < 64 * MB || died < small_bytes / 10 || died < 2 * account->peak_sizes[AREA_2])
        return (struct finding){0};
    return (struct finding){
        "Objects die in middle age",
        phrase("%s of small objects, %s of all that were allocated, lived long enough to reach "
               "generation 2 and then died there. Clearing them away took %s of the whole heap.",
               as_size(died), as_share(fmin(died, small_bytes), small_bytes),
               as_count_of(account->mark_count, "mark")),
        "Look for queues, batches and caches whose entries are soon replaced. Let such objects go "
        "sooner, or keep them and reuse them. If they live only briefly, a longer pause_goal lets "
        "the nursery grow so that they die in it.",
    };
}

static struct finding find_large_churn(const struct account *account)
{
    const double died =
        died_bytes(account, AREA_LARGE, account->large_bytes) + died_bytes(account, AREA_PINNED, 0);
    const double peak_bytes = account->peak_sizes[AREA_LARGE] + account->peak_sizes[AREA_PINNED];
    if (died < 128 * MB || died < account->allocated_bytes / 4 || died < 2 * peak_bytes)
        return (struct finding){0};
    return (struct finding){
        "Large objects are made and dropped",
        phrase("%s of large objects and pinned-heap objects died, %s of all allocation. Each must "
               "be zeroed, and together they bring on collections.",
               as_size(died),
               as_share(fmin(died, account->allocated_bytes), account->allocated_bytes)),
        by_host(account,
                "Rent big buffers from ArrayPool<T>.Shared, give lists and streams their capacity "
                "at the start, and stream data that you now load whole.",
                "Keep and reuse big arrays, and make those that grow at their final size."),
    };
}

static struct finding find_requests(const struct account *account)
{
    const struct tally requests = tallies_get(&account->reasons, "requested");
    if (requests.count < 10)
        return (struct finding){0};
    return (struct finding){
        "The program asks for collections",
        phrase("It asked for %s of its %s. They took %s, which is %s of all pausing, and the "
               "longest took %s.",
               as_count(requests.count), as_count_of(account->pause_count, "collection"),
               as_time(requests.paused_ns), as_share(requests.paused_ns, account->paused_ns),
               as_time(requests.worst_ns)),
        by_host(account,
                "Remove the calls to GC.Collect and GC.GetTotalMemory(true): gari gives memory "
                "back by itself when the program goes quiet. If one must stay, pass blocking: "
                "false. GC.AddMemoryPressure and GC.TryStartNoGCRegion also ask.",
                "Remove the calls to gari_collect: gari gives memory back by itself when the "
                "program goes quiet. If one must stay, pass GARI_BACKGROUND. "
                "gari_add_memory_pressure and gari_no_gc_begin also ask."),
    };
}

static struct finding find_pinning(const struct account *account)
{
    if (account->pinned_pause_count < fmax(5, account->pause_count / 4))
        return (struct finding){0};
    return (struct finding){
        "Many objects are pinned",
        phrase("%s of %s met %d pins or more, and one met %s. Each pin lengthens the pause and "
               "holds the memory round it: the young generations had up to %s of holes.",
               as_count(account->pinned_pause_count),
               as_count_of(account->pause_count, "collection"), MANY_PINS,
               as_count(account->most_pins), as_size(account->most_young_hole_bytes)),
        by_host(account,
                "Make buffers for I/O with GC.AllocateArray(length, pinned: true) and reuse them, "
                "and free each pinned GCHandle as soon as you can.",
                "Make objects that must not move with gari_new_pinned, and free each GARI_PINNED "
                "handle as soon as you can. Pointers on C stacks pin too."),
    };
}

static struct finding find_backlog(const struct account *account)
{
    if (account->longest_waiting_run < 5)
        return (struct finding){0};
    return (struct finding){
        "Finalizers fall behind",
        phrase("For %s in a row, at least %s objects were still waiting for their finalizers from "
               "before, and at worst %s. They and all that they refer to stay in memory meanwhile.",
               as_count_of(account->longest_waiting_run, "collection"), as_count(MANY_WAITING),
               as_count(account->most_waiting)),
        by_host(account,
                "Dispose such objects, and have Dispose call GC.SuppressFinalize. Look for a "
                "finalizer that waits or is slow: one thread runs them all. In a dump, "
                "finalizequeue lists their types.",
                "Call gari_run_finalizers often or set finalizer_thread, call gari_dispose when "
                "you are done with such an object, and look for a finalizer that waits."),
    };
}

static struct finding find_limit(const struct account *account)
{
    const struct tally failures = tallies_get(&account->reasons, "no_room");
    if (failures.count < 3)
        return (struct finding){0};
    return (struct finding){
        "The heap is at its limit",
        phrase("%s ran because there was no room to allocate, and took %s. The last mark found %s "
               "alive%s.",
               as_count_of(failures.count, "collection"), as_time(failures.paused_ns),
               as_size(account->live_bytes),
               account->process.limit_bytes > 0
                   ? phrase(", under a limit of %s", as_size(account->process.limit_bytes))
                   : ""),
        "Raise heap_limit or the container's memory, or keep less alive. With the limit at twice "
        "the live size, gari seldom needs to stop the program for a whole collection.",
    };
}

static const char *advice_for_phase(const struct account *account, enum phase phase)
{
    switch (phase == PHASE_SWEEP && account->worst[0].generation >= 2 ? PHASE_MARK : phase) {
    case PHASE_STOP:
        return by_host(account,
                       "A thread was slow to stop, and the others waited for it. Look for more "
                       "busy threads than CPUs, a container's CPU quota, and long native calls "
                       "marked SuppressGCTransition.",
                       "A thread was slow to stop, and the others waited for it. Wrap calls that "
                       "may wait in gari_blocking, and call gari_poll in long loops.");
    case PHASE_ROOTS:
        return "Every pause walks every stack. Use fewer threads, or shallower recursion.";
    case PHASE_MARK:
    case PHASE_COMPACT:
    case PHASE_RELEASE:
        return "That is the work of a blocking collection of the whole heap, which grows "
               "with the heap. The table of longest pauses says what set each off: avoid asking "
               "for them, leave concurrent on, and leave room under the limit.";
    case PHASE_CONDEMN:
    case PHASE_COPY:
        return "Many young objects survived at once, or many old ones were changed to refer to "
               "them. A shorter pause_goal keeps the nursery smaller; do not fix its size.";
    case PHASE_WEAK:
    case PHASE_BEGIN_MARK:
    case PHASE_FINISH_MARK:
        return "This grows with the number of handles, weak references and objects with "
               "finalizers, and with how fast old objects are changed. Have fewer of them.";
    case PHASE_VERIFY:
        return "Turn the verify setting off.";
    case PHASE_HOST:
        return by_host(account, "A profiler, a trace or a heap dump was at work in the pause.",
                       "The on_event callback runs inside the pause. Have it do less.");
    default:
        return "The collecting thread probably lost its CPU. Look at the machine's load.";
    }
}

static struct finding find_long_pauses(const struct account *account)
{
    if (account->long_count == 0)
        return (struct finding){0};
    const enum phase phase = longest_phase(account->long_phase_ns);
    double total_ns = 0;
    for (enum phase each = 0; each < PHASE_COUNT; each++)
        total_ns += account->long_phase_ns[each];
    const struct pause *worst = &account->worst[0];
    return (struct finding){
        "Some pauses are far over the goal",
        phrase("%s took over three times the goal, and spent %s of that time in the phase \"%s\". "
               "The longest took %s against a goal of %s (%s; %s). On a machine with no CPU to "
               "spare, any phase can stretch.",
               as_count_of(account->long_count, "pause"),
               as_share(account->long_phase_ns[phase], total_ns), phase_name(phase),
               as_time(worst->length_ns), as_time(worst->goal_ns), describe_pause(worst),
               meaning_of(&worst->reason)),
        advice_for_phase(account, phase),
    };
}

size_t findings_of(const struct account *account, struct finding findings[MOST_FINDINGS])
{
    static struct finding (*const finders[MOST_FINDINGS])(const struct account *) = {
        find_growth,     find_outside_growth, find_limit,   find_backlog,     find_requests,
        find_middle_age, find_large_churn,    find_pinning, find_long_pauses,
    };
    size_t count = 0;
    for (size_t i = 0; i < MOST_FINDINGS; i++) {
        findings[count] = finders[i](account);
        count += findings[count].title != NULL;
    }
    return count;
}
