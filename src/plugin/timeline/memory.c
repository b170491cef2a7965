#include "plugin/timeline/memory.h"

#include "plugin/timeline/hub.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STACK_BYTES = 8 << 20, MOST_HEADERS = 64, LEAST_GROWTH_BYTES = 256 << 10, GROWTH_SHARE = 50 };
/* Linux maps this much of a file at one fault. */
enum { FAULT_AROUND_BYTES = 64 << 10 };
/* Scans that can be put off take at most one part in so many of the time. */
enum { SCAN_SHARE = 30 };

struct range {
    uint64_t start, end;
};

struct resident {
    uint64_t own_bytes, file_bytes;
};

struct bf_memory {
    pthread_mutex_t lock;
    const struct bf_guest *guest;
    struct bf_hub *hub;
    struct bf_usage_record *usage;
    uint64_t page_bytes;
    GArray *ranges; /* that may be accessed: in order, and apart */
    uint64_t heap_start, heap_end;
    bool forked;
    struct resident now, peak;
    double earlier_faults; /* for pages since given back */
    uint64_t emulator_bytes;
    int64_t next_scan_time;
};

struct bf_memory *bf_memory_new(const struct bf_guest *guest, struct bf_hub *hub, struct bf_usage_record *usage)
{
    struct bf_memory *memory = g_new(struct bf_memory, 1);
    *memory = (struct bf_memory){.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .guest = guest,
                                 .hub = hub,
                                 .usage = usage,
                                 .page_bytes = (uint64_t)sysconf(_SC_PAGESIZE),
                                 .ranges = g_array_new(FALSE, FALSE, sizeof(struct range))};
    return memory;
}

void bf_memory_lock(struct bf_memory *memory)
{
    pthread_mutex_lock(&memory->lock);
}

void bf_memory_unlock(struct bf_memory *memory)
{
    pthread_mutex_unlock(&memory->lock);
}

static uint64_t word(const struct bf_memory *memory, uint64_t argument)
{
    return bf_guest_word_bytes(memory->guest) == 4 ? (uint32_t)argument : argument;
}

static struct range range_of(const struct bf_memory *memory, uint64_t address, uint64_t bytes)
{
    uint64_t start = word(memory, address), mask = memory->page_bytes - 1;
    return (struct range){start & ~mask, (start + word(memory, bytes) + mask) & ~mask};
}

/* The index of the first range that ends after `address`. */
static guint find(const GArray *ranges, uint64_t address)
{
    guint low = 0, high = ranges->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(ranges, struct range, middle).end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void set_range(GArray *ranges, struct range range, bool accessible)
{
    if (range.start >= range.end)
        return;
    guint first = find(ranges, range.start - (range.start > 0)), past = first, count = 0;
    struct range whole = range, pieces[2];
    for (; past < ranges->len && g_array_index(ranges, struct range, past).start <= range.end; past++) {
        whole.start = MIN(whole.start, g_array_index(ranges, struct range, past).start);
        whole.end = MAX(whole.end, g_array_index(ranges, struct range, past).end);
    }
    if (accessible)
        pieces[count++] = whole;
    if (!accessible && whole.start < range.start)
        pieces[count++] = (struct range){whole.start, range.start};
    if (!accessible && whole.end > range.end)
        pieces[count++] = (struct range){range.end, whole.end};
    g_array_remove_range(ranges, first, past - first);
    g_array_insert_vals(ranges, first, pieces, count);
}

/* The bits are those of Linux's Documentation/admin-guide/mm/pagemap.rst. A page that is not a process's alone is the
 * page of zeroes, or is shared across a fork; then it counts as the parent's. */
static void count_pages(const struct bf_memory *memory, int pagemap, struct range range, struct resident *resident)
{
    const uint64_t present = 1ULL << 63, of_file = 1ULL << 61, exclusive = 1ULL << 56;
    uint64_t entries[1024], end = (memory->guest->base + range.end) / memory->page_bytes;
    for (uint64_t page = (memory->guest->base + range.start) / memory->page_bytes; page < end;) {
        ssize_t got = pread(pagemap, entries, MIN(end - page, G_N_ELEMENTS(entries)) * 8, (off_t)(page * 8));
        if (got < 8)
            return;
        for (const uint64_t *entry = entries; entry < entries + got / 8; entry++, page++) {
            if ((*entry & present) && (*entry & of_file))
                resident->file_bytes += memory->page_bytes;
            else if ((*entry & present) && (!memory->forked || (*entry & exclusive)))
                resident->own_bytes += memory->page_bytes;
        }
    }
}

/* No descriptor is kept, since the program may close or count them. False if the kernel will not say. */
static bool measure(const struct bf_memory *memory, struct range within, struct resident *resident)
{
    int pagemap = open("/proc/thread-self/pagemap", O_RDONLY | O_CLOEXEC);
    *resident = (struct resident){0};
    if (pagemap < 0)
        return false;
    for (guint i = find(memory->ranges, within.start); i < memory->ranges->len; i++) {
        struct range range = g_array_index(memory->ranges, struct range, i);
        if (range.start >= within.end)
            break;
        count_pages(memory, pagemap, (struct range){MAX(range.start, within.start), MIN(range.end, within.end)},
                    resident);
    }
    close(pagemap);
    return true;
}

static uint64_t host_resident_bytes(const struct bf_memory *memory)
{
    char text[64] = "", *rest = text;
    int file = open("/proc/thread-self/statm", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    if (read(file, text, sizeof text - 1) > 0)
        strtoull(text, &rest, 10);
    close(file);
    return strtoull(rest, NULL, 10) * memory->page_bytes;
}

static double faults_for(struct resident resident)
{
    return (double)resident.own_bytes / BF_PAGE_BYTES + (double)resident.file_bytes / FAULT_AROUND_BYTES;
}

static uint64_t total(struct resident resident)
{
    return resident.own_bytes + resident.file_bytes;
}

static void publish(struct bf_memory *memory)
{
    memory->usage->page_faults = (uint64_t)(memory->earlier_faults + faults_for(memory->now));
    bf_hub_lock(memory->hub);
    bf_hub_set_resident(memory->hub, memory->usage, memory->now.own_bytes, memory->now.file_bytes);
    bf_hub_unlock(memory->hub);
}

static void scan(struct bf_memory *memory)
{
    int64_t start_time = bf_host_time();
    uint64_t host_bytes = host_resident_bytes(memory);
    struct resident resident;
    if (!measure(memory, (struct range){0, UINT64_MAX}, &resident))
        return;
    memory->now = resident;
    if (total(resident) > total(memory->peak))
        memory->peak = resident;
    memory->emulator_bytes = host_bytes - MIN(host_bytes, total(resident));
    memory->next_scan_time = start_time + (bf_host_time() - start_time) * SCAN_SHARE;
    publish(memory);
}

/* The whole process's size is cheap to ask for, and the program cannot grow without it. */
static bool has_outgrown(const struct bf_memory *memory, struct resident resident)
{
    uint64_t bytes = total(resident);
    return host_resident_bytes(memory) > memory->emulator_bytes + bytes + MAX(bytes / GROWTH_SHARE, LEAST_GROWTH_BYTES);
}

void bf_memory_sample(struct bf_memory *memory, bool certainly)
{
    bf_memory_lock(memory);
    if (certainly || (bf_host_time() >= memory->next_scan_time && has_outgrown(memory, memory->now)))
        scan(memory);
    bf_memory_unlock(memory);
}

void bf_memory_fork(struct bf_memory *memory, struct bf_usage_record *usage)
{
    memory->usage = usage;
    memory->forked = true;
    memory->emulator_bytes += memory->now.own_bytes;
    memory->now = memory->peak = (struct resident){0};
    memory->earlier_faults = 0;
}

static void release(struct bf_memory *memory, struct range range)
{
    struct resident gone;
    if (range.start >= range.end || !measure(memory, range, &gone) || total(gone) == 0)
        return;
    if (has_outgrown(memory, memory->peak))
        scan(memory);
    memory->earlier_faults += faults_for(gone);
    memory->now.own_bytes -= MIN(memory->now.own_bytes, gone.own_bytes);
    memory->now.file_bytes -= MIN(memory->now.file_bytes, gone.file_bytes);
    publish(memory);
}

static void shrink_heap(struct bf_memory *memory, uint64_t end)
{
    struct range range = {range_of(memory, end, 0).end, range_of(memory, memory->heap_end, 0).end};
    if (end < memory->heap_start)
        return;
    release(memory, range);
    set_range(memory->ranges, range, false);
    memory->heap_end = MIN(memory->heap_end, end);
}

void bf_memory_call(struct bf_memory *memory, enum bf_call_kind kind, const struct bf_system_call *call)
{
    const uint64_t *arguments = call->arguments;
    struct range range = range_of(memory, arguments[0], arguments[1]);
    bf_memory_lock(memory);
    if (kind == BF_CALL_MUNMAP || (kind == BF_CALL_MMAP && (arguments[3] & MAP_FIXED)) ||
        (kind == BF_CALL_MADVISE && arguments[2] == MADV_DONTNEED))
        release(memory, range);
    else if (kind == BF_CALL_MREMAP)
        release(memory, (struct range){range_of(memory, arguments[0], arguments[2]).end, range.end});
    else if (kind == BF_CALL_BRK)
        shrink_heap(memory, word(memory, arguments[0]));
    /* Once the call is made, another thread may be given the same addresses. */
    if ((kind == BF_CALL_MUNMAP || kind == BF_CALL_MREMAP) && range.start == word(memory, arguments[0]))
        set_range(memory->ranges, range, false);
    bf_memory_unlock(memory);
}

static void move_heap_end(struct bf_memory *memory, uint64_t end)
{
    if (memory->heap_end && end > memory->heap_end)
        set_range(memory->ranges, range_of(memory, memory->heap_end, end - memory->heap_end), true);
    if (!memory->heap_end)
        memory->heap_start = end;
    memory->heap_end = end;
}

void bf_memory_return(struct bf_memory *memory, enum bf_call_kind kind, const struct bf_system_call *call,
                      int64_t result)
{
    const uint64_t *arguments = call->arguments;
    bool failed = bf_call_failed(result);
    bf_memory_lock(memory);
    if (kind == BF_CALL_MMAP && !failed)
        set_range(memory->ranges, range_of(memory, result, arguments[1]), arguments[2] != PROT_NONE);
    else if ((kind == BF_CALL_MPROTECT && !failed && arguments[2] != PROT_NONE) ||
             (kind == BF_CALL_MREMAP && result == -ENOMEM))
        set_range(memory->ranges, range_of(memory, arguments[0], arguments[1]), true);
    else if (kind == BF_CALL_MREMAP && !failed)
        set_range(memory->ranges, range_of(memory, result, arguments[2]), true);
    else if (kind == BF_CALL_BRK && !failed)
        move_heap_end(memory, word(memory, result));
    bf_memory_unlock(memory);
}

static bool read_program_header(const struct bf_guest *guest, uint64_t table, unsigned index, Elf64_Phdr *header)
{
    if (bf_guest_word_bytes(guest) == 8)
        return bf_guest_read(guest, table + index * sizeof *header, header, sizeof *header);
    Elf32_Phdr narrow = {0};
    bool read = bf_guest_read(guest, table + index * sizeof narrow, &narrow, sizeof narrow);
    *header = (Elf64_Phdr){.p_type = narrow.p_type, .p_vaddr = narrow.p_vaddr, .p_memsz = narrow.p_memsz};
    return read;
}

/* The program headers are in the first page of the first segment, unless one of them says where they are. */
static void add_segments(struct bf_memory *memory, uint64_t table, unsigned count)
{
    Elf64_Phdr header;
    uint64_t bias = 0;
    bool placed = false;
    for (unsigned i = 0; i < MIN(count, MOST_HEADERS) && read_program_header(memory->guest, table, i, &header); i++) {
        if (!placed && (header.p_type == PT_PHDR || header.p_type == PT_LOAD)) {
            bias = table / BF_PAGE_BYTES * BF_PAGE_BYTES - header.p_vaddr / BF_PAGE_BYTES * BF_PAGE_BYTES;
            placed = true;
        }
        if (header.p_type == PT_LOAD)
            set_range(memory->ranges, range_of(memory, bias + header.p_vaddr, header.p_memsz), true);
    }
}

static void add_loader(struct bf_memory *memory, uint64_t base)
{
    union {
        Elf32_Ehdr narrow;
        Elf64_Ehdr wide;
    } header;
    if (!base || !bf_guest_read(memory->guest, base, &header, sizeof header))
        return;
    if (bf_guest_word_bytes(memory->guest) == 8)
        add_segments(memory, base + header.wide.e_phoff, header.wide.e_phnum);
    else
        add_segments(memory, base + header.narrow.e_phoff, header.narrow.e_phnum);
}

void bf_memory_add_image(struct bf_memory *memory, uint64_t vector)
{
    uint64_t size = bf_guest_word_bytes(memory->guest), values[AT_BASE + 1] = {0}, type;
    for (uint64_t at = vector; bf_guest_read_word(memory->guest, at, &type) && type != AT_NULL; at += 2 * size)
        if (type < G_N_ELEMENTS(values))
            bf_guest_read_word(memory->guest, at + size, &values[type]);
    bf_memory_lock(memory);
    add_segments(memory, values[AT_PHDR], values[AT_PHNUM]);
    add_loader(memory, values[AT_BASE]);
    set_range(memory->ranges, range_of(memory, vector - STACK_BYTES, STACK_BYTES), true);
    bf_memory_unlock(memory);
}
