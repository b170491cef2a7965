#include "plugin/timeline/pipes.h"

struct bf_pipe *bf_pipe_find(struct bf_hub *hub, uint64_t inode)
{
    struct bf_pipe *pipe = &hub->pipes[inode % BF_PIPES];
    return pipe->inode == inode ? pipe : NULL;
}

struct bf_pipe *bf_pipe_add(struct bf_hub *hub, uint64_t inode)
{
    struct bf_pipe *pipe = &hub->pipes[inode % BF_PIPES];
    if (pipe->inode != inode) {
        pipe->inode = inode;
        pipe->is_own = false;
        pipe->reads.bytes = pipe->reads.calls = pipe->writes.bytes = pipe->writes.calls = 0;
    }
    return pipe;
}

void bf_pipe_begin(struct bf_pipe_end *end, const struct bf_moment *moment)
{
    end->history[end->calls++ % BF_PIPE_HISTORY] = (struct bf_transfer){end->bytes, *moment};
}

/* The call that moved the byte at `offset`, or else the oldest that is remembered. */
static struct bf_transfer transfer_of(const struct bf_pipe_end *end, uint64_t offset)
{
    struct bf_transfer found = {0};
    for (uint64_t age = 1; age <= MIN(end->calls, BF_PIPE_HISTORY); age++)
        if ((found = end->history[(end->calls - age) % BF_PIPE_HISTORY]).offset <= offset)
            break;
    return found;
}

struct bf_moment bf_pipe_read(struct bf_pipe *pipe, uint64_t bytes)
{
    pipe->reads.bytes += bytes;
    return transfer_of(&pipe->writes, bytes ? pipe->reads.bytes - 1 : UINT64_MAX).moment;
}

struct bf_moment bf_pipe_write(struct bf_pipe *pipe, uint64_t bytes)
{
    pipe->writes.bytes += bytes;
    if (pipe->writes.bytes <= BF_PIPE_BYTES)
        return (struct bf_moment){0};
    uint64_t offset = pipe->writes.bytes - BF_PIPE_BYTES - 1;
    struct bf_transfer read = transfer_of(&pipe->reads, offset);
    /* A reader that is so far ahead held nothing up. */
    return read.offset <= offset ? read.moment : (struct bf_moment){0};
}
