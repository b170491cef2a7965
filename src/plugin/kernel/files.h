/* files.h: what sort of file a descriptor is, as far as waiting for it goes. */
#pragma once

#include "plugin/board/task.h"

struct bf_file {
    uint64_t events; /* that may make it ready; 0 if it always is */
    uint64_t pipe;   /* its inode, if it is one */
    bool is_socket;
    bool is_inherited;   /* boardfit's caller has it too */
    bool may_be_outside; /* something outside the recording may be at its other end */
};

struct bf_file bf_file_identify(const struct bf_task *task, int descriptor);
/* The latest write to a pipe is kept, for a reader that does not have to wait. NULL for any other file. */
struct bf_channel *bf_file_channel(const struct bf_task *task, const struct bf_file *file);
/* Once, in each process. */
void bf_files_start(void);
