/* storage.h: what calls on files ask of the board's storage. Each adds to `request`. */
#pragma once

#include "plugin/accounts/descriptors.h"
#include "plugin/devices.h"

void bf_storage_read(struct bf_task *task, const struct bf_descriptor *file, uint64_t bytes,
                     struct bf_device_request *request);
void bf_storage_write(struct bf_task *task, const struct bf_descriptor *file, uint64_t bytes,
                      struct bf_device_request *request);
/* Of all files, if `file` is NULL. */
void bf_storage_sync(struct bf_task *task, const struct bf_descriptor *file, struct bf_device_request *request);

/* The program has mapped these addresses. `is_stored` tells whether its writes there reach a file in storage. */
void bf_storage_note_mapping(uint64_t start, uint64_t bytes, bool is_stored);
void bf_storage_sync_mapping(uint64_t address, struct bf_device_request *request);
