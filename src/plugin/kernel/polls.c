#include "plugin/kernel/polls.h"

#include "plugin/kernel/files.h"

#include <errno.h>
#include <sys/select.h>

enum { SETS = 3 };

static const struct timespec no_time;

/* `files` become its lookout, and are freed. */
static long wait_for_any(struct bf_host_call *call, struct pollfd *files, nfds_t count, const sigset_t *mask)
{
    struct bf_wait *wait = &call->wait;
    sigset_t whole_mask;
    for (nfds_t i = 0; i < count; i++) {
        const struct bf_file file = files[i].fd < 0 ? (struct bf_file){0} : bf_file_identify(call->task, files[i].fd);
        wait->interests |= file.events | (files[i].events & POLLOUT ? BF_EVENT_ROOM : 0);
        wait->may_be_outside |= file.may_be_outside;
        /* It may be an epoll descriptor. */
        if (file.events == BF_EVENT_OTHER_FILE) {
            wait->interests |= BF_EVENT_ANY_FILE | BF_EVENT_ROOM;
            wait->may_be_outside |= bf_task_turns(call->task)->polls_outside;
        }
        wait->is_unsure |= !file.pipe;
    }
    /* With nothing to watch, it is only a way to sleep. */
    if (count == 0)
        wait->attempt = NULL;
    wait->is_for_input = true;
    wait->lookout = (struct bf_lookout){files, count, false};
    wait->mask = bf_signal_mask_of(mask, &whole_mask);
    long result = bf_host_call_wait(call, 0, BF_INTERRUPTS);
    g_free(files);
    return result;
}

/* Whether the call need not wait. It is ordered with the other threads' first. */
static bool is_ready(struct bf_host_call *call, bool (*attempt)(struct bf_wait *wait), bool has_mask)
{
    int64_t deadline = call->wait.deadline, now = bf_task_time(call->task);
    bf_task_attend(call->task, BF_BETWEEN_BLOCKS, deadline <= now ? BF_QUANTUM : BF_LEAST_SLACK);
    call->wait.attempt = attempt;
    return attempt(&call->wait) || (deadline <= now && !has_mask);
}

static bool try_ppoll(struct bf_wait *wait)
{
    struct bf_host_call *call = (struct bf_host_call *)wait;
    const long *a = call->arguments;
    struct timespec none = no_time;
    call->result = bf_host_call_try(call, (long[]){a[0], a[1], (long)&none, 0, a[4], 0});
    return call->result != 0;
}

long bf_ppoll_call(struct bf_host_call *call)
{
    const long *a = call->arguments;
    if (!call->task->actor || !bf_host_call_set_timeout(call, (struct timespec *)a[2]))
        return bf_host_call_make(call);
    long result =
        is_ready(call, try_ppoll, a[3])
            ? call->result
            : wait_for_any(call, g_memdup2((void *)a[0], a[1] * sizeof(struct pollfd)), a[1], (sigset_t *)a[3]);
    bf_host_call_get_time_left(call, (struct timespec *)a[2]);
    return result;
}

/* Of as many descriptors as the call has. */
static size_t set_bytes(const struct bf_host_call *call)
{
    return (call->arguments[0] + NFDBITS - 1) / NFDBITS * sizeof(fd_mask);
}

static bool try_pselect(struct bf_wait *wait)
{
    struct bf_host_call *call = (struct bf_host_call *)wait;
    const long *a = call->arguments;
    const fd_set *wanted = call->detail;
    struct timespec none = no_time;
    for (int set = 0; set < SETS; set++)
        if (a[1 + set])
            memcpy((void *)a[1 + set], &wanted[set], set_bytes(call));
    call->result = bf_host_call_try(call, (long[]){a[0], a[1], a[2], a[3], (long)&none, 0});
    return call->result != 0;
}

long bf_pselect_call(struct bf_host_call *call)
{
    static const short events[SETS] = {POLLIN, POLLOUT, POLLPRI};
    const long *a = call->arguments;
    if (!call->task->actor || (int)a[0] < 0 || (int)a[0] > FD_SETSIZE ||
        !bf_host_call_set_timeout(call, (struct timespec *)a[4]))
        return bf_host_call_make(call);
    call->arguments[0] = (int)a[0];
    fd_set wanted[SETS] = {0};
    for (int set = 0; set < SETS; set++)
        if (a[1 + set])
            memcpy(&wanted[set], (void *)a[1 + set], set_bytes(call));
    const sigset_t *mask = a[5] ? *(sigset_t **)a[5] : NULL;
    call->detail = wanted;
    long result;
    if (is_ready(call, try_pselect, mask)) {
        result = call->result;
    } else {
        struct pollfd *files = g_new(struct pollfd, SETS * a[0]);
        nfds_t count = 0;
        for (int descriptor = 0; descriptor < a[0]; descriptor++)
            for (int set = 0; set < SETS; set++)
                if (FD_ISSET(descriptor, &wanted[set]))
                    files[count++] = (struct pollfd){descriptor, events[set], 0};
        result = wait_for_any(call, files, count, mask);
    }
    bf_host_call_get_time_left(call, (struct timespec *)a[4]);
    return result;
}

static bool try_epoll(struct bf_wait *wait)
{
    struct bf_host_call *call = (struct bf_host_call *)wait;
    const long *a = call->arguments;
    call->result = bf_host_call_try(call, (long[]){a[0], a[1], a[2], 0, 0, a[5]});
    return call->result != 0;
}

long bf_epoll_call(struct bf_host_call *call)
{
    const long *a = call->arguments;
    const struct timespec timeout = bf_timespec_of((int)a[3] * 1000000LL);
    if (!call->task->actor)
        return bf_host_call_make(call);
    bf_host_call_set_timeout(call, (int)a[3] < 0 ? NULL : &timeout);
    if (is_ready(call, try_epoll, a[4]))
        return call->result;
    return wait_for_any(call, g_memdup2(&(struct pollfd){(int)a[0], POLLIN, 0}, sizeof(struct pollfd)), 1,
                        (sigset_t *)a[4]);
}
