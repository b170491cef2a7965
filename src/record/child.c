#include "record/child.h"

#include "record/leftovers.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the working process gets when its guard has died. */
#define SIGNAL_ABANDONED SIGRTMAX

#define FIRST_TICK_SECONDS 0.001
#define TICK_SECONDS 0.05
#define GRACE_SECONDS 3.0
/* A process that is stuck in the kernel outlasts even SIGKILL. */
#define KILL_SECONDS 2.0
/* What the command leaves behind is idle once it has rested for this long. It may first have to start up, within these
 * limits. */
#define REST_SECONDS 0.25
#define SETTLING_SECONDS 4.0
#define SETTLING_CPU_SECONDS 0.5
enum { PAUSE_MICROSECONDS = 5000, SURVEY_MICROSECONDS = 25000 };

struct signal_state {
    sigset_t awaited;
    sigset_t old_mask;
    struct sigaction old_child_action;
};

/* Signals come to the whole process, so these last from one run to the next. */
static bool was_interrupted, was_abandoned;

/* Blocks SIGCHLD and the requests to stop, so that they can be waited for. */
static void take_signals(struct signal_state *signals, bool guarded)
{
    sigemptyset(&signals->awaited);
    sigaddset(&signals->awaited, SIGCHLD);
    if (guarded)
        sigaddset(&signals->awaited, SIGNAL_ABANDONED);
    for (const int *number = (const int[]){SIGINT, SIGQUIT, SIGTERM, SIGHUP, 0}; *number; number++) {
        struct sigaction action;
        sigaction(*number, NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&signals->awaited, *number);
    }
    sigprocmask(SIG_BLOCK, &signals->awaited, &signals->old_mask);
    /* While SIGCHLD is ignored, the kernel discards a child's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->old_child_action);
}

static void restore_signals(const struct signal_state *signals)
{
    sigaction(SIGCHLD, &signals->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

static void pass_on(const siginfo_t *signal, pid_t pid)
{
    /* The terminal sends its keys to the whole foreground group, so `pid` has had those already. */
    bool from_keyboard = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
    if (!from_keyboard)
        kill(pid, signal->si_signo);
}

static G_NORETURN void stand_guard(pid_t worker, const struct signal_state *signals)
{
    int status = 0;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        siginfo_t signal;
        if (sigwaitinfo(&signals->awaited, &signal) > 0 && signal.si_signo != SIGCHLD)
            pass_on(&signal, worker);
    }
    if (!WIFSIGNALED(status))
        _exit(WEXITSTATUS(status));
    prctl(PR_SET_DUMPABLE, 0); /* a second core dump would replace the worker's */
    signal(WTERMSIG(status), SIG_DFL);
    sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
    raise(WTERMSIG(status));
    _exit(128 + WTERMSIG(status));
}

void bf_child_fork_guard(void)
{
    struct signal_state signals;
    take_signals(&signals, false);
    pid_t guard = getpid(), worker = fork();
    if (worker > 0)
        stand_guard(worker, &signals);
    /* If the fork failed, so will that of the command, with a message. */
    if (worker == 0 && prctl(PR_SET_PDEATHSIG, SIGNAL_ABANDONED) == 0 && getppid() != guard)
        _exit(BF_STATUS_FAILURE);
    restore_signals(&signals);
}

/* A Ctrl-C that came as the child ended must not cost the recording. Returns whether there was one. */
static bool take_pending(const struct signal_state *signals)
{
    bool asked_to_stop = false;
    for (int number; (number = sigtimedwait(&signals->awaited, NULL, &(struct timespec){0})) > 0;) {
        asked_to_stop |= number != SIGCHLD;
        was_abandoned |= number == SIGNAL_ABANDONED;
    }
    return asked_to_stop;
}

/* Waits for a byte on `channel`, then becomes the command. A failed exec sends its errno back. */
static G_NORETURN void become_command(const char *path, char *const *argv, int channel,
                                      const struct bf_child_hooks *hooks, const struct signal_state *signals)
{
    char go;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
        _exit(BF_STATUS_FAILURE);
    restore_signals(signals);
    if (!hooks->in_child || hooks->in_child(hooks->context))
        execv(path, argv);
    int cause = errno;
    send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(BF_STATUS_CANNOT_RUN);
}

/* Lets the child go on. Returns the errno of its exec, or 0. */
static int release(int channel)
{
    int cause = 0;
    send(channel, "", 1, MSG_NOSIGNAL);
    return TEMP_FAILURE_RETRY(read(channel, &cause, sizeof cause)) == sizeof cause ? cause : 0;
}

static int explain_failed_exec(const char *path, int cause, int *failure_status, struct bf_error *err)
{
    *failure_status = cause == ENOENT ? BF_STATUS_NOT_FOUND : BF_STATUS_CANNOT_RUN;
    if (cause == ENOENT && g_file_test(path, G_FILE_TEST_EXISTS))
        return bf_error_set(err,
                            "cannot run %s: the loader that it names is missing; see which with 'readelf -l', "
                            "and install it or give --sysroot",
                            path);
    if (cause == ENOEXEC)
        return bf_error_set(err,
                            "cannot run %s: it is damaged or built for another machine; build it again, or try "
                            "--method trace",
                            path);
    return bf_error_set(err, "cannot run %s: %s; check that it starts from a shell", path, g_strerror(cause));
}

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static void add_usage(struct rusage *total, const struct rusage *usage)
{
    timeradd(&total->ru_utime, &usage->ru_utime, &total->ru_utime);
    timeradd(&total->ru_stime, &usage->ru_stime, &total->ru_stime);
    total->ru_minflt += usage->ru_minflt;
    total->ru_majflt += usage->ru_majflt;
    total->ru_nvcsw += usage->ru_nvcsw;
    total->ru_maxrss = MAX(total->ru_maxrss, usage->ru_maxrss);
}

/* Reaps whatever has ended, adopted orphans too, whose work nobody else adds up. Returns whether `pid` has. */
static bool reap(pid_t pid, struct bf_child_result *result)
{
    bool ended = false;
    int status;
    struct rusage usage;
    for (pid_t reaped; (reaped = wait4(-1, &status, WNOHANG, &usage)) > 0;) {
        add_usage(&result->usage, &usage);
        if (reaped != pid)
            continue;
        ended = true;
        result->signalled = WIFSIGNALED(status);
        result->exit_status = result->signalled ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return ended;
}

/* boardfit adopts what the command leaves behind. A process in a session of its own is a daemon that others may be
 * using, and is left alone unless `daemons_too`. */
static bool is_orphan(pid_t pid, bool daemons_too)
{
    siginfo_t state = {0};
    bool is_child = pid > 0 && waitid(P_PID, (id_t)pid, &state, WEXITED | WNOHANG | WNOWAIT) == 0;
    return is_child && (daemons_too || getsid(pid) == getsid(0));
}

/* Returns whether there were any. Each is asked only once, since a second SIGTERM makes many programs quit without
 * cleaning up. */
static bool signal_orphans(int number, bool daemons_too, GHashTable *asked)
{
    g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
    bool found = false;
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)strtol(name, NULL, 10);
        if (!is_orphan(pid, daemons_too))
            continue;
        found = true;
        if (g_hash_table_add(asked, GINT_TO_POINTER(pid)) || number == SIGKILL)
            kill(pid, number);
    }
    return found;
}

/* Kills those that remain after `grace_seconds`. As each ends, its own children are adopted, and the next round finds
 * them. */
static void end_orphans(double grace_seconds, bool daemons_too)
{
    g_autoptr(GHashTable) asked = g_hash_table_new(NULL, NULL);
    g_autoptr(GTimer) timer = g_timer_new();
    for (double seconds; (seconds = g_timer_elapsed(timer, NULL)) < grace_seconds + KILL_SECONDS;) {
        if (!signal_orphans(seconds < grace_seconds ? SIGTERM : SIGKILL, daemons_too, asked))
            return;
        g_usleep(PAUSE_MICROSECONDS);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
    }
}

static double cpu_seconds(const struct rusage *usage)
{
    return (double)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) +
           (double)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) / G_USEC_PER_SEC;
}

/* Waits for what the command has left behind to end or to rest, so that its work is in the recording too. */
static void let_leftovers_settle(struct bf_child_result *result)
{
    struct bf_leftovers left = bf_leftovers_survey();
    const gint64 start = g_get_monotonic_time();
    const double first_cpu = cpu_seconds(&result->usage) + cpu_seconds(&left.usage);
    double cpu = 0, seconds = 0, active_seconds = 0;
    while (left.count > 0 && seconds - active_seconds < REST_SECONDS && seconds < SETTLING_SECONDS &&
           cpu < SETTLING_CPU_SECONDS) {
        g_usleep(SURVEY_MICROSECONDS);
        reap(0, result);
        left = bf_leftovers_survey();
        double cpu_now = cpu_seconds(&result->usage) + cpu_seconds(&left.usage) - first_cpu;
        seconds = seconds_since(start);
        if (left.active || cpu_now > cpu)
            active_seconds = seconds;
        cpu = fmax(cpu, cpu_now);
    }
    if (left.mid_job || seconds - active_seconds < REST_SECONDS)
        result->left_working = left.count;
    result->elapsed_seconds += fmin(cpu, active_seconds);
    add_usage(&result->usage, &left.usage);
}

/* Returns the signal that came, or a negative number. */
static int pause_for(const struct signal_state *signals, double seconds, siginfo_t *signal)
{
    int number = sigtimedwait(&signals->awaited, signal, &(struct timespec){.tv_nsec = (long)(seconds * 1e9)});
    was_abandoned |= number == SIGNAL_ABANDONED;
    return number;
}

/* Ticks with no child to wait for. */
static void watch(gint64 start, const struct bf_child_hooks *hooks, const struct signal_state *signals,
                  struct bf_child_result *result)
{
    const double stop_seconds = hooks->stop_seconds > 0 ? hooks->stop_seconds : INFINITY;
    while (!result->stopped && !result->interrupted) {
        int number = pause_for(signals, CLAMP(stop_seconds - seconds_since(start), 0, TICK_SECONDS), NULL);
        double elapsed = seconds_since(start);
        result->interrupted = number > 0 && number != SIGCHLD;
        if (hooks->tick)
            hooks->tick(0, elapsed, hooks->context);
        result->stopped = hooks->is_due_to_stop(elapsed, hooks->context) || elapsed >= stop_seconds;
        reap(0, result);
    }
}

static void await(pid_t pid, gint64 start, const struct bf_child_hooks *hooks, const struct signal_state *signals,
                  struct bf_child_result *result)
{
    double pause = FIRST_TICK_SECONDS, stop_seconds = hooks->stop_seconds > 0 ? hooks->stop_seconds : INFINITY;
    while (!reap(pid, result)) {
        siginfo_t signal;
        int number = pause_for(signals, pause, &signal);
        if (number == SIGNAL_ABANDONED) {
            kill(pid, SIGKILL);
        } else if (number > 0 && number != SIGCHLD) {
            result->interrupted = true;
            pass_on(&signal, pid);
        }
        double elapsed = seconds_since(start);
        if (hooks->is_due_to_stop && hooks->is_due_to_stop(elapsed, hooks->context))
            stop_seconds = fmin(stop_seconds, elapsed);
        double late = elapsed - stop_seconds;
        if ((number < 0 || late >= 0) && hooks->tick)
            hooks->tick(pid, elapsed, hooks->context);
        if (late >= (result->stopped ? GRACE_SECONDS : 0)) {
            kill(pid, result->stopped ? SIGKILL : SIGTERM);
            result->stopped = true;
        }
        pause = fmin(2 * pause, late < 0 ? fmin(TICK_SECONDS, -late) : TICK_SECONDS);
    }
    result->failed_unasked = result->exit_status != 0 && !result->stopped;
    if (hooks->may_detach && !result->failed_unasked)
        watch(start, hooks, signals, result);
    result->elapsed_seconds = seconds_since(start);
    result->stopped |= hooks->is_due_to_stop && hooks->is_due_to_stop(result->elapsed_seconds, hooks->context);
    result->interrupted |= take_pending(signals);
    if (result->interrupted || result->signalled || result->stopped || hooks->leaves_nothing)
        end_orphans(was_abandoned ? 0 : GRACE_SECONDS, hooks->leaves_nothing);
    else
        let_leftovers_settle(result);
    /* A request that comes this late did not stop the command, and excuses no failure. */
    was_interrupted |= take_pending(signals) || result->interrupted;
}

/* Takes a held child to its end. On failure the caller must still reap it. */
static int supervise(const char *path, pid_t pid, int channel, const struct bf_child_hooks *hooks,
                     const struct signal_state *signals, struct bf_child_result *result, int *failure_status,
                     struct bf_error *err)
{
    if (hooks->before_exec && hooks->before_exec(pid, hooks->context, err) < 0)
        return -1;
    gint64 start = g_get_monotonic_time();
    int cause = release(channel);
    if (cause)
        return explain_failed_exec(path, cause, failure_status, err);
    await(pid, start, hooks, signals, result);
    return was_abandoned ? bf_error_set(err, "killed, so the command was ended and nothing was written") : 0;
}

static void end_run(struct signal_state *signals)
{
    /* One request can come twice, to the group and through the guard. The second must not cost the recording. */
    if (was_interrupted)
        for (const int *number = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *number; number++)
            sigaddset(&signals->old_mask, *number);
    restore_signals(signals);
}

int bf_child_run(const char *path, char *const *argv, const struct bf_child_hooks *hooks,
                 struct bf_child_result *result, int *failure_status, struct bf_error *err)
{
    *result = (struct bf_child_result){0};
    *failure_status = BF_STATUS_FAILURE;
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0)
        return bf_error_set(err, "cannot start %s: %s; raise 'ulimit -n'", path, g_strerror(errno));

    struct signal_state signals;
    take_signals(&signals, true);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t pid = fork();
    if (pid == 0) {
        close(channel[0]);
        become_command(path, argv, channel[1], hooks, &signals);
    }
    int status = 0;
    if (pid < 0)
        status =
            bf_error_set(err, "cannot start %s: %s; free some memory or raise 'ulimit -u'", path, g_strerror(errno));
    close(channel[1]);
    if (pid > 0)
        status = supervise(path, pid, channel[0], hooks, &signals, result, failure_status, err);
    close(channel[0]);
    if (pid > 0 && status < 0)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    end_run(&signals);
    return status;
}

int bf_child_watch(const struct bf_child_hooks *hooks, struct bf_child_result *result, struct bf_error *err)
{
    *result = (struct bf_child_result){0};
    struct signal_state signals;
    take_signals(&signals, true);
    gint64 start = g_get_monotonic_time();
    watch(start, hooks, &signals, result);
    result->elapsed_seconds = seconds_since(start);
    result->interrupted |= take_pending(&signals);
    was_interrupted |= result->interrupted;
    end_run(&signals);
    return was_abandoned ? bf_error_set(err, "killed, so nothing was written") : 0;
}

void bf_child_note_end(const struct bf_child_result *result, struct bf_profile *profile)
{
    profile->partial |= result->signalled || result->interrupted || result->stopped || result->left_working > 0;
    /* The status of a command that was stopped on purpose says nothing about it. */
    profile->figures[BF_FIGURE_EXIT_STATUS] = result->stopped ? BF_UNKNOWN : result->exit_status;
    if (result->stopped)
        bf_warn(profile->warnings, BF_WARNING_COMMAND_STOPPED);
    else if (result->interrupted)
        bf_warn(profile->warnings, BF_WARNING_COMMAND_INTERRUPTED);
    else if (result->left_working > 0)
        bf_warn(profile->warnings, BF_WARNING_BACKGROUND_PROCESSES, BF_DETAIL("%.0f", result->left_working));
}

bool bf_child_was_interrupted(void)
{
    return was_interrupted;
}

bool bf_child_was_abandoned(void)
{
    return was_abandoned;
}
