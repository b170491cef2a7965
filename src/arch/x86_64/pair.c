/* Merges two loads, or two stores, of neighbouring addresses into one of a pair of registers. */
#include "arch/x86_64/node.h"

/* Compilers pair only accesses that are close together. */
enum { REACH = 4 };

static bool are_neighbours(const struct bf_node *a, const struct bf_node *b)
{
    return b->role == BF_ROLE_ACCESS && a->uop.op == b->uop.op && a->uop.bytes == b->uop.bytes &&
           a->uop.reads.general == b->uop.reads.general && llabs(a->value - b->value) == a->uop.bytes &&
           !((a->uop.hints ^ b->uop.hints) & BF_HINT_SAVE);
}

/* Whether a later load can move up past `other`, or an earlier store down past it. */
static bool can_pass(const struct bf_node *moved, const struct bf_node *other)
{
    if (bf_op_stores(other->uop.op) || (bf_op_stores(moved->uop.op) && bf_op_loads(other->uop.op)))
        return false;
    return !bf_overlap(other->uop.writes, bf_node_inputs(moved)) &&
           !bf_overlap(moved->uop.writes, BF_JOIN(other->uop.writes, bf_node_inputs(other)));
}

/* The class of two such accesses as one, or BF_OP_NOP. */
static enum bf_op pair_op(const struct bf_nodes *nodes, const struct bf_uop *uop)
{
    bool loads = bf_op_loads(uop->op);
    if (uop->op == BF_OP_SIMD64_LOAD || uop->op == BF_OP_SIMD64_STORE) {
        enum bf_op whole = loads ? BF_OP_SIMD128_LOAD : BF_OP_SIMD128_STORE;
        return !nodes->target->has_float_pairs || uop->bytes < 4 ? BF_OP_NOP : uop->bytes == 8 ? whole : uop->op;
    }
    if ((uop->op != BF_OP_LOAD && uop->op != BF_OP_STORE) || uop->bytes < 4)
        return BF_OP_NOP;
    if (uop->bytes == 8)
        return loads ? BF_OP_LOAD_PAIR : BF_OP_STORE_PAIR;
    return loads ? BF_OP_LOAD_PAIR32 : BF_OP_STORE_PAIR32;
}

static void merge(struct bf_node *kept, struct bf_node *moved, enum bf_op op)
{
    kept->uop.op = op;
    kept->uop.bytes *= 2;
    kept->uop.writes = BF_JOIN(kept->uop.writes, moved->uop.writes);
    kept->uop.late_reads = BF_JOIN(kept->uop.late_reads, moved->uop.late_reads);
    kept->role = BF_ROLE_NONE;
    *moved = (struct bf_node){0};
}

static void find_partner(struct bf_nodes *nodes, int index, enum bf_op op)
{
    struct bf_node *first = &nodes->at[index];
    if (bf_overlap(first->uop.writes, first->uop.reads))
        return;
    for (struct bf_node *second = first + 1; second <= first + REACH && second < nodes->at + nodes->count; second++) {
        if (!are_neighbours(first, second))
            continue;
        struct bf_node *moved = bf_op_loads(op) ? second : first;
        for (const struct bf_node *between = first + 1; between < second; between++)
            if (!can_pass(moved, between))
                return;
        merge(moved == first ? second : first, moved, op);
        return;
    }
}

void bf_nodes_pair(struct bf_nodes *nodes)
{
    for (int i = 0; i < nodes->count; i++) {
        enum bf_op op = nodes->at[i].role == BF_ROLE_ACCESS ? pair_op(nodes, &nodes->at[i].uop) : BF_OP_NOP;
        if (op != BF_OP_NOP)
            find_partner(nodes, i, op);
    }
}
