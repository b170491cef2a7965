#include "model/sched/heap.h"

#include <glib.h>

static void store(struct bf_heap *heap, unsigned at, struct bf_heap_entry entry)
{
    heap->entries[at] = entry;
    if (heap->places)
        heap->places[entry.thread] = at + 1;
}

static void settle(struct bf_heap *heap, unsigned at, struct bf_heap_entry entry)
{
    const struct bf_heap_entry *entries = heap->entries;
    for (; at && entries[(at - 1) / 2].key > entry.key; at = (at - 1) / 2)
        store(heap, at, entries[(at - 1) / 2]);
    for (unsigned child; (child = 2 * at + 1) < heap->length; at = child) {
        child += child + 1 < heap->length && entries[child + 1].key < entries[child].key;
        if (entry.key <= entries[child].key)
            break;
        store(heap, at, entries[child]);
    }
    store(heap, at, entry);
}

void bf_heap_put(struct bf_heap *heap, uint32_t thread, double key)
{
    if (heap->length == heap->room) {
        heap->room = 2 * heap->room + 4;
        heap->entries = g_renew(struct bf_heap_entry, heap->entries, heap->room);
    }
    unsigned at = heap->places && heap->places[thread] ? heap->places[thread] - 1 : heap->length++;
    settle(heap, at, (struct bf_heap_entry){key, thread});
}

uint32_t bf_heap_pop(struct bf_heap *heap)
{
    uint32_t first = heap->entries->thread;
    if (heap->places)
        heap->places[first] = 0;
    if (--heap->length)
        settle(heap, 0, heap->entries[heap->length]);
    return first;
}
