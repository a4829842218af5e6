// shadow_model.c: runs program.h from the command line.
//
//   shadow_model [--seed N] [--seeds N] [--steps N] [--threads N] [--stepped] [--moody] [--demo]
//                [OPTIONS]
#include "program.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static const struct option flags[] = {
        {"seed", required_argument, NULL, 's'},  {"seeds", required_argument, NULL, 'n'},
        {"steps", required_argument, NULL, 'l'}, {"threads", required_argument, NULL, 't'},
        {"stepped", no_argument, NULL, 'p'},     {"moody", no_argument, NULL, 'm'},
        {"demo", no_argument, NULL, 'd'},        {NULL, 0, NULL, 0}};
    struct run run = {.steps = 200000, .thread_count = 1};
    uint64_t first_seed = 1, seed_count = 1;
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        const uint64_t number = optarg ? strtoull(optarg, NULL, 10) : 0;
        if (flag == '?')
            return EXIT_FAILURE;
        first_seed = flag == 's' ? number : first_seed;
        seed_count = flag == 'n' ? number : seed_count;
        run.steps = flag == 'l' ? number : run.steps;
        run.thread_count = flag == 't' ? (unsigned)number : run.thread_count;
        run.stepped |= flag == 'p';
        run.is_moody |= flag == 'm';
        run.reports |= flag == 'd';
    }
    run.options = optind < argc ? argv[optind] : "";
    if (run.reports) {
        run.steps = 2000000;
        puts("A random program in C edits a heap on gari and a copy in malloc memory.");
    }
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++)
        CHECK(program_run(&run, seed));
    printf("The heap matched its shadow through %llu steps.\n",
           (unsigned long long)run.steps * run.thread_count * seed_count);
    return EXIT_SUCCESS;
}
