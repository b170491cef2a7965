#include "plugin/timeline/files.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum { MEMORY_DEVICES = 1 }; /* the major number of /dev/null, /dev/zero and /dev/urandom */

union address {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
};

dev_t bf_anonymous_device(void)
{
    struct stat status = {0};
    int descriptor = eventfd(0, 0);
    if (descriptor >= 0) {
        fstat(descriptor, &status);
        close(descriptor);
    }
    return status.st_dev;
}

static bool are_on_one_host(const union address *a, const union address *b)
{
    return a->any.sa_family == AF_INET ? a->four.sin_addr.s_addr == b->four.sin_addr.s_addr
                                       : memcmp(&a->six.sin6_addr, &b->six.sin6_addr, sizeof a->six.sin6_addr) == 0;
}

/* Whether the peer is one of the program's processes, or has a port that one of them has used. */
static bool is_own_socket(struct bf_hub *hub, int descriptor)
{
    union address local = {0}, peer = {0};
    struct ucred owner;
    if (getsockname(descriptor, &local.any, &(socklen_t){sizeof local}) < 0)
        return false;
    if (local.any.sa_family == AF_UNIX)
        return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &owner, &(socklen_t){sizeof owner}) == 0 &&
               owner.pid > 0 && hub->tasks[owner.pid % BF_TASKS].id == owner.pid;
    if (local.any.sa_family != AF_INET && local.any.sa_family != AF_INET6)
        return false;
    /* Both families keep the port in the same place. */
    hub->own_ports[local.four.sin_port] = true;
    return getpeername(descriptor, &peer.any, &(socklen_t){sizeof peer}) == 0 && are_on_one_host(&local, &peer) &&
           hub->own_ports[peer.four.sin_port];
}

void bf_identify_file(struct bf_strand *strand, uint32_t descriptor)
{
    struct bf_timeline *timeline = strand->timeline;
    struct bf_wait *wait = &strand->wait;
    struct stat status;
    wait->file = BF_FILE_STORED;
    if (fstat((int)descriptor, &status) < 0)
        return;
    bool is_anonymous = status.st_dev == timeline->anonymous_device;
    wait->inode = status.st_ino;
    if (S_ISFIFO(status.st_mode))
        wait->file = BF_FILE_PIPE;
    else if (is_anonymous && descriptor < BF_TIMER_DESCRIPTORS && timeline->timer_intervals[descriptor] > 0)
        wait->file = BF_FILE_TIMER;
    else if (is_anonymous)
        wait->file = BF_FILE_EVENTS;
    else if (S_ISSOCK(status.st_mode))
        wait->file = is_own_socket(timeline->hub, (int)descriptor) ? BF_FILE_OWN_SOCKET : BF_FILE_OTHER_SOCKET;
    else if (S_ISCHR(status.st_mode) && major(status.st_rdev) != MEMORY_DEVICES)
        wait->file = BF_FILE_DEVICE;
}
