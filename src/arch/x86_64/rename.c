/* x86 code reuses its few registers at once, which would leave a scheduler nothing to move. */
#include "arch/x86_64/node.h"

/* armhf has few registers to spare. */
enum { ARMHF_POOL_SIZE = 4 };

/* For each register of the pool, general and then vector, the last node that reads it. */
struct pool {
    int last_use[2][BF_X86_POOL_SIZE];
};

static void replace(struct bf_registers *set, struct bf_registers old, struct bf_registers new)
{
    if (bf_overlap(*set, old))
        *set = BF_JOIN(bf_without(*set, old), new);
}

/* Makes the users of a node's result read `new` instead. */
static void redirect(struct bf_nodes *nodes, struct pool *pool, int index, int last_use, struct bf_registers new)
{
    struct bf_registers old = bf_node_result(&nodes->at[index]);
    for (int i = index + 1; i <= last_use; i++) {
        replace(&nodes->at[i].uop.reads, old, new);
        replace(&nodes->at[i].uop.late_reads, old, new);
    }
    for (int vector = 0; vector < 2; vector++)
        for (int i = 0; i < BF_X86_POOL_SIZE; i++)
            if ((vector ? new.vector : new.general) >> (BF_X86_POOL + i) & 1)
                pool->last_use[vector][i] = MAX(pool->last_use[vector][i], last_use);
}

/* The register that has been free for longest, or none. */
static struct bf_registers take(const struct pool *pool, int size, bool vector, int index)
{
    const int *last_use = pool->last_use[vector];
    int best = 0;
    for (int i = 1; i < size; i++)
        if (last_use[i] < last_use[best])
            best = i;
    if (last_use[best] > index)
        return BF_NO_REGISTERS;
    return vector ? bf_vector(BF_X86_POOL + best) : bf_general(BF_X86_POOL + best);
}

static bool inputs_last_until(const struct bf_nodes *nodes, int index, int last_use)
{
    for (int i = index + 1; i < last_use; i++)
        if (bf_overlap(nodes->at[i].uop.writes, nodes->at[index].uop.reads))
            return false;
    return true;
}

static void remove_empty(struct bf_nodes *nodes)
{
    int kept = 0;
    for (int i = 0; i < nodes->count; i++)
        if (!bf_node_is_free(&nodes->at[i]) || bf_register_count(nodes->at[i].uop.writes))
            nodes->at[kept++] = nodes->at[i];
    nodes->count = kept;
}

void bf_nodes_rename(struct bf_nodes *nodes)
{
    struct pool pool = {0};
    for (int i = 0; i < nodes->count; i++) {
        struct bf_node *node = &nodes->at[i];
        struct bf_registers result = bf_node_result(node);
        if (bf_register_count(result) != 1)
            continue;
        struct bf_fate fate = bf_nodes_fate(nodes, i);
        if (!fate.dies)
            continue;
        if (bf_node_is_free(node) && inputs_last_until(nodes, i, fate.last_use)) {
            redirect(nodes, &pool, i, fate.last_use, node->uop.reads);
            replace(&node->uop.writes, result, BF_NO_REGISTERS);
            continue;
        }
        struct bf_registers spare = take(&pool, nodes->armhf ? ARMHF_POOL_SIZE : BF_X86_POOL_SIZE, result.vector, i);
        if (bf_register_count(spare)) {
            redirect(nodes, &pool, i, fate.last_use, spare);
            replace(&node->uop.writes, result, spare);
        }
    }
    remove_empty(nodes);
}
