#include "plugin/kernel/files.h"

#include "plugin/log/hub.h"
#include "plugin/workarounds/imports.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { MEMORY_DEVICES = 1 }; /* the major number of /dev/null, /dev/zero and /dev/urandom */

static dev_t pipe_device;

static bool is_inherited(const struct bf_turns *turns, const struct stat *status)
{
    for (const struct bf_inherited_file *file = turns->inherited;
         file < turns->inherited + BF_INHERITED_FILES && file->inode; file++)
        if (file->inode == status->st_ino && file->device == status->st_dev)
            return true;
    return false;
}

static bool has_own_peer(const struct bf_hub *hub, int socket)
{
    struct ucred peer;
    int listens = 0;
    return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 && peer.pid > 0 &&
           hub->pids[peer.pid % BF_PIDS].pid == peer.pid &&
           getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, &listens, &(socklen_t){sizeof listens}) == 0 && !listens;
}

struct bf_file bf_file_identify(const struct bf_task *task, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) < 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) ||
        S_ISBLK(status.st_mode) || (S_ISCHR(status.st_mode) && major(status.st_rdev) == MEMORY_DEVICES))
        return (struct bf_file){0};
    struct bf_file file = {.events = BF_EVENT_OTHER_FILE,
                           .is_socket = S_ISSOCK(status.st_mode),
                           .is_inherited = is_inherited(bf_task_turns(task), &status),
                           .may_be_outside = S_ISCHR(status.st_mode)};
    if (file.is_socket) {
        file.events = BF_EVENT_SOCKET;
        file.may_be_outside = !has_own_peer(bf_task_hub(task), descriptor);
    } else if (S_ISFIFO(status.st_mode)) {
        file.events = 1ULL << (BF_FIRST_PIPE_EVENT + status.st_ino % (64 - BF_FIRST_PIPE_EVENT));
        file.pipe = status.st_ino;
        file.may_be_outside = status.st_dev != pipe_device;
    }
    file.may_be_outside |= file.is_inherited;
    return file;
}

struct bf_channel *bf_file_channel(const struct bf_task *task, const struct bf_file *file)
{
    return file->pipe ? &bf_task_hub(task)->channels[file->pipe % BF_CHANNELS] : NULL;
}

/* What an epoll descriptor stands for cannot be asked cheaply, so one such file makes every such wait a real one. */
static void poll_outside(struct bf_task *task)
{
    struct bf_turns *turns = bf_task_turns(task);
    bf_hub_lock(bf_task_hub(task));
    turns->polls_outside = true;
    for (unsigned i = 0; i < turns->count; i++) {
        struct bf_actor *actor = bf_turns_actor(turns, i);
        actor->may_be_outside |= (actor->interests & BF_EVENT_ANY_FILE) == BF_EVENT_ANY_FILE;
    }
    bf_hub_unlock(bf_task_hub(task));
}

static int own_epoll_ctl(int poller, int operation, int descriptor, struct epoll_event *event)
{
    struct bf_task *task = bf_own_task;
    int result = epoll_ctl(poller, operation, descriptor, event);
    if (result == 0 && operation == EPOLL_CTL_ADD && bf_task_is_on_board(task) && !bf_task_turns(task)->polls_outside &&
        bf_file_identify(task, descriptor).may_be_outside)
        poll_outside(task);
    return result;
}

void bf_files_start(void)
{
    struct stat status = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) == 0) {
        fstat(ends[0], &status);
        close(ends[0]);
        close(ends[1]);
    }
    pipe_device = status.st_dev;
    BF_REPLACE_IMPORT(epoll_ctl, own_epoll_ctl);
}
