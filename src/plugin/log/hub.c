#include "plugin/log/hub.h"

#include <errno.h>

int64_t bf_host_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

void bf_hub_init(struct bf_hub *hub)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&hub->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    hub->start_host_time = bf_host_time();
}

void bf_hub_lock(struct bf_hub *hub)
{
    if (pthread_mutex_lock(&hub->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&hub->lock);
}

void bf_hub_unlock(struct bf_hub *hub)
{
    pthread_mutex_unlock(&hub->lock);
}

/* Processes mostly map the same libraries, so only one's file pages are counted at a time. */
void bf_hub_set_resident(struct bf_hub *hub, struct bf_usage_record *process, uint64_t own_bytes, uint64_t file_bytes)
{
    if (process->exited)
        return;
    hub->own_bytes += own_bytes - process->own_bytes;
    process->own_bytes = own_bytes;
    process->file_bytes = file_bytes;
    hub->peak_bytes = MAX(hub->peak_bytes, hub->own_bytes + file_bytes);
}

void bf_hub_retire(struct bf_hub *hub, struct bf_usage_record *process)
{
    bf_hub_set_resident(hub, process, 0, 0);
    process->exited = true;
}

double bf_hub_common_share(const struct bf_hub *hub, unsigned cpus)
{
    if (hub->fetched_lines == 0 || cpus < 2)
        return 0;
    return MIN((double)hub->common_lines / (double)hub->fetched_lines / (cpus - 1), 1);
}
