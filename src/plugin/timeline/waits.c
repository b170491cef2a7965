#include "plugin/timeline/waits.h"

#include "plugin/timeline/files.h"
#include "plugin/timeline/hub.h"
#include "plugin/timeline/pipes.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The value that C libraries, Rust and Go give a mutex that has waiters. */
enum { CONTENDED = 2 };
/* A mutex that is freed within this many of its holder's instructions was held up only by the host's scheduler. */
enum { BRIEF_HOLD_INSTRUCTIONS = 20000 };
enum { EXPLAIN_INSTRUCTIONS = 300000 }; /* between a poll and the call that shows what it was for */
/* F_SETLKW64, which a 64-bit host's headers lack. */
enum { SETLKW_ON_32_BITS = 14 };
/* Starting or ending a process can take the emulator this long. */
static const int64_t spawn_delay = 50000000;
static const double nanosecond = 1e-9;

/* How a call ended. */
struct ending {
    int64_t result, time;
    int64_t idle_time; /* how long it blocked while no thread worked */
};

static long voluntary_switches(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

void bf_waits_flush(struct bf_strand *strand)
{
    if (strand->pending.idle_time > 0) {
        bf_track_wait_outside(&strand->track, (double)strand->pending.idle_time * nanosecond, 0);
        strand->arrival.time = strand->pending.end_time;
    }
    strand->pending.idle_time = 0;
}

static void depend(struct bf_strand *strand, const struct bf_moment *moment)
{
    if (moment->thread && moment->thread != strand->track.thread)
        strand->pending.idle_time = 0;
    bf_track_depend(&strand->track, moment);
}

static void add_pending(struct bf_strand *strand, const struct ending *ending)
{
    if (ending->idle_time > 0)
        strand->pending =
            (struct bf_pending){strand->pending.idle_time + ending->idle_time, ending->time, *strand->track.position};
}

static void nap(struct bf_strand *strand, const struct ending *ending, struct bf_intent intent, bool timed_out)
{
    const struct bf_hub *hub = strand->timeline->hub;
    int64_t elapsed = ending->time - strand->wait.start_time;
    /* Only part of a sleep may lie in the region. */
    if (strand->wait.start_time < hub->start_time) {
        intent.sleep = MIN(intent.sleep, ending->time - hub->start_time);
        intent.period = MIN(intent.period, ending->time - hub->start_time);
    }
    if (intent.anchored)
        bf_track_anchor(&strand->track, intent.anchor_position);
    if (intent.sleep <= 0 && intent.period <= 0)
        return;
    double period = intent.may_start_period ? BF_ANCHOR_SECONDS : (double)intent.period * nanosecond;
    bool slept = elapsed >= MAX(intent.sleep, intent.period) / 10;
    bool others_worked = ending->idle_time < elapsed / 2 || ending->time - hub->spawn_time < spawn_delay;
    bf_track_sleep(&strand->track, &(struct bf_nap){.sleep_seconds = (double)intent.sleep * nanosecond,
                                                    .period_seconds = period,
                                                    .timed_out = timed_out,
                                                    .covered = (slept && others_worked) || hub->command_ended,
                                                    .start_time = strand->wait.start_time,
                                                    .end_time = ending->time,
                                                    .last_stop = hub->last_stop});
}

static void count_deadline(struct bf_strand *strand, bool missed)
{
    strand->track.record->deadlines++;
    strand->track.record->missed_deadlines += missed;
}

/* The call's timeout has run its course. */
static void time_out(struct bf_strand *strand, const struct ending *ending, bool awaited_something)
{
    const struct bf_wait *wait = &strand->wait;
    uint64_t position = *strand->track.position;
    if (wait->timeout <= 0)
        return;
    bf_waits_flush(strand);
    struct bf_intent intent = wait->now ? bf_pacer_sleep_until(&strand->pacer, wait->timeout, wait->now, position)
                                        : bf_pacer_sleep_for(&strand->pacer, wait->timeout, position);
    if (intent.period)
        count_deadline(strand, wait->timeout < wait->now);
    nap(strand, ending, intent, awaited_something);
}

/* A repeating timer has woken the thread. */
static void tick(struct bf_strand *strand, const struct ending *ending, int64_t interval)
{
    if (!strand->last_tick_time)
        bf_track_anchor(&strand->track, *strand->track.position);
    else
        count_deadline(strand, strand->wait.start_time - strand->last_tick_time > interval * 3 / 2);
    strand->last_tick_time = ending->time;
    strand->pending.idle_time = 0;
    nap(strand, ending, (struct bf_intent){.period = interval}, false);
}

/* Sockets and eventfds are not told apart: the latest message is taken to be the one. False if there is none. */
static bool receive_message(struct bf_strand *strand)
{
    const struct bf_moment *message = &strand->timeline->hub->last_message;
    if (message->time < strand->last_message_time || !message->thread)
        return false;
    strand->last_message_time = message->time + 1;
    strand->pending.idle_time = 0;
    bf_track_depend(&strand->track, message);
    return true;
}

/* A source that the program has neither answered nor held up keeps its own time, so the next arrival is reckoned from
 * the last. Otherwise only the wait itself is sure not to be the emulator's doing. */
static void receive_from_outside(struct bf_strand *strand, const struct ending *ending)
{
    struct bf_arrival *arrival = &strand->arrival;
    const struct bf_hub *hub = strand->timeline->hub;
    if (strand->pending.idle_time > 0) {
        if (arrival->outside_writes == hub->outside_writes && arrival->bytes < BF_PIPE_BYTES / 2) {
            bf_track_wait_outside(&strand->track, 0, (double)(strand->pending.end_time - arrival->time) * nanosecond);
            strand->pending.idle_time = 0;
        }
        *arrival = (struct bf_arrival){strand->pending.end_time, hub->outside_writes, 0};
        bf_waits_flush(strand);
    }
    arrival->bytes += MAX(ending->result, 0);
}

static struct bf_thread_record *thread_at(const struct bf_strand *strand, bf_ref ref)
{
    return bf_arena_at(strand->timeline->arena, ref, sizeof(struct bf_thread_record));
}

static bool read_own_pipe(struct bf_strand *strand, const struct ending *ending)
{
    struct bf_pipe *pipe = bf_pipe_find(strand->timeline->hub, strand->wait.inode);
    if (!pipe)
        return false;
    struct bf_moment needed = bf_pipe_read(pipe, ending->result);
    const struct bf_thread_record *writer = thread_at(strand, needed.thread);
    /* The end of the data is the writer's closing the pipe, or ending. */
    bf_track_depend(&strand->track, writer && ending->result == 0 ? &writer->track.latest : &needed);
    strand->pending.idle_time = 0;
    return true;
}

static void end_read(struct bf_strand *strand, const struct bf_system_call *call, const struct ending *ending)
{
    add_pending(strand, ending);
    /* The peer may have been new when the call began. */
    if (strand->wait.file == BF_FILE_OTHER_SOCKET)
        bf_identify_file(strand, call->arguments[0]);
    enum bf_file_kind file = strand->wait.file;
    if (ending->result < 0 || (file == BF_FILE_PIPE && read_own_pipe(strand, ending)) ||
        ((file == BF_FILE_OWN_SOCKET || file == BF_FILE_EVENTS) && receive_message(strand)))
        return;
    if (file == BF_FILE_OWN_SOCKET)
        strand->pending.idle_time = 0;
    else if (file == BF_FILE_TIMER)
        tick(strand, ending, strand->timeline->timer_intervals[(uint32_t)call->arguments[0]]);
    else
        receive_from_outside(strand, ending);
}

static void end_write(struct bf_strand *strand, const struct ending *ending)
{
    struct bf_hub *hub = strand->timeline->hub;
    struct bf_pipe *pipe = strand->wait.file == BF_FILE_PIPE ? bf_pipe_find(hub, strand->wait.inode) : NULL;
    struct bf_moment needed = pipe ? bf_pipe_write(pipe, MAX(ending->result, 0)) : (struct bf_moment){0};
    if ((pipe && pipe->reads.calls > 0) || strand->wait.file == BF_FILE_OWN_SOCKET ||
        strand->wait.file == BF_FILE_EVENTS) {
        bf_track_signal(&strand->track);
        depend(strand, &needed);
        return;
    }
    hub->outside_writes++;
    if (!pipe || !pipe->is_own)
        add_pending(strand, ending);
}

/* The thread with this id has been waited for. */
static bool join(struct bf_strand *strand, int64_t id, bool is_process, int64_t now)
{
    struct bf_hub *hub = strand->timeline->hub;
    const struct bf_task *task = &hub->tasks[(uint32_t)id % BF_TASKS];
    const struct bf_thread_record *thread = id > 0 && task->id == id ? thread_at(strand, task->thread) : NULL;
    struct bf_process_record *process =
        thread ? bf_arena_at(strand->timeline->arena, thread->process, sizeof *process) : NULL;
    if (!process || (!is_process && (!thread->track.exited || process != strand->timeline->process)))
        return false;
    /* One that was killed could not say so itself. */
    if (is_process && kill((pid_t)id, 0) < 0)
        bf_hub_retire(hub, &process->usage, now);
    depend(strand, &thread->track.latest);
    return true;
}

static void end_child_wait(struct bf_strand *strand, const struct bf_system_call *call, const struct ending *ending)
{
    const struct bf_guest *guest = strand->timeline->guest;
    int32_t child = (int32_t)ending->result;
    if (strand->meaning.kind == BF_CALL_WAITID && ending->result == 0)
        bf_guest_read(guest, call->arguments[2] + (bf_guest_word_bytes(guest) == 8 ? 16 : 12), &child, sizeof child);
    if (!join(strand, child, true, ending->time))
        add_pending(strand, ending);
}

static int futex_command(const struct bf_system_call *call)
{
    return (int)call->arguments[1] & FUTEX_CMD_MASK;
}

static bool is_priority_lock(const struct bf_system_call *call)
{
    return futex_command(call) == FUTEX_LOCK_PI || futex_command(call) == FUTEX_LOCK_PI2;
}

static bool is_futex_wait(const struct bf_system_call *call)
{
    int command = futex_command(call);
    return command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_WAIT_REQUEUE_PI ||
           is_priority_lock(call);
}

static bool is_mutex_wait(const struct bf_system_call *call)
{
    return (uint32_t)call->arguments[2] == CONTENDED || is_priority_lock(call);
}

/* FUTEX_LOCK_PI is older than the flag, and always takes the time of day. */
static clockid_t futex_clock(const struct bf_system_call *call)
{
    bool is_real = (call->arguments[1] & FUTEX_CLOCK_REALTIME) || futex_command(call) == FUTEX_LOCK_PI;
    return is_real ? CLOCK_REALTIME : CLOCK_MONOTONIC;
}

static bool waits_for_file_lock(const struct bf_system_call *call)
{
    int command = (int)call->arguments[1];
    return command == F_SETLKW || command == SETLKW_ON_32_BITS || command == F_OFD_SETLKW;
}

/* A futex that processes share is found only if it has the same address in each, as after a fork. */
static uint64_t futex_key(const struct bf_strand *strand, const struct bf_system_call *call)
{
    bool is_private = call->arguments[1] & FUTEX_PRIVATE_FLAG;
    return call->arguments[0] ^ (is_private ? (uint64_t)strand->timeline->process->pid << 44 : 0);
}

static bool was_held_briefly(const struct bf_strand *strand, const struct bf_moment *wake)
{
    for (int i = 0; i < BF_WATCHED_THREADS; i++) {
        const struct bf_track *holder = strand->timeline->watched[i];
        if (holder && holder->thread == wake->thread)
            return wake->position < strand->wait.positions[i] + BRIEF_HOLD_INSTRUCTIONS;
    }
    return false;
}

static void end_futex_wait(struct bf_strand *strand, const struct bf_system_call *call, const struct ending *ending)
{
    if (ending->result == -ETIMEDOUT) {
        time_out(strand, ending, true);
        return;
    }
    /* To join a thread is to wait while a word still holds its id. */
    if ((ending->result < 0 && ending->result != -EAGAIN) ||
        join(strand, (int32_t)call->arguments[2], false, ending->time))
        return;
    uint64_t key = futex_key(strand, call);
    const struct bf_futex *futex = &strand->timeline->hub->futexes[key % BF_FUTEXES];
    if (futex->key == key && !(is_mutex_wait(call) && was_held_briefly(strand, &futex->wake)))
        bf_track_depend(&strand->track, &futex->wake);
}

static void end_sleep(struct bf_strand *strand, const struct ending *ending)
{
    if (ending->result == 0)
        time_out(strand, ending, false);
    else if (ending->result == -EINTR && strand->timeline->signal_interval > 0)
        tick(strand, ending, strand->timeline->signal_interval);
    else
        add_pending(strand, ending);
}

static void end_pause(struct bf_strand *strand, const struct ending *ending)
{
    if (ending->result == -EAGAIN)
        time_out(strand, ending, true);
    else if (strand->timeline->signal_interval > 0 && (ending->result > 0 || ending->result == -EINTR))
        tick(strand, ending, strand->timeline->signal_interval);
    else
        add_pending(strand, ending);
}

static int64_t clock_time(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Fills in the wait. False if the call cannot block. */
static bool describe_wait(struct bf_strand *strand, const struct bf_system_call *call)
{
    struct bf_wait *wait = &strand->wait;
    wait->now = 0;
    switch (strand->meaning.kind) {
    case BF_CALL_READ:
    case BF_CALL_WRITE:
    case BF_CALL_SEND_MANY:
        bf_identify_file(strand, call->arguments[0]);
        return wait->file != BF_FILE_STORED;
    case BF_CALL_FUTEX:
        if (!is_futex_wait(call))
            return false;
        if (futex_command(call) != FUTEX_WAIT)
            wait->now = clock_time(futex_clock(call));
        break;
    case BF_CALL_CLOCK_SLEEP:
        if (call->arguments[1] & TIMER_ABSTIME)
            wait->now = clock_time((clockid_t)call->arguments[0]);
        break;
    case BF_CALL_FCNTL:
        if (!waits_for_file_lock(call))
            return false;
        break;
    case BF_CALL_WAIT:
    case BF_CALL_CONNECT:
    case BF_CALL_POLL:
    case BF_CALL_PAUSE:
    case BF_CALL_SLEEP:
    case BF_CALL_WAIT4:
    case BF_CALL_WAITID:
        break;
    default:
        return false;
    }
    wait->timeout = bf_call_time(strand->timeline->guest, call, strand->meaning);
    return true;
}

/* Leaves word for whichever thread the call will wake, or will find has stopped. */
static void announce(struct bf_strand *strand, const struct bf_system_call *call)
{
    struct bf_timeline *timeline = strand->timeline;
    struct bf_hub *hub = timeline->hub;
    struct bf_wait *wait = &strand->wait;
    enum bf_call_kind kind = strand->meaning.kind;
    struct bf_pipe *pipe;
    if (kind == BF_CALL_FUTEX && !wait->begun) {
        uint64_t key = futex_key(strand, call);
        hub->futexes[key % BF_FUTEXES] = (struct bf_futex){key, strand->called};
    } else if (kind == BF_CALL_FUTEX && is_mutex_wait(call)) {
        for (int i = 0; i < BF_WATCHED_THREADS; i++)
            wait->positions[i] = timeline->watched[i] ? *timeline->watched[i]->position : 0;
    } else if (kind == BF_CALL_FUTEX && wait->timeout < 0) {
        hub->last_stop = strand->called;
    } else if (kind == BF_CALL_WRITE && wait->file == BF_FILE_PIPE) {
        bf_pipe_begin(&bf_pipe_add(hub, wait->inode)->writes, &strand->called);
    } else if (kind == BF_CALL_READ && wait->file == BF_FILE_PIPE && (pipe = bf_pipe_find(hub, wait->inode))) {
        bf_pipe_begin(&pipe->reads, &strand->called);
    } else if ((kind == BF_CALL_WRITE || kind == BF_CALL_SEND_MANY) && wait->file != BF_FILE_DEVICE) {
        hub->last_message = strand->called;
    } else if (kind == BF_CALL_CONNECT) {
        hub->outside_writes++;
    }
}

void bf_waits_call(struct bf_strand *strand, const struct bf_system_call *call)
{
    struct bf_hub *hub = strand->timeline->hub;
    struct bf_usage_record *usage = &strand->timeline->process->usage;
    struct bf_wait *wait = &strand->wait;
    wait->begun = describe_wait(strand, call);
    if (!wait->begun && strand->meaning.kind != BF_CALL_FUTEX)
        return;
    wait->start_time = bf_hub_lock(hub);
    if (*strand->track.position - strand->pending.position > EXPLAIN_INSTRUCTIONS)
        bf_waits_flush(strand);
    announce(strand, call);
    if (wait->begun) {
        wait->start_idle_time = bf_hub_idle_time(hub, wait->start_time);
        bf_hub_set_working(hub, usage, usage->working - 1, wait->start_time);
    }
    bf_hub_unlock(hub);
    if (wait->begun)
        wait->switches = voluntary_switches();
}

static void end_wait(struct bf_strand *strand, const struct bf_system_call *call, const struct ending *ending)
{
    switch (strand->meaning.kind) {
    case BF_CALL_READ:
        end_read(strand, call, ending);
        break;
    case BF_CALL_WRITE:
    case BF_CALL_SEND_MANY:
        end_write(strand, ending);
        break;
    case BF_CALL_FUTEX:
        end_futex_wait(strand, call, ending);
        break;
    case BF_CALL_SLEEP:
    case BF_CALL_CLOCK_SLEEP:
        end_sleep(strand, ending);
        break;
    case BF_CALL_PAUSE:
        end_pause(strand, ending);
        break;
    case BF_CALL_WAIT4:
    case BF_CALL_WAITID:
        end_child_wait(strand, call, ending);
        break;
    default:
        /* With nothing to watch, a poll or a select is only a way to sleep. */
        if (strand->meaning.kind == BF_CALL_POLL && ending->result == 0)
            time_out(strand, ending, call->arguments[0] != 0);
        else if (strand->meaning.kind == BF_CALL_POLL && ending->result == -EINTR)
            end_pause(strand, ending);
        else
            add_pending(strand, ending);
    }
}

void bf_waits_return(struct bf_strand *strand, const struct bf_system_call *call, int64_t result)
{
    struct bf_hub *hub = strand->timeline->hub;
    struct bf_usage_record *usage = &strand->timeline->process->usage;
    struct bf_wait *wait = &strand->wait;
    if (!wait->begun) {
        if (strand->meaning.kind == BF_CALL_FUTEX && result > 0)
            bf_track_signal(&strand->track);
        return;
    }
    wait->begun = false;
    bool blocked = voluntary_switches() != wait->switches;
    struct ending ending = {.result = result, .time = bf_hub_lock(hub)};
    if (blocked)
        ending.idle_time =
            MIN(bf_hub_idle_time(hub, ending.time) - wait->start_idle_time, ending.time - hub->start_time);
    bf_hub_set_working(hub, usage, usage->working + 1, ending.time);
    end_wait(strand, call, &ending);
    bf_hub_unlock(hub);
}
