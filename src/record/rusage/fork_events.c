#include "record/rusage/fork_events.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Room for 2,000 forks and exits on each CPU between reads, and well within what a user may lock. */
enum { RING_BYTES = 64 * 1024 };

struct task_record {
    struct perf_event_header header;
    uint32_t process, parent_process, thread, parent_thread;
    uint64_t time;
};

static size_t mapping_bytes(void)
{
    return RING_BYTES + (size_t)sysconf(_SC_PAGESIZE);
}

static void unmap_ring(void *ring)
{
    munmap(ring, mapping_bytes());
}

static void *map_ring(pid_t pid, int cpu)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .task = 1,
                                   .inherit = 1,
                                   .disabled = 1,
                                   .enable_on_exec = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int event = (int)syscall(SYS_perf_event_open, &attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return NULL;
    void *ring = mmap(NULL, mapping_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    close(event); /* the mapping keeps the event alive */
    return ring == MAP_FAILED ? NULL : ring;
}

/* The kernel maps an inherited event only for one CPU at a time. */
GPtrArray *bf_fork_events_open(pid_t pid)
{
    g_autoptr(GPtrArray) rings = g_ptr_array_new_with_free_func(unmap_ring);
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    for (int cpu = 0; cpu < cpus; cpu++) {
        void *ring = map_ring(pid, cpu);
        if (ring)
            g_ptr_array_add(rings, ring);
    }
    return (long)rings->len >= sysconf(_SC_NPROCESSORS_ONLN) ? g_steal_pointer(&rings) : NULL;
}

static struct task_record record_at(const struct perf_event_mmap_page *ring, uint64_t position)
{
    const unsigned char *data = (const unsigned char *)ring + mapping_bytes() - RING_BYTES;
    struct task_record record;
    for (size_t i = 0; i < sizeof record; i++)
        ((unsigned char *)&record)[i] = data[(position + i) % RING_BYTES];
    return record;
}

bool bf_fork_events_read(const GPtrArray *rings, void (*on_fork)(pid_t process, pid_t thread, void *context),
                         void *context)
{
    bool complete = true;
    for (unsigned i = 0; i < rings->len; i++) {
        struct perf_event_mmap_page *ring = rings->pdata[i];
        uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
        /* The kernel's own note of a loss comes only with the next record, and there may be none. */
        if (head - ring->data_tail + 2 * sizeof(struct task_record) > RING_BYTES)
            complete = false;
        for (uint64_t position = ring->data_tail; position < head;) {
            struct task_record record = record_at(ring, position);
            if (record.header.type == PERF_RECORD_FORK)
                on_fork((pid_t)record.process, (pid_t)record.thread, context);
            complete &= record.header.type != PERF_RECORD_LOST;
            position += record.header.size;
        }
        __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
    }
    return complete;
}
