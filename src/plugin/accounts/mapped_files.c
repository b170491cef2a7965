/* The plugin does not see every store, but the host counts the pages of files that each thread dirties. */
#include "plugin/accounts/mapped_files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { KEPT = 64, SECTOR_BYTES = 512 };

static struct {
    struct bf_range range;
    uint64_t file;
} mappings[KEPT];
static _Atomic unsigned mappings_made;
static _Atomic uint64_t dirty_bytes; /* of them all */
static _Thread_local long sectors_seen = -1;

static bool is_mapped(const struct bf_descriptor *file)
{
    for (unsigned i = 0; i < MIN(mappings_made, KEPT); i++)
        if (mappings[i].file == file->file)
            return true;
    return false;
}

/* The host may cache a file in folios of megabytes, and counts a whole one when a byte of it is written. So it is made
 * to drop them, and to read the file back a page at a time. */
static void cache_by_page(const struct bf_descriptor *file, void *memory, uint64_t bytes)
{
    madvise(memory, bytes, MADV_RANDOM);
    if (is_mapped(file))
        return;
    sync_file_range(file->number, 0, 0,
                    SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | SYNC_FILE_RANGE_WAIT_AFTER);
    posix_fadvise(file->number, 0, 0, POSIX_FADV_DONTNEED);
}

void bf_mapped_files_note(const struct bf_guest *guest, uint64_t start, uint64_t bytes,
                          const struct bf_descriptor *file, bool is_writable)
{
    if (file && is_writable)
        cache_by_page(file, bf_guest_pointer(guest, start), bytes);
    for (unsigned i = 0; i < MIN(mappings_made, KEPT); i++) {
        if (mappings[i].range.start >= start && mappings[i].range.end <= start + bytes) {
            mappings[i].range = (struct bf_range){0};
            mappings[i].file = 0;
        }
    }
    if (!file || (fcntl(file->number, F_GETFL) & O_ACCMODE) != O_RDWR)
        return;
    const unsigned place = mappings_made++ % KEPT;
    mappings[place].range = (struct bf_range){start, start + bytes};
    mappings[place].file = file->file;
    bf_mapped_files_resume();
}

void bf_mapped_files_resume(void)
{
    struct rusage usage;
    if (mappings_made && getrusage(RUSAGE_THREAD, &usage) == 0)
        sectors_seen = usage.ru_oublock;
}

uint64_t bf_mapped_files_collect(void)
{
    const long before = sectors_seen;
    bf_mapped_files_resume();
    const uint64_t bytes = before >= 0 && sectors_seen > before ? (uint64_t)(sectors_seen - before) * SECTOR_BYTES : 0;
    dirty_bytes += bytes;
    return bytes;
}

uint64_t bf_mapped_files_flush(const struct bf_descriptor *file)
{
    return !file || is_mapped(file) ? atomic_exchange(&dirty_bytes, 0) : 0;
}

void bf_mapped_files_sync(uint64_t address, uint64_t bytes, struct bf_device_request *request)
{
    for (unsigned i = 0; i < MIN(mappings_made, KEPT); i++) {
        if (address < mappings[i].range.start || address >= mappings[i].range.end)
            continue;
        const uint64_t dirty = atomic_exchange(&dirty_bytes, 0), flushed = MIN(dirty, MAX(bytes, BF_PAGE_BYTES));
        dirty_bytes += dirty - flushed;
        request->syncs++;
        request->synced_bytes += flushed;
        return;
    }
}
