#include "arch/x86_64/node.h"

/* How far a search goes, which keeps every pass linear. */
enum { REACH = 96 };

struct bf_fate bf_nodes_fate(const struct bf_nodes *nodes, int index)
{
    const uint64_t temporaries = ~0ULL << BF_REG_TEMP;
    struct bf_registers result = bf_node_result(&nodes->at[index]);
    struct bf_fate fate = {.first_use = index, .last_use = index};
    int end = MIN(nodes->count, index + REACH);
    for (int i = index + 1; i < end && !fate.dies; i++) {
        if (bf_overlap(bf_node_inputs(&nodes->at[i]), result)) {
            fate.first_use = fate.uses++ ? fate.first_use : i;
            fate.last_use = i;
        }
        result = bf_without(result, nodes->at[i].uop.writes);
        fate.dies = !bf_register_count(result);
    }
    fate.dies |= end == nodes->count && !((result.general | result.vector) & ~temporaries);
    return fate;
}

struct bf_node *bf_nodes_writer(const struct bf_nodes *nodes, int index, struct bf_registers registers)
{
    for (int i = index - 1; i >= MAX(0, index - REACH); i--)
        if (bf_overlap(nodes->at[i].uop.writes, registers))
            return &nodes->at[i];
    return NULL;
}
