#include "arch/width.h"

#include <glib.h>

static const uint64_t flag_registers = 1ULL << BF_REG_FLAGS | 1ULL << BF_REG_FP_FLAGS;

static bool accesses_memory(const struct bf_uop *uop)
{
    return bf_op_loads(uop->op) || bf_op_stores(uop->op);
}

/* The registers that it takes values from, as opposed to an address. */
static uint64_t values_read(const struct bf_uop *uop)
{
    return (uop->late_reads.general | (accesses_memory(uop) ? 0 : uop->reads.general)) & ~flag_registers;
}

static bool can_form_address(enum bf_op op)
{
    return op <= BF_OP_INT_ALU_SHIFT || op == BF_OP_MUL64 || op == BF_OP_DIV64;
}

/* A sum, product or remainder that ends up in an address is narrow, whatever it is made from. */
static void narrow_addresses(struct bf_uop *uops, unsigned count)
{
    uint64_t addresses = 0;
    for (struct bf_uop *uop = uops + count; uop-- > uops;) {
        bool forms_address = (uop->writes.general & addresses) && can_form_address(uop->op);
        addresses &= ~uop->writes.general;
        if (forms_address)
            uop->hints &= ~(BF_HINT_WIDE | BF_HINT_DATA64);
        if (forms_address || accesses_memory(uop))
            addresses |= uop->reads.general & ~flag_registers;
    }
}

static bool carries_width(const struct bf_uop *uop)
{
    return uop->hints & (BF_HINT_WIDE | BF_HINT_DATA64) && !(uop->hints & BF_HINT_SAVE);
}

/* Returns the registers that hold 64-bit data on entry to the block. */
static uint64_t spread_to_sources(struct bf_uop *uops, unsigned count)
{
    uint64_t data = 0;
    for (struct bf_uop *uop = uops + count; uop-- > uops;) {
        if ((uop->writes.general & data) && carries_width(uop))
            uop->hints |= BF_HINT_DATA64;
        data &= ~uop->writes.general;
        if (uop->hints & BF_HINT_DATA64)
            data |= values_read(uop);
    }
    return data;
}

static void spread_to_users(struct bf_uop *uops, unsigned count, uint64_t data)
{
    for (struct bf_uop *uop = uops; uop < uops + count; uop++) {
        if ((values_read(uop) & data) && carries_width(uop))
            uop->hints |= BF_HINT_DATA64;
        data &= ~uop->writes.general;
        if (uop->hints & BF_HINT_DATA64)
            data |= uop->writes.general;
    }
}

void bf_find_data64(struct bf_uop *uops, unsigned count)
{
    /* Sizes are divided mostly to index a hash table, which narrow_addresses sees. */
    for (struct bf_uop *uop = uops; uop < uops + count; uop++)
        if (uop->op == BF_OP_DIV64)
            uop->hints |= BF_HINT_DATA64;
    narrow_addresses(uops, count);
    for (int round = 0; round < 2; round++)
        spread_to_users(uops, count, spread_to_sources(uops, count));
}
