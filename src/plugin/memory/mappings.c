#include "plugin/memory/mappings.h"

struct bf_mappings bf_mappings_new(void)
{
    return (struct bf_mappings){.list = g_array_new(FALSE, FALSE, sizeof(struct bf_mapping))};
}

guint bf_mappings_find(const struct bf_mappings *mappings, uint64_t address)
{
    guint low = 0, high = mappings->list->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (bf_mapping_at(mappings, middle)->range.end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void tally(struct bf_mappings *mappings, const struct bf_mapping *mapping, int sign)
{
    uint64_t bytes = sign * bf_range_bytes(mapping->range);
    mappings->bytes += bytes;
    mappings->accessible_bytes += mapping->flags & BF_MAP_ACCESSIBLE ? bytes : 0;
    mappings->locked_bytes += mapping->flags & BF_MAP_LOCKED ? bytes : 0;
}

/* Makes `address` a boundary, and returns the index of the first mapping from there on. */
static guint split(struct bf_mappings *mappings, uint64_t address)
{
    guint index = bf_mappings_find(mappings, address);
    if (index == mappings->list->len || bf_mapping_at(mappings, index)->range.start >= address)
        return index;
    struct bf_mapping head = *bf_mapping_at(mappings, index);
    head.range.end = bf_mapping_at(mappings, index)->range.start = address;
    g_array_insert_val(mappings->list, index, head);
    return index + 1;
}

/* Joins each of those from `first` to `last` with the one before it, where they are alike. */
static void join(struct bf_mappings *mappings, guint first, guint last)
{
    for (guint i = MIN(last + 1, mappings->list->len); i-- > MAX(first, 1);) {
        struct bf_mapping *before = bf_mapping_at(mappings, i - 1), *after = before + 1;
        if (before->range.end == after->range.start && before->flags == after->flags &&
            before->object == after->object) {
            before->range.end = after->range.end;
            g_array_remove_index(mappings->list, i);
        }
    }
}

void bf_mappings_remove(struct bf_mappings *mappings, struct bf_range range)
{
    if (range.start >= range.end)
        return;
    guint first = split(mappings, range.start), past = split(mappings, range.end);
    for (guint i = first; i < past; i++)
        tally(mappings, bf_mapping_at(mappings, i), -1);
    g_array_remove_range(mappings->list, first, past - first);
}

void bf_mappings_add(struct bf_mappings *mappings, struct bf_mapping mapping)
{
    if (mapping.range.start >= mapping.range.end)
        return;
    bf_mappings_remove(mappings, mapping.range);
    guint index = bf_mappings_find(mappings, mapping.range.start);
    g_array_insert_val(mappings->list, index, mapping);
    tally(mappings, &mapping, 1);
    join(mappings, index, index + 1);
}

void bf_mappings_change(struct bf_mappings *mappings, struct bf_range range, bf_mapping_rule *rule, unsigned argument)
{
    if (range.start >= range.end)
        return;
    guint first = split(mappings, range.start), past = split(mappings, range.end);
    for (guint i = first; i < past; i++) {
        struct bf_mapping *mapping = bf_mapping_at(mappings, i);
        tally(mappings, mapping, -1);
        mapping->flags = rule(mapping, argument);
        tally(mappings, mapping, 1);
    }
    join(mappings, first, past);
}
