#include "plugin/timeline/files.h"
#include "plugin/timeline/hub.h"
#include "plugin/timeline/pipes.h"
#include "plugin/timeline/waits.h"

#include <sched.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICK_INSTRUCTIONS = 500000 };
static const int64_t sample_interval = 2000000;

/* The handlers of a fork take no argument. */
static struct bf_memory *memory_to_fork;

static void before_fork(void)
{
    bf_memory_before_fork(memory_to_fork);
}

static void after_fork(void)
{
    bf_memory_after_fork(memory_to_fork);
}

struct bf_timeline *bf_timeline_new(struct bf_arena *arena, const struct bf_guest *guest,
                                    struct bf_process_record *process)
{
    struct bf_run_record *run = bf_arena_root(arena);
    struct bf_timeline *timeline = g_new(struct bf_timeline, 1);
    *timeline = (struct bf_timeline){.arena = arena,
                                     .hub = &run->hub,
                                     .guest = guest,
                                     .process = process,
                                     .memory = bf_memory_new(guest, arena, process),
                                     .anonymous_device = bf_anonymous_device()};
    /* A program that has outlived boardfit has an arena of its own. */
    if (!run->hub.start_time)
        bf_hub_init(&run->hub);
    if (!run->hub.command_pid)
        run->hub.command_pid = process->pid;
    process->usage.phase = run->hub.phase;
    memory_to_fork = timeline->memory;
    pthread_atfork(before_fork, after_fork, after_fork);
    return timeline;
}

void bf_timeline_add_image(struct bf_timeline *timeline, uint64_t vector)
{
    bf_memory_add_image(timeline->memory, vector);
}

static uint64_t host_faults(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_minflt + usage.ru_majflt;
}

static void sample(struct bf_strand *strand, int64_t now, bool certainly)
{
    if (!certainly && now < strand->next_sample_time)
        return;
    strand->next_sample_time = now + sample_interval;
    strand->track.record->host_faults = host_faults() - strand->earlier_faults;
    bf_memory_sample(strand->timeline->memory, certainly);
}

/* Like the next five, needs the hub's lock. */
static struct bf_task *claim_task(struct bf_hub *hub, int32_t id)
{
    struct bf_task *task = &hub->tasks[(uint32_t)id % BF_TASKS];
    if (task->id != id)
        *task = (struct bf_task){.id = id};
    return task;
}

static void watch(struct bf_timeline *timeline, const struct bf_track *old, const struct bf_track *new)
{
    for (int i = 0; i < BF_WATCHED_THREADS; i++) {
        if (timeline->watched[i] == old) {
            timeline->watched[i] = new;
            return;
        }
    }
}

/* A parent learns its child's id only when the child may have started already. Until then, it has made no other. */
static struct bf_moment birth_of(struct bf_timeline *timeline, struct bf_task *task, int64_t now)
{
    struct bf_thread_record *before = bf_arena_at(timeline->arena, timeline->process->execed_by, sizeof *before);
    struct bf_process_record *replaced =
        before ? bf_arena_at(timeline->arena, before->process, sizeof *replaced) : NULL;
    if (!replaced || timeline->last_clone.thread)
        return task->birth.thread && !task->thread ? task->birth : timeline->last_clone;
    bf_hub_retire(timeline->hub, &replaced->usage, now);
    before->track.exited = true;
    return before->track.latest;
}

/* Nothing from before the region's beginning may be reckoned from. */
static void start_afresh(struct bf_strand *strand)
{
    const struct bf_hub *hub = strand->timeline->hub;
    strand->lap.open = false;
    strand->pending = (struct bf_pending){0};
    strand->arrival = (struct bf_arrival){hub->start_time, hub->turns > 0 ? hub->outside_writes : 0, 0};
    strand->earlier_faults = host_faults() - strand->track.record->host_faults;
    bf_pacer_restart(&strand->pacer);
}

static void start_track(struct bf_strand *strand, const struct bf_live_thread *thread, int64_t now)
{
    struct bf_hub *hub = strand->timeline->hub;
    bf_track_start(&strand->track, strand->timeline->arena, thread->record, &thread->instructions);
    bf_track_now(&strand->track, now);
    claim_task(hub, thread->record->tid)->thread = strand->track.thread;
    strand->track.record->phase = strand->phase = hub->phase;
    start_afresh(strand);
}

static void begin(struct bf_strand *strand, const struct bf_live_thread *thread, int64_t now)
{
    struct bf_timeline *timeline = strand->timeline;
    struct bf_usage_record *usage = &timeline->process->usage;
    struct bf_task *task = claim_task(timeline->hub, thread->record->tid);
    struct bf_moment birth = birth_of(timeline, task, now);
    start_track(strand, thread, now);
    bf_track_depend(&strand->track, &birth);
    bf_track_now(&strand->track, now);
    strand->last_message_time = birth.time;
    watch(timeline, NULL, &strand->track);
    bf_hub_set_working(timeline->hub, usage, usage->working + 1, now);
}

struct bf_strand *bf_strand_new(struct bf_timeline *timeline, const struct bf_live_thread *thread)
{
    struct bf_strand *strand = g_new0(struct bf_strand, 1);
    strand->timeline = timeline;
    begin(strand, thread, bf_hub_lock(timeline->hub));
    bf_hub_unlock(timeline->hub);
    return strand;
}

void bf_strand_free(struct bf_strand *strand)
{
    bf_hub_lock(strand->timeline->hub);
    watch(strand->timeline, &strand->track, NULL);
    strand->timeline->ended_instructions += *strand->track.position;
    bf_hub_unlock(strand->timeline->hub);
    g_free(strand);
}

void bf_strand_fork(struct bf_strand *strand, struct bf_process_record *process, const struct bf_live_thread *thread)
{
    struct bf_timeline *timeline = strand->timeline;
    timeline->process = process;
    timeline->last_clone = strand->called;
    timeline->signal_interval = 0;
    memset(timeline->watched, 0, sizeof timeline->watched);
    strand->pacer = (struct bf_pacer){0};
    strand->turns = 0;
    process->usage.phase = timeline->hub->phase;
    bf_memory_fork(timeline->memory, process);
    begin(strand, thread, bf_hub_lock(timeline->hub));
    bf_hub_unlock(timeline->hub);
}

/* Gives the page faults so far to the phase that is over. Finding them is slow, and needless if the host had none. */
static void close_phase(struct bf_timeline *timeline)
{
    struct bf_usage_record *usage = &timeline->process->usage;
    if (usage->phase == timeline->hub->phase)
        return;
    struct rusage host;
    getrusage(RUSAGE_SELF, &host);
    uint64_t faults = host.ru_minflt + host.ru_majflt;
    bf_memory_sample(timeline->memory, faults != timeline->faults_at_turn);
    bf_hub_lock(timeline->hub);
    timeline->faults_at_turn = faults;
    usage->faults_during[usage->phase] += (int64_t)(usage->page_faults - usage->faults_before);
    usage->faults_before = usage->page_faults;
    usage->phase = timeline->hub->phase;
    bf_hub_unlock(timeline->hub);
}

bool bf_strand_notices_turn(struct bf_strand *strand)
{
    uint32_t turns = strand->timeline->hub->turns;
    if (strand->turns == turns)
        return false;
    strand->turns = turns;
    strand->track.record->host_faults = host_faults() - strand->earlier_faults;
    close_phase(strand->timeline);
    return true;
}

void bf_strand_carry_on(struct bf_strand *strand, const struct bf_live_thread *thread)
{
    start_track(strand, thread, bf_hub_lock(strand->timeline->hub));
    strand->track.record->continues = true;
    bf_hub_unlock(strand->timeline->hub);
}

void bf_strand_pause(struct bf_strand *strand)
{
    int64_t now = bf_hub_lock(strand->timeline->hub);
    bf_waits_flush(strand);
    bf_track_pause(&strand->track, now);
    strand->phase = BF_PHASE_AFTER;
    bf_hub_unlock(strand->timeline->hub);
}

/* Regions follow one another, whichever threads do their work. */
void bf_strand_resume(struct bf_strand *strand)
{
    struct bf_hub *hub = strand->timeline->hub;
    bf_hub_lock(hub);
    bf_track_resume(&strand->track);
    strand->phase = strand->track.record->phase;
    strand->last_tick_time = 0;
    start_afresh(strand);
    bf_track_depend(&strand->track, &hub->region_end);
    bf_hub_unlock(hub);
}

/* The thread ends, and with it perhaps its process. An exec may yet fail. */
static void end(struct bf_strand *strand)
{
    struct bf_timeline *timeline = strand->timeline;
    struct bf_hub *hub = timeline->hub;
    struct bf_usage_record *usage = &timeline->process->usage;
    enum bf_call_kind kind = strand->meaning.kind;
    strand->track.record->host_faults = host_faults() - strand->earlier_faults;
    if (kind != BF_CALL_EXIT || gettid() == timeline->process->pid)
        bf_memory_sample(timeline->memory, true);
    int64_t now = bf_hub_lock(hub);
    bf_waits_flush(strand);
    bf_track_settle(&strand->track, &hub->last_stop, true);
    struct bf_moment last = bf_track_now(&strand->track, now);
    if (kind != BF_CALL_EXEC) {
        hub->last_stop = last;
        bf_track_exit(&strand->track);
        bf_hub_set_working(hub, usage, usage->working - 1, now);
    }
    if (kind == BF_CALL_EXIT_GROUP) {
        claim_task(hub, timeline->process->pid)->thread = strand->track.thread;
        bf_hub_retire(hub, usage, now);
        usage->ended_itself = true;
        hub->command_ended |= timeline->process->pid == hub->command_pid;
        hub->spawn_time = now;
    }
    bf_hub_unlock(hub);
}

static clockid_t clock_of(const struct bf_strand *strand, const struct bf_system_call *call)
{
    return strand->meaning.time_form == BF_TIME_TIMEVAL ? CLOCK_REALTIME : (clockid_t)call->arguments[0];
}

/* The clocks of other threads and processes have negative ids. */
static bool counts_cpu_time(clockid_t clock)
{
    return clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
}

void bf_strand_call(struct bf_strand *strand, const struct bf_system_call *call)
{
    struct bf_timeline *timeline = strand->timeline;
    strand->meaning = bf_call_meaning_of(call->number);
    enum bf_call_kind kind = strand->meaning.kind;
    /* On a board, the time of day is read without entering the kernel. */
    if (kind == BF_CALL_CLOCK && !counts_cpu_time(clock_of(strand, call)))
        return;
    strand->track.record->system_calls++;
    strand->called = bf_track_now(&strand->track, bf_host_time());
    sample(strand, strand->called.time, false);
    if (kind >= BF_CALL_MMAP) {
        bf_memory_call(timeline->memory, kind, call);
    } else if (kind == BF_CALL_EXIT || kind == BF_CALL_EXIT_GROUP || kind == BF_CALL_EXEC) {
        strand->track.record->spawns += kind == BF_CALL_EXEC;
        end(strand);
    } else if (kind == BF_CALL_CLONE || kind == BF_CALL_FORK) {
        bf_hub_lock(timeline->hub);
        bf_waits_flush(strand);
        timeline->last_clone = strand->called;
        timeline->hub->spawn_time = strand->called.time;
        bf_hub_unlock(timeline->hub);
    } else if (kind == BF_CALL_ACCESS || kind == BF_CALL_ACCESS_AT) {
        g_autofree char *path = bf_guest_read_string(timeline->guest, call->arguments[kind == BF_CALL_ACCESS_AT]);
        bf_strand_mark(strand, bf_mark_of_path(path), 0);
    } else {
        bf_waits_call(strand, call);
    }
}

static void add_child(struct bf_strand *strand, const struct bf_system_call *call, int32_t id)
{
    struct bf_hub *hub = strand->timeline->hub;
    strand->track.record->spawns += strand->meaning.kind == BF_CALL_FORK || !(call->arguments[0] & CLONE_THREAD);
    bf_hub_lock(hub);
    bf_track_signal(&strand->track);
    claim_task(hub, id)->birth = strand->called;
    bf_hub_unlock(hub);
}

static void add_pipe(struct bf_timeline *timeline, uint64_t address)
{
    int32_t descriptor;
    struct stat status;
    if (!bf_guest_read(timeline->guest, address, &descriptor, sizeof descriptor) || fstat(descriptor, &status) < 0)
        return;
    bf_hub_lock(timeline->hub);
    bf_pipe_add(timeline->hub, status.st_ino)->is_own = true;
    bf_hub_unlock(timeline->hub);
}

static void read_clock(struct bf_strand *strand, const struct bf_system_call *call)
{
    if (counts_cpu_time(clock_of(strand, call)))
        return;
    uint64_t step = bf_pacer_read_clock(&strand->pacer, bf_call_time(strand->timeline->guest, call, strand->meaning),
                                        *strand->track.position);
    strand->track.record->sleepless_steps += step > 0;
    strand->track.record->sleepless_instructions += step;
}

/* A struct mmsghdr is seven words of header, and then the length that was sent. */
static uint64_t bytes_sent(const struct bf_guest *guest, uint64_t headers, int64_t count)
{
    uint64_t word = bf_guest_word_bytes(guest), bytes = 0;
    uint32_t length;
    for (int64_t i = 0; i < count && bf_guest_read(guest, headers + (8 * i + 7) * word, &length, sizeof length); i++)
        bytes += length;
    return bytes;
}

void bf_strand_return(struct bf_strand *strand, const struct bf_system_call *call, int64_t result)
{
    struct bf_timeline *timeline = strand->timeline;
    enum bf_call_kind kind = strand->meaning.kind;
    uint32_t first = call->arguments[0];
    if (kind >= BF_CALL_MMAP)
        bf_memory_return(timeline->memory, kind, call, result);
    else if (kind == BF_CALL_EXEC)
        strand->track.record->spawns--;
    else if ((kind == BF_CALL_CLONE || kind == BF_CALL_FORK) && result > 0)
        add_child(strand, call, (int32_t)result);
    else if ((kind == BF_CALL_COPY || kind == BF_CALL_READ || kind == BF_CALL_WRITE) && result > 0)
        strand->track.record->kernel_bytes += result;
    else if (kind == BF_CALL_SEND_MANY && result > 0)
        strand->track.record->kernel_bytes += bytes_sent(timeline->guest, call->arguments[1], result);
    else if (kind == BF_CALL_PIPE && result == 0)
        add_pipe(timeline, call->arguments[0]);
    else if (kind == BF_CALL_CLOCK && result == 0)
        read_clock(strand, call);
    else if (kind == BF_CALL_SET_TIMER && result == 0 &&
             (strand->meaning.time_form != BF_TIME_TIMEVAL || first == ITIMER_REAL))
        timeline->signal_interval = bf_call_time(timeline->guest, call, strand->meaning);
    else if (kind == BF_CALL_SET_TIMERFD && result == 0 && first < BF_TIMER_DESCRIPTORS)
        timeline->timer_intervals[first] = bf_call_time(timeline->guest, call, strand->meaning);
    bf_waits_return(strand, call, result);
}

uint64_t bf_strand_tick(struct bf_strand *strand)
{
    struct bf_hub *hub = strand->timeline->hub;
    int64_t now = bf_hub_lock(hub);
    bf_track_settle(&strand->track, &hub->last_stop, false);
    bf_track_now(&strand->track, now);
    bf_hub_unlock(hub);
    sample(strand, now, false);
    return bf_track_is_paused(&strand->track) ? 0 : *strand->track.position + TICK_INSTRUCTIONS;
}
