/* pipes.h: which write a read of a pipe needed, and which read made room for a write. These need the hub's lock. */
#pragma once

#include "profile/shared/timeline.h"

/* Linux's default. */
enum { BF_PIPE_BYTES = 65536 };

/* NULL unless the program has made the pipe or written to it. */
struct bf_pipe *bf_pipe_find(struct bf_hub *hub, uint64_t inode);
struct bf_pipe *bf_pipe_add(struct bf_hub *hub, uint64_t inode);

/* Before the call, so that the other end cannot see its effect first. */
void bf_pipe_begin(struct bf_pipe_end *end, const struct bf_moment *moment);
/* After the call. Each gives the moment that it needed, which may be of no thread. */
struct bf_moment bf_pipe_read(struct bf_pipe *pipe, uint64_t bytes);
struct bf_moment bf_pipe_write(struct bf_pipe *pipe, uint64_t bytes);
