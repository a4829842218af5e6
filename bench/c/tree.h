// tree.h: complete binary trees, for the workloads that are made of them.
// The includer defines struct node, with `left` and `right`, and new_node.
#pragma once

// Subtrees of this depth report progress, which keeps the counting out of the innermost calls.
enum { UNIT_DEPTH = 4, UNIT_NODES = 31 };

static inline void tree_progress(struct job *job, int depth)
{
    if (depth == UNIT_DEPTH)
        progress(job, UNIT_NODES);
}

static struct node *build_bottom_up(struct job *job, int depth)
{
    if (depth == 0)
        return new_node(job->t, NULL, NULL);
    tree_progress(job, depth);
    struct node *left = build_bottom_up(job, depth - 1);
    return new_node(job->t, left, build_bottom_up(job, depth - 1));
}

static uint64_t count_nodes(struct job *job, const struct node *tree, int depth)
{
    if (!tree->left)
        return 1;
    tree_progress(job, depth);
    return 1 + count_nodes(job, tree->left, depth - 1) + count_nodes(job, tree->right, depth - 1);
}

static void free_tree(struct node *tree)
{
    if (!NEEDS_FREES)
        return;
    if (tree->left)
        free_tree(tree->left);
    if (tree->right)
        free_tree(tree->right);
    peer_free(tree);
}

static uint64_t count_and_free(struct job *job, struct node *tree, int depth)
{
    const uint64_t count = count_nodes(job, tree, depth);
    free_tree(tree);
    return count;
}
