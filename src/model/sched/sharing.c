/* Threads are a fluid: one may have part of a core, or parts of several. */
#include "model/sched/sharing.h"

#include <glib.h>
#include <math.h>

enum { MASK_BITS = 64, MOST_PASSES = 4, MOST_NEWTON_STEPS = 12 };
/* Relative errors at which the two searches stop, and a share of a core that is only rounding. */
static const double queue_tolerance = 1e-4, demand_tolerance = 0.01, crumb = 1e-9;

/* Cores that are alike, and that the same masks allow. */
struct pool {
    unsigned cluster;
    uint64_t cpus;
    double cores, free;
};

struct pools {
    struct pool each[BF_MAX_CLUSTERS * MASK_BITS]; /* fastest first */
    unsigned count;
};

/* `weight` users, each of which would take `load` of a resource. */
struct user {
    double weight, load;
    struct bf_job *job;
};

struct bf_sharing {
    const struct bf_topology *machine;
    const struct bf_prices *prices;
    const struct bf_effort *crowded[BF_MAX_CLUSTERS];
    uint64_t all_cpus;
    struct pools by_cluster, by_cpu; /* the first is quicker, and serves while no job is pinned */
    double busy_cores[BF_MAX_CLUSTERS];
    struct user *users;
    unsigned user_room;
};

struct bf_sharing *bf_sharing_new(const struct bf_topology *machine, const struct bf_prices *prices)
{
    struct bf_sharing *sharing = g_new0(struct bf_sharing, 1);
    sharing->machine = machine;
    sharing->prices = prices;
    unsigned number = machine->cores;
    for (unsigned cluster = 0; cluster < machine->cluster_count; cluster++) {
        unsigned cores = machine->clusters[cluster].cores, pools = MIN(cores, MASK_BITS);
        number -= cores;
        sharing->by_cluster.each[sharing->by_cluster.count++] = (struct pool){cluster, UINT64_MAX, cores, 0};
        for (unsigned i = 0; i < pools; i++) {
            uint64_t cpu = 1ULL << (number + i) % MASK_BITS;
            sharing->by_cpu.each[sharing->by_cpu.count++] = (struct pool){cluster, cpu, (double)cores / pools, 0};
            sharing->all_cpus |= cpu;
        }
    }
    return sharing;
}

void bf_sharing_free(struct bf_sharing *sharing)
{
    g_free(sharing->users);
    g_free(sharing);
}

uint64_t bf_sharing_cpus(const struct bf_sharing *sharing, uint64_t mask)
{
    if (!mask)
        return sharing->all_cpus;
    if (mask & sharing->all_cpus)
        return mask & sharing->all_cpus;
    uint64_t wrapped = 0;
    for (; mask; mask &= mask - 1)
        wrapped |= 1ULL << __builtin_ctzll(mask) % sharing->machine->cores;
    return wrapped;
}

/* Each user queues in proportion to its use, and so takes 1 + X * load times as long. Returns the X at which they take
 * `capacity` together. Newton's method on the sum's inverse is exact at once for equal users. */
static double queueing(const struct user *users, unsigned count, double capacity)
{
    double x = 0;
    for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
        double sum = 0, slope = 0;
        for (const struct user *user = users; user < users + count; user++) {
            double load = user->load / (1 + x * user->load);
            sum += user->weight * load;
            slope += user->weight * load * load;
        }
        if (!(sum > capacity * (1 + queue_tolerance) && slope > 0))
            break;
        x += (sum / capacity - 1) * sum / slope;
    }
    return x;
}

static int by_lock(const void *left, const void *right)
{
    uint32_t a = ((const struct user *)left)->job->lock, b = ((const struct user *)right)->job->lock;
    return (a > b) - (a < b);
}

/* Each instance has locks of its own. A thread that waits for one leaves its core to others. */
static void set_demands(struct bf_sharing *sharing, struct bf_job **jobs, unsigned count)
{
    struct user *users = sharing->users;
    unsigned length = 0;
    double all = 0;
    bool sorted = true;
    for (unsigned i = 0; i < count; i++) {
        struct bf_job *job = jobs[i];
        job->demand = job->work_seconds / bf_job_seconds(job);
        job->lock_delay = 1;
        if (!job->lock)
            continue;
        sorted &= !length || users[length - 1].job->lock <= job->lock;
        users[length] = (struct user){1, job->demand * job->locked_share, job};
        all += users[length++].load;
    }
    if (all <= 1)
        return;
    if (!sorted)
        qsort(users, length, sizeof *users, by_lock);
    for (unsigned first = 0, end = 0; first < length; first = end) {
        while (end < length && users[end].job->lock == users[first].job->lock)
            end++;
        double x = queueing(users + first, end - first, 1);
        for (struct user *user = users + first; user < users + end; user++) {
            user->job->lock_delay = 1 + x * user->load;
            user->job->demand /= user->job->lock_delay;
        }
    }
}

/* Those with the fewest CPUs to choose from choose first. */
static int by_precedence(const void *left, const void *right)
{
    const struct bf_job *a = *(struct bf_job *const *)left, *b = *(struct bf_job *const *)right;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->cpus == b->cpus)
        return (a->arrival > b->arrival) - (a->arrival < b->arrival);
    int wider = __builtin_popcountll(a->cpus) - __builtin_popcountll(b->cpus);
    return wider ? wider : a->cpus < b->cpus ? -1 : 1;
}

static double free_cores(const struct pools *pools, uint64_t cpus)
{
    double cores = 0;
    for (const struct pool *pool = pools->each; pool < pools->each + pools->count; pool++)
        cores += pool->cpus & cpus ? pool->free : 0;
    return cores;
}

static void take_cores(struct bf_sharing *sharing, struct pools *pools, struct bf_job *job, double cores)
{
    memset(job->cores, 0, sizeof job->cores);
    for (struct pool *pool = pools->each; cores > 0 && pool < pools->each + pools->count; pool++) {
        if (!(pool->cpus & job->cpus) || pool->free < crumb)
            continue;
        double taken = cores < pool->free + crumb ? cores : pool->free;
        pool->free = MAX(pool->free - taken, 0);
        job->cores[pool->cluster] += taken;
        sharing->busy_cores[pool->cluster] += taken;
        cores -= taken;
    }
}

/* The jobs from `first` on that have its mask. Returns their end. */
static unsigned group_of(struct bf_job **jobs, unsigned first, unsigned count, double *demand)
{
    unsigned end = first;
    for (*demand = 0; end < count && jobs[end]->cpus == jobs[first]->cpus; end++)
        *demand += jobs[end]->demand;
    return end;
}

/* Jobs of one priority. If they ask for more than is free, each group with one mask gets the same part of what it could
 * use, and each job the same part of its group's. */
static void place_equals(struct bf_sharing *sharing, struct pools *pools, struct bf_job **jobs, unsigned count)
{
    double instances = sharing->machine->instances, usable = 0, demand, fair = 1;
    if (jobs[0]->cpus != jobs[count - 1]->cpus) {
        uint64_t cpus = 0;
        for (unsigned first = 0, end; first < count; first = end) {
            end = group_of(jobs, first, count, &demand);
            usable += fmin(demand * instances, free_cores(pools, jobs[first]->cpus));
            cpus |= jobs[first]->cpus;
        }
        fair = fmin(free_cores(pools, cpus) / usable, 1);
    }
    for (unsigned first = 0, end; first < count; first = end) {
        end = group_of(jobs, first, count, &demand);
        double asked = demand * instances, free = free_cores(pools, jobs[first]->cpus);
        double given = MIN(asked, free) * (end < count ? fair : 1);
        bool starved = given < asked * (1 - crumb);
        for (unsigned i = first; i < end; i++) {
            jobs[i]->starved = starved;
            take_cores(sharing, pools, jobs[i], jobs[i]->demand * instances * (starved ? given / asked : 1));
        }
    }
}

static void place(struct bf_sharing *sharing, struct pools *pools, struct bf_job **jobs, unsigned count)
{
    memset(sharing->busy_cores, 0, sizeof sharing->busy_cores);
    for (unsigned i = 0; i < pools->count; i++)
        pools->each[i].free = pools->each[i].cores;
    for (unsigned first = 0, end = 0; first < count; first = end) {
        while (end < count && jobs[end]->priority == jobs[first]->priority)
            end++;
        place_equals(sharing, pools, jobs + first, end - first);
    }
}

static struct bf_effort effort_on(struct bf_sharing *sharing, unsigned cluster, size_t stretch)
{
    const struct bf_prices *prices = sharing->prices;
    unsigned crowd = sharing->machine->clusters[cluster].crowd;
    if (cluster == 0 && (crowd == 1 || sharing->busy_cores[0] <= 1))
        return prices->alone[stretch];
    if (!sharing->crowded[cluster])
        sharing->crowded[cluster] = prices->crowded(prices->context, cluster);
    struct bf_effort crowded = sharing->crowded[cluster][stretch];
    return cluster ? crowded : bf_effort_among(prices->alone[stretch], crowded, sharing->busy_cores[0], crowd);
}

/* Returns true if each job's demand was reckoned from about the right cost. */
static bool set_rates(struct bf_sharing *sharing, struct bf_job **jobs, unsigned count)
{
    struct user *users = sharing->users;
    double traffic = 0, heaviest = 0;
    for (unsigned i = 0; i < count; i++) {
        struct bf_job *job = jobs[i];
        double cores = 0, speed = 0, bytes = 0;
        for (unsigned cluster = 0; cluster < sharing->machine->cluster_count; cluster++) {
            if (!(job->cores[cluster] > 0))
                continue;
            struct bf_effort effort = effort_on(sharing, cluster, job->stretch);
            double rate = effort.seconds > 0 ? job->cores[cluster] / effort.seconds : 0;
            cores += job->cores[cluster];
            speed += rate;
            bytes += rate * effort.dram_bytes;
        }
        users[i] = (struct user){cores, cores > 0 ? bytes / cores : 0, job};
        if (speed > 0)
            job->work_seconds = cores / speed;
        traffic += bytes;
        heaviest = MAX(heaviest, users[i].load);
    }
    double slowdown = bf_dram_slowdown(sharing->machine, traffic, heaviest);
    double x = slowdown > 1 + queue_tolerance ? queueing(users, count, traffic / slowdown) : 0;
    bool settled = true;
    for (const struct user *user = users; user < users + count; user++) {
        struct bf_job *job = user->job;
        job->work_seconds *= 1 + x * user->load;
        job->rate = 1 / (bf_job_seconds(job) * job->lock_delay);
        settled &= fabs(job->work_seconds * job->rate - job->demand) <= demand_tolerance * job->demand;
        job->starved &= job->demand > 0;
        if (job->starved)
            job->rate = fmin(job->rate, user->weight / sharing->machine->instances / job->work_seconds);
    }
    return settled;
}

void bf_share(struct bf_sharing *sharing, struct bf_job **jobs, unsigned count)
{
    if (count == 1 && sharing->machine->instances == 1 && jobs[0]->cpus == sharing->all_cpus) {
        jobs[0]->work_seconds = sharing->prices->alone[jobs[0]->stretch].seconds;
        jobs[0]->rate = 1 / bf_job_seconds(jobs[0]);
        jobs[0]->starved = false;
        return;
    }
    if (count > sharing->user_room) {
        sharing->user_room = 2 * count;
        sharing->users = g_renew(struct user, sharing->users, sharing->user_room);
    }
    bool sorted = true, pinned = false;
    for (unsigned i = 0; i < count; i++) {
        sorted &= i == 0 || by_precedence(jobs + i - 1, jobs + i) <= 0;
        pinned |= jobs[i]->cpus != sharing->all_cpus;
    }
    if (!sorted)
        qsort(jobs, count, sizeof(struct bf_job *), by_precedence);
    /* The share of a core that a job with waits in it needs depends on the core, and the core on that share. */
    bool settled = false;
    for (int pass = 0; pass < MOST_PASSES && !settled; pass++) {
        set_demands(sharing, jobs, count);
        place(sharing, pinned ? &sharing->by_cpu : &sharing->by_cluster, jobs, count);
        settled = set_rates(sharing, jobs, count);
    }
}
