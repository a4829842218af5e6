// trees.c: binary trees. Trees of many sizes are built, walked and dropped beside one that stays.
#include "plain_tree.h"

enum { DEEPEST = 18, ROUNDS = 3 };

uint64_t run_trees(struct job *job)
{
    uint64_t checksum = count_and_free(job, build_bottom_up(job, DEEPEST + 1), DEEPEST + 1);
    struct node *long_lived = build_bottom_up(job, DEEPEST);
    for (int depth = 4; depth <= DEEPEST; depth += 4)
        for (long left = shrunk(job, (long)ROUNDS << (DEEPEST - depth + 4)); left > 0; left--)
            checksum += count_and_free(job, build_bottom_up(job, depth), depth);
    return checksum_add(checksum, count_nodes(job, long_lived, DEEPEST));
}
