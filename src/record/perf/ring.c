#include "record/perf/ring.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Room for 2,000 records on each CPU between reads, and well within what a user may lock. */
enum { RING_BYTES = 64 * 1024 };

union record {
    struct perf_event_header header;
    uint64_t aligned;
    unsigned char bytes[BF_MAX_RECORD_BYTES];
};

static size_t mapping_bytes(void)
{
    return RING_BYTES + (size_t)sysconf(_SC_PAGESIZE);
}

static void unmap_ring(void *ring)
{
    munmap(ring, mapping_bytes());
}

static void *map_ring(const struct perf_event_attr *attr, pid_t pid, int cpu)
{
    int event = (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return NULL;
    void *ring = mmap(NULL, mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    close(event); /* the mapping keeps the event alive */
    return ring == MAP_FAILED ? NULL : ring;
}

/* The kernel maps an inherited event only for one CPU at a time. */
GPtrArray *bf_rings_open(struct perf_event_attr attr, pid_t pid, bool from_exec)
{
    attr.size = sizeof attr;
    attr.type = PERF_TYPE_SOFTWARE;
    attr.inherit = attr.exclude_kernel = attr.exclude_hv = 1;
    attr.disabled = attr.enable_on_exec = from_exec;
    g_autoptr(GPtrArray) rings = g_ptr_array_new_with_free_func(unmap_ring);
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    for (int cpu = 0; cpu < cpus; cpu++) {
        void *ring = map_ring(&attr, pid, cpu);
        if (ring)
            g_ptr_array_add(rings, ring);
    }
    return (long)rings->len >= sysconf(_SC_NPROCESSORS_ONLN) ? g_steal_pointer(&rings) : NULL;
}

static union record record_at(const struct perf_event_mmap_page *ring, uint64_t position)
{
    const unsigned char *data = (const unsigned char *)ring + mapping_bytes() - RING_BYTES;
    union record record;
    for (size_t i = 0; i < sizeof record; i++)
        record.bytes[i] = data[(position + i) % RING_BYTES];
    return record;
}

bool bf_rings_read(const GPtrArray *rings, enum perf_event_type type, void (*visit)(const void *record, void *context),
                   void *context)
{
    bool complete = true;
    for (unsigned i = 0; i < rings->len; i++) {
        struct perf_event_mmap_page *ring = rings->pdata[i];
        uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
        /* The kernel's own note of a loss comes only with the next record, and there may be none. */
        if (head - ring->data_tail + 2 * sizeof(union record) > RING_BYTES)
            complete = false;
        for (uint64_t position = ring->data_tail; position < head;) {
            union record record = record_at(ring, position);
            if (record.header.type == type)
                visit(&record, context);
            complete &= record.header.type != PERF_RECORD_LOST;
            position += record.header.size;
        }
        __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    }
    return complete;
}
