/* mappings.h: a process's address space, as ranges that are in order and apart. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct bf_range {
    uint64_t start, end;
};
#define BF_ALL_ADDRESSES ((struct bf_range){0, UINT64_MAX})

enum bf_mapping_flag {
    BF_MAP_ACCESSIBLE = 1 << 0, /* now or earlier, so it may have pages */
    BF_MAP_WRITABLE = 1 << 1,
    BF_MAP_SHARED = 1 << 2,
    BF_MAP_FILE = 1 << 3,     /* on storage */
    BF_MAP_NO_PAGES = 1 << 4, /* past the end of its file, or of a device */
    BF_MAP_STACK = 1 << 5,    /* the first thread's, which on a board has only the size that it has grown to */
    BF_MAP_LOCKED = 1 << 6,
    BF_MAP_EAGER = 1 << 7,     /* locked, and not only on fault */
    BF_MAP_POPULATED = 1 << 8, /* on a board it has all its pages, whatever the host has given it */
    BF_MAP_INHERITED = 1 << 9  /* it was populated in the parent */
};

struct bf_mapping {
    struct bf_range range;
    unsigned flags;
    uint64_t object; /* the same in each process that maps this shared memory; 0 for anything else */
};

struct bf_mappings {
    GArray *list; /* of struct bf_mapping */
    uint64_t bytes, accessible_bytes, locked_bytes;
};

struct bf_mappings bf_mappings_new(void);
/* The index of the first that ends after `address`. */
guint bf_mappings_find(const struct bf_mappings *mappings, uint64_t address);
/* Takes the place of whatever was there. */
void bf_mappings_add(struct bf_mappings *mappings, struct bf_mapping mapping);
void bf_mappings_remove(struct bf_mappings *mappings, struct bf_range range);
/* Gives what is mapped within `range` the flags that `rule` returns. */
typedef unsigned bf_mapping_rule(const struct bf_mapping *mapping, unsigned argument);
void bf_mappings_change(struct bf_mappings *mappings, struct bf_range range, bf_mapping_rule *rule, unsigned argument);

static inline struct bf_mapping *bf_mapping_at(const struct bf_mappings *mappings, guint index)
{
    return &g_array_index(mappings->list, struct bf_mapping, index);
}

static inline uint64_t bf_range_bytes(struct bf_range range)
{
    return range.end - range.start;
}
