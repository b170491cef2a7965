#include "plugin/accounts/storage.h"

#include "plugin/log/hub.h"

#include <sys/stat.h>

enum { KEPT_MAPPINGS = 64 };

static struct bf_range stored_mappings[KEPT_MAPPINGS];
static _Atomic unsigned mappings_made;

static struct bf_ledger *ledger_of(const struct bf_task *task)
{
    return &task->process->board.run->ledger;
}

/* Needs the hub's lock. */
static struct bf_file_account *account_of(struct bf_ledger *ledger, const struct bf_descriptor *file)
{
    struct bf_file_account *account = &ledger->files[file->file % BF_LEDGER_FILES];
    if (account->key != file->file)
        *account = (struct bf_file_account){.key = file->file};
    if (account->era != ledger->era)
        account->dirty_bytes = 0;
    account->era = ledger->era;
    return account;
}

/* A disk's own device has no size to ask for. */
static uint64_t size_of(const struct bf_descriptor *file)
{
    struct stat status;
    return fstat(file->number, &status) == 0 && !S_ISBLK(status.st_mode) ? (uint64_t)status.st_size : UINT64_MAX;
}

void bf_storage_read(struct bf_task *task, const struct bf_descriptor *file, uint64_t bytes,
                     struct bf_device_request *request)
{
    struct bf_ledger *ledger = ledger_of(task);
    struct bf_hub *hub = bf_task_hub(task);
    request->loaded_bytes += bytes;
    if (task->log.paused)
        return;
    const uint64_t size = size_of(file);
    bf_hub_lock(hub);
    uint64_t *loaded = &account_of(ledger, file)->loaded_bytes[hub->began];
    const uint64_t fresh = MIN(bytes, size - MIN(*loaded, size));
    *loaded += fresh;
    ledger->distinct_loaded_bytes[hub->began] += fresh;
    bf_hub_unlock(hub);
    request->distinct_loaded_bytes += fresh;
}

void bf_storage_write(struct bf_task *task, const struct bf_descriptor *file, uint64_t bytes,
                      struct bf_device_request *request)
{
    struct bf_ledger *ledger = ledger_of(task);
    request->stored_bytes += bytes;
    bf_hub_lock(bf_task_hub(task));
    account_of(ledger, file)->dirty_bytes += bytes;
    ledger->dirty_bytes += bytes;
    bf_hub_unlock(bf_task_hub(task));
}

void bf_storage_sync(struct bf_task *task, const struct bf_descriptor *file, struct bf_device_request *request)
{
    struct bf_ledger *ledger = ledger_of(task);
    /* What was written over is flushed only once. */
    const uint64_t most = file ? size_of(file) : UINT64_MAX;
    bf_hub_lock(bf_task_hub(task));
    uint64_t dirty = ledger->dirty_bytes;
    if (file) {
        struct bf_file_account *account = account_of(ledger, file);
        dirty = account->dirty_bytes;
        account->dirty_bytes = 0;
    } else {
        ledger->era++;
    }
    ledger->dirty_bytes -= MIN(dirty, ledger->dirty_bytes);
    bf_hub_unlock(bf_task_hub(task));
    request->syncs++;
    request->synced_bytes += MIN(dirty, most);
}

void bf_storage_note_mapping(uint64_t start, uint64_t bytes, bool is_stored)
{
    for (unsigned i = 0; i < MIN(mappings_made, KEPT_MAPPINGS); i++)
        if (stored_mappings[i].start >= start && stored_mappings[i].end <= start + bytes)
            stored_mappings[i] = (struct bf_range){0};
    if (is_stored)
        stored_mappings[mappings_made++ % KEPT_MAPPINGS] = (struct bf_range){start, start + bytes};
}

/* Which pages are dirty cannot be told, so it is taken to flush one. */
void bf_storage_sync_mapping(uint64_t address, struct bf_device_request *request)
{
    for (unsigned i = 0; i < KEPT_MAPPINGS; i++) {
        if (address >= stored_mappings[i].start && address < stored_mappings[i].end) {
            request->syncs++;
            request->stored_bytes += BF_PAGE_BYTES;
            request->synced_bytes += BF_PAGE_BYTES;
            return;
        }
    }
}
