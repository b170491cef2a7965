/* mapped_files.h: what a process writes to storage through shared mappings. */
#pragma once

#include "plugin/accounts/descriptors.h"
#include "plugin/devices.h"

/* `file` is NULL unless the mapping is shared, and of a file on storage. */
void bf_mapped_files_note(const struct bf_guest *guest, uint64_t start, uint64_t bytes,
                          const struct bf_descriptor *file, bool is_writable);
/* Call these as a thread enters a system call, and as it leaves. The first gives the bytes that it has dirtied between.
 */
uint64_t bf_mapped_files_collect(void);
void bf_mapped_files_resume(void);
/* The dirty bytes that a sync of that file flushes, or one of all files if it is NULL. */
uint64_t bf_mapped_files_flush(const struct bf_descriptor *file);
void bf_mapped_files_sync(uint64_t address, uint64_t bytes, struct bf_device_request *request);
