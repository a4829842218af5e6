// plain_tree.h: trees whose nodes hold nothing else.
#pragma once
#include "workload.h"

struct node {
    gari_header h;
    struct node *left, *right;
};

static const gari_type node_type = {
    .name = "node",
    .size = sizeof(struct node),
    .refs = GARI_REF(struct node, left) | GARI_REF(struct node, right),
};

static inline struct node *new_node(gari_thread *t, struct node *left, struct node *right)
{
    struct node *node = gari_new(t, &node_type);
    node->left = left;
    node->right = right;
    return node;
}

#include "tree.h"
