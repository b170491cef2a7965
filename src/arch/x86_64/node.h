/* node.h: a neutral micro-op on its way from x86-64, and the passes that rework a block of them. */
#pragma once

#include "arch/decoder.h"
#include "arch/emit.h"

/* What the passes need to know of a node beyond its timing class. */
enum bf_role {
    BF_ROLE_NONE,
    BF_ROLE_COPY,
    BF_ROLE_CONSTANT,
    BF_ROLE_EXTEND32, /* from 32 bits to 64 */
    BF_ROLE_EXTEND,   /* from 8 or 16 bits */
    BF_ROLE_MASK,     /* keeps some low bits */
    BF_ROLE_ADD,      /* adds, subtracts or compares two registers */
    BF_ROLE_ADD_CONSTANT,
    BF_ROLE_LOGIC, /* of two registers */
    BF_ROLE_NOT,
    BF_ROLE_SHIFT_LEFT, /* these three by `value` bits */
    BF_ROLE_SHIFT_RIGHT,
    BF_ROLE_ROTATE,
    BF_ROLE_MULTIPLY,
    BF_ROLE_BY_PRODUCT, /* a remainder or a low half, which x86 gives whether it is wanted or not */
    BF_ROLE_FLOAT_ADD,
    BF_ROLE_FLOAT_MULTIPLY,
    BF_ROLE_SET, /* makes 0 or 1 of the flags */
    BF_ROLE_TEST_ZERO,
    BF_ROLE_TEST_BIT,
    BF_ROLE_BRANCH_EQUAL,
    BF_ROLE_BRANCH_SIGN,
    BF_ROLE_ACCESS /* at `value` bytes from one base register */
};

struct bf_node {
    int64_t value;
    struct bf_routine routine; /* if it has instructions, the node is a call of it */
    enum bf_role role;
    struct bf_uop uop;
};

/* The x86 registers keep their numbers. The upper half of ymmN is vector register 16 + N. */
enum {
    BF_X86_RAX = 0,
    BF_X86_RDX = 2,
    BF_X86_RSP = 4,
    BF_X86_UPPER = 16,
    BF_X86_SLOT = 16, /* general registers in place of stack slots, on a target that has them to spare */
    BF_X86_SLOTS = 16,
    /* Temporaries, in both sets. None is live at the end of a block. */
    BF_X86_ADDRESS = BF_REG_TEMP,
    BF_X86_VALUE,
    BF_X86_RESULT,
    BF_X86_CONSTANT,
    BF_X86_PAGE,
    BF_X86_POOL, /* for renaming */
    BF_X86_POOL_SIZE = 16
};

static inline int bf_register_count(struct bf_registers set)
{
    return __builtin_popcountll(set.general) + __builtin_popcountll(set.vector);
}

static inline struct bf_registers bf_node_inputs(const struct bf_node *node)
{
    return BF_JOIN(node->uop.reads, node->uop.late_reads);
}

static inline struct bf_registers bf_node_result(const struct bf_node *node)
{
    return bf_without(node->uop.writes, BF_FLAGS);
}

static inline bool bf_node_is_free(const struct bf_node *node)
{
    return node->uop.op == BF_OP_NOP && !(node->uop.flags & BF_UOP_FIRST);
}

/* It stops being an instruction, and only passes on the dependency from what it reads to what it writes. */
static inline void bf_node_vanish(struct bf_node *node)
{
    node->uop.op = BF_OP_NOP;
    node->uop.flags = node->uop.bytes = node->uop.lanes = 0;
    node->uop.reads = bf_node_inputs(node);
    node->uop.late_reads = BF_NO_REGISTERS;
}

struct bf_nodes {
    struct bf_node *at;
    int count;
    const struct bf_target_isa *target;
};

/* Where one node's result is used. */
struct bf_lifetime {
    int uses;
    int first_use, last_use;
    bool dies; /* it is certainly not needed after the block */
};
struct bf_lifetime bf_nodes_lifetime(const struct bf_nodes *nodes, int index);
/* The last node before `index` that writes one of `registers`, or NULL if none is near. */
struct bf_node *bf_nodes_writer(const struct bf_nodes *nodes, int index, struct bf_registers registers);

/* The passes, in order. */
void bf_nodes_fold(struct bf_nodes *nodes);    /* drops what the target does not need, and merges what it does in one */
void bf_nodes_rename(struct bf_nodes *nodes);  /* gives short-lived values registers of their own */
void bf_nodes_pair(struct bf_nodes *nodes);    /* merges neighbouring loads, and stores */
void bf_nodes_reorder(struct bf_nodes *nodes); /* orders them for an in-order core, as compilers do */
