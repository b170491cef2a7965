#include "plugin/sampling/reuse.h"

#include <glib.h>
#include <string.h>

enum { GROUP_EPOCHS = 1 << BF_REUSE_GROUP_BITS, LONG_AGO_EPOCHS = 32, MOST_KEYS_PER_EPOCH = 128 };

void bf_reuse_init(struct bf_reuse *reuse, unsigned table_bits, unsigned keys_per_epoch)
{
    uint32_t keys = 1U << table_bits;
    uint32_t limit = CLAMP(16 * keys / keys_per_epoch, GROUP_EPOCHS, BF_REUSE_EPOCH_MASK + 1);
    g_assert(keys_per_epoch <= MOST_KEYS_PER_EPOCH && 2 * keys / keys_per_epoch < limit / 2);
    *reuse = (struct bf_reuse){.table = g_new0(uint32_t, keys),
                               .table_mask = keys - 1,
                               .keys_per_epoch = keys_per_epoch,
                               .epoch_limit = limit,
                               .counts = g_new0(uint8_t, limit),
                               .group_counts = g_new0(uint16_t, limit / GROUP_EPOCHS + 1)};
    bf_reuse_next_epoch(reuse);
}

void bf_reuse_clear(struct bf_reuse *reuse)
{
    g_free(reuse->table);
    g_free(reuse->counts);
    g_free(reuse->group_counts);
}

/* Merges neighbouring epochs that have thinned out, which frees most numbers and forgets no key. */
static void renumber(struct bf_reuse *reuse)
{
    g_autofree uint32_t *renumbered = g_new(uint32_t, reuse->epoch + 1);
    uint32_t last = 1;
    renumbered[1] = 1;
    for (uint32_t epoch = 2; epoch <= reuse->epoch; epoch++) {
        uint8_t count = reuse->counts[epoch];
        if (reuse->counts[last] + count > reuse->keys_per_epoch)
            reuse->counts[++last] = 0;
        reuse->counts[last] += count;
        renumbered[epoch] = last;
    }
    for (uint32_t *slot = reuse->table; slot <= reuse->table + reuse->table_mask; slot++)
        if (*slot)
            *slot = (*slot & ~BF_REUSE_EPOCH_MASK) | renumbered[*slot & BF_REUSE_EPOCH_MASK];
    memset(reuse->group_counts, 0, (reuse->epoch / GROUP_EPOCHS + 1) * sizeof *reuse->group_counts);
    for (uint32_t epoch = 1; epoch <= last; epoch++)
        reuse->group_counts[epoch / GROUP_EPOCHS] += reuse->counts[epoch];
    reuse->epoch = last;
}

void bf_reuse_next_epoch(struct bf_reuse *reuse)
{
    if (reuse->epoch + 1 == reuse->epoch_limit)
        renumber(reuse);
    reuse->epoch++;
    reuse->room = reuse->keys_per_epoch;
    reuse->counts[reuse->epoch] = reuse->room;
    reuse->group_counts[reuse->epoch / GROUP_EPOCHS] += reuse->room;
}

/* Whether a key is new to the epoch cannot be predicted, so nothing here branches on it, and the misses of the table
 * overlap. */
void bf_reuse_touch_all(struct bf_reuse *reuse, const uint64_t *keys, size_t count)
{
    for (const uint64_t *end = keys + count; keys < end;) {
        struct bf_reuse now = *reuse;
        uint32_t replaced[MOST_KEYS_PER_EPOCH];
        size_t stamped = 0;
        do {
            uint32_t tag, *slot = bf_reuse_slot(&now, *keys++, &tag), old = *slot;
            *slot = tag | now.epoch;
            replaced[stamped] = old;
            stamped += old != (tag | now.epoch);
        } while (keys < end && stamped < now.room);
        for (size_t i = 0; i < stamped; i++)
            bf_reuse_forget(&now, replaced[i]);
        if ((reuse->room -= stamped) == 0)
            bf_reuse_next_epoch(reuse);
    }
}

static uint32_t keys_after(const struct bf_reuse *reuse, uint32_t epoch)
{
    uint32_t sum = 0, group_end = MIN(epoch | (GROUP_EPOCHS - 1), reuse->epoch);
    for (uint32_t later = epoch + 1; later <= group_end; later++)
        sum += reuse->counts[later];
    for (uint32_t group = epoch / GROUP_EPOCHS + 1; group <= reuse->epoch / GROUP_EPOCHS; group++)
        sum += reuse->group_counts[group];
    return sum - reuse->room;
}

/* 0 if the key is absent. */
static uint32_t epoch_of(const struct bf_reuse *reuse, uint64_t key)
{
    uint32_t tag, word = *bf_reuse_slot(reuse, key, &tag);
    return (word & ~BF_REUSE_EPOCH_MASK) == tag ? word & BF_REUSE_EPOCH_MASK : 0;
}

uint32_t bf_reuse_distance(const struct bf_reuse *reuse, uint64_t key)
{
    uint32_t epoch = epoch_of(reuse, key);
    if (epoch == 0)
        return BF_REUSE_ABSENT;
    /* On average, half of the other keys of its own epoch came after it. */
    if (epoch == reuse->epoch)
        return (reuse->counts[epoch] - reuse->room) / 2;
    return keys_after(reuse, epoch) + reuse->counts[epoch] / 2;
}

bool bf_reuse_is_beyond(const struct bf_reuse *reuse, uint64_t key, uint32_t distance)
{
    uint32_t epoch = epoch_of(reuse, key), age = reuse->epoch - epoch;
    if (epoch == 0 || age > LONG_AGO_EPOCHS)
        return true;
    return age > 0 && age * reuse->keys_per_epoch >= distance && keys_after(reuse, epoch) >= distance;
}

uint32_t bf_reuse_size(const struct bf_reuse *reuse)
{
    return keys_after(reuse, 0);
}
