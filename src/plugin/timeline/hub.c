#include "plugin/timeline/hub.h"

#include <errno.h>

int64_t bf_host_time(void)
{
    return g_get_monotonic_time() * 1000;
}

void bf_hub_init(struct bf_hub *hub)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&hub->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    hub->start_time = hub->idle_since = bf_host_time();
}

int64_t bf_hub_lock(struct bf_hub *hub)
{
    if (pthread_mutex_lock(&hub->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&hub->lock);
    return bf_host_time();
}

void bf_hub_unlock(struct bf_hub *hub)
{
    pthread_mutex_unlock(&hub->lock);
}

int64_t bf_hub_idle_time(const struct bf_hub *hub, int64_t now)
{
    return hub->idle_time + (hub->working ? 0 : now - hub->idle_since);
}

void bf_hub_set_working(struct bf_hub *hub, struct bf_usage_record *process, uint32_t threads, int64_t now)
{
    if (process->exited)
        return;
    hub->idle_time = bf_hub_idle_time(hub, now);
    hub->idle_since = now;
    hub->working += threads - process->working;
    process->working = threads;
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

void bf_hub_retire(struct bf_hub *hub, struct bf_usage_record *process, int64_t now)
{
    bf_hub_set_working(hub, process, 0, now);
    bf_hub_set_resident(hub, process, 0, 0);
    process->exited = true;
}
