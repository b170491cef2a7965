#include "profile/shared/arena.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

enum { UNIT_BYTES = 16, BUCKETS = 1 << 16 };
/* All that a bf_ref can reach, where the address space has room for it. */
#define ARENA_BYTES ((size_t)1 << (sizeof(size_t) > 4 ? 36 : 29))

struct bf_arena {
    _Atomic uint64_t used_bytes;
    int id;
    _Alignas(UNIT_BYTES) _Atomic bf_ref buckets[BUCKETS];
};

struct interned {
    bf_ref next;
    uint32_t bytes;
    uint8_t data[];
};

struct bf_arena *bf_arena_create(size_t root_bytes, struct bf_error *err)
{
    int id = shmget(IPC_PRIVATE, ARENA_BYTES, SHM_NORESERVE | 0600);
    struct bf_arena *arena = id < 0 ? NULL : bf_arena_attach(id);
    int cause = errno;
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
    if (!arena) {
        bf_error_set(err,
                     "cannot reserve %zu MiB of address space for the trace, few of which would be used: %s; "
                     "lift 'ulimit -v', or the sysctl kernel.shmmax or vm.overcommit_memory",
                     ARENA_BYTES >> 20, g_strerror(cause));
        return NULL;
    }
    arena->id = id;
    arena->used_bytes = sizeof *arena;
    bf_arena_alloc(arena, root_bytes);
    return arena;
}

/* QEMU maps its translated code after the plugin is loaded. With the arena between the two, every callback would be an
 * indirect call, which costs far more than a direct one. So a gap is left for the code. */
struct bf_arena *bf_arena_attach(int id)
{
    const size_t gap_bytes = ARENA_BYTES / 64;
    void *gap = mmap(NULL, gap_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    void *arena = shmat(id, NULL, 0);
    if (gap != MAP_FAILED)
        munmap(gap, gap_bytes);
    return arena == (void *)-1 ? NULL : arena;
}

void bf_arena_detach(struct bf_arena *arena)
{
    if (arena)
        shmdt(arena);
}

int bf_arena_id(const struct bf_arena *arena)
{
    return arena->id;
}

void *bf_arena_root(struct bf_arena *arena)
{
    return arena + 1;
}

void *bf_arena_alloc(struct bf_arena *arena, size_t bytes)
{
    uint64_t rounded = (bytes + UNIT_BYTES - 1) / UNIT_BYTES * UNIT_BYTES;
    uint64_t offset = atomic_fetch_add(&arena->used_bytes, rounded);
    return offset + rounded <= ARENA_BYTES ? (char *)arena + offset : g_malloc0(bytes);
}

bool bf_arena_overflowed(const struct bf_arena *arena)
{
    return arena->used_bytes > ARENA_BYTES;
}

bf_ref bf_arena_ref(const struct bf_arena *arena, const void *record)
{
    uintptr_t offset = (uintptr_t)record - (uintptr_t)arena;
    return offset < ARENA_BYTES ? offset / UNIT_BYTES : 0;
}

void *bf_arena_at(struct bf_arena *arena, bf_ref ref, size_t bytes)
{
    uint64_t offset = (uint64_t)ref * UNIT_BYTES, used = arena->used_bytes;
    return offset >= sizeof *arena && offset + bytes <= MIN(used, ARENA_BYTES) ? (char *)arena + offset : NULL;
}

void bf_arena_push(struct bf_arena *arena, _Atomic bf_ref *head, void *record)
{
    bf_ref ref = bf_arena_ref(arena, record), next = *head;
    do
        *(bf_ref *)record = next;
    while (ref && !atomic_compare_exchange_weak(head, &next, ref));
}

static int by_place(const void *a, const void *b)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    return (left > right) - (left < right);
}

GPtrArray *bf_arena_list(struct bf_arena *arena, bf_ref head, size_t record_bytes)
{
    GPtrArray *records = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (bf_ref *next; (next = bf_arena_at(arena, head, record_bytes)) && g_hash_table_add(seen, next); head = *next)
        g_ptr_array_add(records, next);
    g_ptr_array_sort(records, by_place);
    return records;
}

bf_ref bf_arena_intern(struct bf_arena *arena, const void *data, size_t bytes)
{
    g_autoptr(GBytes) key = g_bytes_new_static(data, bytes);
    _Atomic bf_ref *bucket = &arena->buckets[g_bytes_hash(key) % BUCKETS];
    struct interned *entry;
    for (bf_ref ref = *bucket; (entry = bf_arena_at(arena, ref, sizeof *entry)); ref = entry->next)
        if (entry->bytes == bytes && memcmp(entry->data, data, bytes) == 0)
            return ref;
    entry = bf_arena_alloc(arena, sizeof *entry + bytes);
    entry->bytes = bytes;
    memcpy(entry->data, data, bytes);
    bf_arena_push(arena, bucket, entry);
    return bf_arena_ref(arena, entry);
}

const void *bf_arena_interned(struct bf_arena *arena, bf_ref ref, size_t *bytes)
{
    const struct interned *entry = bf_arena_at(arena, ref, sizeof *entry);
    if (!entry || !bf_arena_at(arena, ref, sizeof *entry + entry->bytes))
        return NULL;
    *bytes = entry->bytes;
    return entry->data;
}

bf_ref bf_arena_intern_string(struct bf_arena *arena, const char *text)
{
    return text ? bf_arena_intern(arena, text, strlen(text) + 1) : 0;
}

const char *bf_arena_string(struct bf_arena *arena, bf_ref ref)
{
    size_t bytes = 0;
    const char *text = bf_arena_interned(arena, ref, &bytes);
    return bytes > 0 && text[bytes - 1] == '\0' ? text : NULL;
}
