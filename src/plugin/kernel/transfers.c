#include "plugin/kernel/transfers.h"

#include "plugin/accounts/descriptors.h"
#include "plugin/kernel/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

/* Any of the calls, as the arguments of sendmsg or recvmsg. */
struct transfer {
    struct bf_file file;
    struct pollfd watched;
    struct msghdr message;
    struct iovec single, *pieces; /* the second is a copy, once some have been written */
    int flags;
    size_t done;
};

static void describe(const struct bf_host_call *call, struct transfer *transfer)
{
    const long *a = call->arguments;
    transfer->single = (struct iovec){(void *)a[1], call->number == SYS_accept4 ? 1 : a[2]};
    transfer->message = (struct msghdr){.msg_iov = &transfer->single, .msg_iovlen = 1};
    if (call->number == SYS_readv || call->number == SYS_writev) {
        transfer->message = (struct msghdr){.msg_iov = (struct iovec *)a[1], .msg_iovlen = a[1] ? a[2] : 0};
    } else if (call->number == SYS_recvmsg || call->number == SYS_sendmsg) {
        transfer->message = *(const struct msghdr *)a[1];
        transfer->flags = (int)a[2];
    } else if (call->number == SYS_recvfrom || call->number == SYS_sendto) {
        transfer->flags = (int)a[3];
        transfer->message.msg_name = (void *)a[4];
        transfer->message.msg_namelen = a[5];
    }
}

static size_t bytes_of(const struct msghdr *message)
{
    size_t bytes = 0;
    for (size_t i = 0; message->msg_iov && i < MIN(message->msg_iovlen, IOV_MAX); i++)
        bytes += message->msg_iov[i].iov_len;
    return bytes;
}

static long wait_for(struct bf_host_call *call, struct transfer *transfer, int timeout_option)
{
    struct timeval limit = {0};
    if (transfer->file.is_socket)
        getsockopt(transfer->watched.fd, SOL_SOCKET, timeout_option, &limit, &(socklen_t){sizeof limit});
    bool is_timed = limit.tv_sec || limit.tv_usec;
    bf_host_call_set_timeout(call, is_timed ? &(struct timespec){limit.tv_sec, limit.tv_usec * 1000} : NULL);
    call->detail = transfer;
    call->wait.interests = transfer->file.events | (transfer->watched.events == POLLOUT ? BF_EVENT_ROOM : 0);
    call->wait.may_be_outside = transfer->file.may_be_outside;
    call->wait.is_unsure = !transfer->file.pipe;
    call->wait.lookout = (struct bf_lookout){&transfer->watched, 1, false};
    return bf_host_call_wait(call, -EAGAIN, is_timed ? BF_INTERRUPTS : BF_MAY_RESTART);
}

static bool is_readable(struct bf_wait *wait)
{
    return poll(wait->lookout.files, 1, 0) != 0;
}

static bool may_block(const struct transfer *transfer, int wrong_mode)
{
    int mode = fcntl(transfer->watched.fd, F_GETFL);
    return !(transfer->flags & (MSG_DONTWAIT | MSG_OOB | MSG_ERRQUEUE)) && !(mode & O_NONBLOCK) &&
           (mode & O_ACCMODE) != wrong_mode && bytes_of(&transfer->message) > 0;
}

/* A thread whose input came from outside at the same moment would seem to have waited for this one. */
static void announce(struct bf_task *task, const struct transfer *transfer, uint64_t events)
{
    if (!transfer->file.is_socket || bf_descriptor_of(transfer->watched.fd).peer != BF_PEER_OUTSIDE)
        bf_task_announce(task, events, BF_NO_PROCESS);
}

/* A reader that empties a pipe has needed all that was written. */
static void depend_on_writer(struct bf_task *task, const struct transfer *transfer)
{
    const struct bf_channel *channel = bf_file_channel(task, &transfer->file);
    int left = 0;
    if (channel && channel->key == transfer->file.pipe && ioctl(transfer->watched.fd, FIONREAD, &left) == 0 &&
        left == 0)
        bf_log_depend(&task->log, &channel->write, BF_LINK_ORDER, 0);
}

long bf_read_call(struct bf_host_call *call)
{
    struct bf_task *task = call->task;
    const int descriptor = (int)call->arguments[0];
    struct transfer transfer = {bf_file_identify(task, descriptor), {descriptor, POLLIN, 0}, .flags = 0};
    if (!transfer.file.events || !task->actor)
        return bf_host_call_make(call);
    describe(call, &transfer);
    bf_task_attend(task, BF_BETWEEN_BLOCKS, BF_LEAST_SLACK);
    call->wait.attempt = is_readable;
    call->wait.is_for_input = true;
    /* Another reader may take the input while this one is waking. */
    long result = 0;
    while (result == 0 && task->actor && poll(&transfer.watched, 1, 0) == 0 && may_block(&transfer, O_WRONLY))
        result = wait_for(call, &transfer, SO_RCVTIMEO);
    if (result < 0 || (result = bf_host_call_make(call)) < 0 || !task->actor)
        return result;
    const struct bf_timer *timer = bf_timers_find(&task->process->timers, BF_TIMER_DESCRIPTOR, descriptor);
    if (timer && timer->interval)
        bf_task_take_tick(task, timer->expired_at);
    task->arrival.bytes += transfer.file.may_be_outside ? result : 0;
    depend_on_writer(task, &transfer);
    announce(task, &transfer, BF_EVENT_ROOM);
    return result;
}

static void skip(struct transfer *transfer, size_t bytes)
{
    struct msghdr *message = &transfer->message;
    if (!transfer->pieces)
        message->msg_iov = transfer->pieces = g_memdup2(message->msg_iov, message->msg_iovlen * sizeof(struct iovec));
    message->msg_control = NULL;
    message->msg_controllen = 0;
    for (struct iovec *piece = message->msg_iov; bytes > 0; piece++) {
        size_t part = MIN(bytes, piece->iov_len);
        *piece = (struct iovec){(char *)piece->iov_base + part, piece->iov_len - part};
        bytes -= part;
    }
}

static void note_write(struct bf_task *task, const struct transfer *transfer)
{
    const struct bf_file *file = &transfer->file;
    struct bf_channel *channel = bf_file_channel(task, file);
    if (channel)
        *channel = (struct bf_channel){file->pipe, bf_task_moment(task)};
    if (file->may_be_outside)
        bf_task_hub(task)->outside_writes++;
    else
        bf_log_signal(&task->log);
    task->has_asked = file->may_be_outside && bf_descriptor_was_dialled(transfer->watched.fd);
    task->asked_descriptor = transfer->watched.fd;
    announce(task, transfer, file->events);
}

static bool write_some(struct bf_wait *wait)
{
    struct bf_host_call *call = (struct bf_host_call *)wait;
    struct transfer *transfer = call->detail;
    const struct msghdr *message = &transfer->message;
    const int descriptor = transfer->watched.fd;
    ssize_t bytes;
    int error;
    if (transfer->file.is_socket) {
        bytes = sendmsg(descriptor, message, transfer->flags | MSG_DONTWAIT);
        error = errno;
    } else {
        int mode = fcntl(descriptor, F_GETFL);
        fcntl(descriptor, F_SETFL, mode | O_NONBLOCK);
        bytes = writev(descriptor, message->msg_iov, (int)message->msg_iovlen);
        error = errno;
        fcntl(descriptor, F_SETFL, mode);
    }
    call->result = bytes < 0 ? -error : 0;
    if (bytes <= 0)
        return call->result != -EAGAIN;
    transfer->done += bytes;
    note_write(call->task, transfer);
    if ((size_t)bytes == bytes_of(message))
        return true;
    skip(transfer, bytes);
    return false;
}

long bf_write_call(struct bf_host_call *call)
{
    struct bf_task *task = call->task;
    const int descriptor = (int)call->arguments[0];
    struct transfer transfer = {bf_file_identify(task, descriptor), {descriptor, POLLOUT, 0}, .flags = 0};
    if (!transfer.file.events || !task->actor)
        return bf_host_call_make(call);
    describe(call, &transfer);
    bf_task_attend(task, BF_BETWEEN_BLOCKS, BF_LEAST_SLACK);
    /* Others would see the mode of a pipe that they share being changed. */
    bool is_own = transfer.file.is_socket || (transfer.file.pipe && !transfer.file.is_inherited &&
                                              (call->number == SYS_write || call->number == SYS_writev));
    if (!is_own || !may_block(&transfer, O_RDONLY)) {
        long result = bf_host_call_make(call);
        if (result >= 0)
            note_write(task, &transfer);
        return result;
    }
    call->wait.attempt = write_some;
    long result = wait_for(call, &transfer, SO_SNDTIMEO);
    if (result == -BF_QEMU_RESTART && !task->actor && transfer.done > 0) {
        ssize_t rest = writev(descriptor, transfer.message.msg_iov, (int)transfer.message.msg_iovlen);
        transfer.done += MAX(rest, 0);
    }
    g_free(transfer.pieces);
    return transfer.done > 0 ? (long)transfer.done : result;
}

long bf_connect_call(struct bf_host_call *call)
{
    if (!call->task->actor)
        return bf_host_call_make(call);
    bf_task_attend(call->task, BF_BETWEEN_BLOCKS, BF_LEAST_SLACK);
    long result = bf_host_call_make(call);
    bf_descriptor_set_dialled((int)call->arguments[0]);
    bf_task_hub(call->task)->outside_writes += result == 0 || result == -EINPROGRESS;
    bf_task_announce(call->task, BF_EVENT_SOCKET, BF_NO_PROCESS);
    return result;
}
