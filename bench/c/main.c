// main.c: runs one workload on one allocator, and prints its figures as a line of JSON.
#include "workload.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { OBJECTS_PER_TICK = 2000, MOST_THREADS = 1000 };

gari_heap *scheme_heap_new(void);

static gari_heap *plain_heap_new(void)
{
    return gari_heap_new(NULL);
}

static uint64_t run_nothing(struct job *job)
{
    (void)job;
    return 0;
}

static const struct workload {
    const char *name;
    uint64_t (*run)(struct job *job);
    gari_heap *(*heap_new)(void);
} workloads[] = {
    {"gcbench", run_gcbench, plain_heap_new},
    {"binary-trees", run_trees, plain_heap_new},
    {"strings", run_strings, plain_heap_new},
    {"map", run_map, plain_heap_new},
    {"mid-life", run_cache, plain_heap_new},
    {"large-heap", run_large_cache, plain_heap_new},
    {"new-heap", run_nothing, plain_heap_new},
#ifndef WITHOUT_COLLECTOR
    {"scheme", run_scheme, scheme_heap_new},
    {"collect", run_collect, plain_heap_new},
    {"strong-handles", run_strong_handles, plain_heap_new},
    {"pinned-handles", run_pinned_handles, plain_heap_new},
    {"weak-handles", run_weak_handles, plain_heap_new},
    {"finalization", run_finalization, plain_heap_new},
    {"pinned-arrays", run_pinned_arrays, plain_heap_new},
    {"large-bytes", run_large_bytes, plain_heap_new},
    {"large-references", run_large_references, plain_heap_new},
    {"deep-stack", run_deep_stack, plain_heap_new},
#endif
};
enum { WORKLOAD_TOTAL = sizeof workloads / sizeof workloads[0] };

struct worker {
    _Alignas(128) struct job job; // So that no two threads write to one cache line.
    const struct workload *workload;
    gari_heap *heap;
    pthread_t thread;
    uint64_t checksum;
};

static _Noreturn void give_up(const char *reason)
{
    fprintf(stderr, "%s\nThe workloads are:", reason);
    for (size_t i = 0; i < WORKLOAD_TOTAL; i++)
        fprintf(stderr, " %s", workloads[i].name);
    fputc('\n', stderr);
    exit(2);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void tick(struct job *job)
{
    gari_poll(job->t);
    const double time = now();
    if (time - job->last_tick > job->worst_stall)
        job->worst_stall = time - job->last_tick;
    job->last_tick = time;
    job->objects_until_tick = OBJECTS_PER_TICK;
}

// Not getrusage, whose peak includes the process that this one was forked from.
static long status_bytes(const char *field)
{
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long kilobytes = -1;
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kilobytes = strtol(line + strlen(field), NULL, 10);
    if (kilobytes < 0)
        give_up("/proc/self/status does not give the memory in use.");
    fclose(status);
    return kilobytes * 1024;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct job *job = &worker->job;
    if (!job->t)
        job->t = gari_attach(worker->heap);
    job->last_tick = now();
    worker->checksum = worker->workload->run(job);
    gari_detach(job->t);
    return NULL;
}

static const struct workload *workload_named(const char *name)
{
    for (size_t i = 0; i < WORKLOAD_TOTAL; i++)
        if (strcmp(name, workloads[i].name) == 0)
            return &workloads[i];
    give_up("There is no such workload.");
}

static long count_from(const char *text, long most)
{
    char *end;
    const long count = strtol(text, &end, 10);
    if (*end != '\0' || count < 1 || count > most)
        give_up("THREADS and SHRINK are from 1 to 1000.");
    return count;
}

int main(int argc, char **argv)
{
    static const gari_type first_type = {.name = "first", .size = 32};
    if (argc < 2 || argc > 4)
        give_up("Arguments: WORKLOAD [THREADS [SHRINK]]");
    const struct workload *workload = workload_named(argv[1]);
    const long threads = argc > 2 ? count_from(argv[2], MOST_THREADS) : 1;
    const long shrink = argc > 3 ? count_from(argv[3], 1000) : 1;

    const long bytes_before = status_bytes("VmRSS:");
    const double start = now();
    gari_heap *heap = workload->heap_new();
    if (!heap)
        give_up("The heap could not be created.");
    gari_thread *t = gari_attach(heap);
    peer_free(gari_new(t, &first_type));
    const double start_seconds = now() - start;
    const long start_bytes = status_bytes("VmRSS:") - bytes_before;

    static struct worker workers[MOST_THREADS];
    for (long i = threads - 1; i >= 0; i--) {
        const struct job job = {.t = i == 0 ? t : NULL, .shrink = shrink, .random = (uint64_t)i};
        workers[i] = (struct worker){.job = job, .workload = workload, .heap = heap};
        if (i == 0)
            work(&workers[0]);
        else if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            give_up("A thread could not be started.");
    }

    uint64_t checksum = 0;
    double worst_stall = 0;
    for (long i = 0; i < threads; i++) {
        if (i > 0)
            pthread_join(workers[i].thread, NULL);
        checksum = checksum_add(checksum, workers[i].checksum);
        if (workers[i].job.worst_stall > worst_stall)
            worst_stall = workers[i].job.worst_stall;
    }
    printf("{\"checksum\": %" PRIu64 ", \"peak_memory_bytes\": %ld, \"new_heap_ms\": %.4f, "
           "\"new_heap_bytes\": %ld",
           checksum, status_bytes("VmHWM:"), start_seconds * 1e3, start_bytes);
    if (worst_stall > 0)
        printf(", \"worst_stall_ms\": %.3f", worst_stall * 1e3);
    puts("}");
    return 0;
}
