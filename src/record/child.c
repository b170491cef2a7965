#include "record/child.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_TICK_SECONDS 0.001
#define TICK_SECONDS 0.05

struct signals {
    sigset_t awaited;
    sigset_t old_mask;
    struct sigaction old_child_action;
};

/* Signals belong to the process, so this does too. */
static bool was_interrupted;

static void take_signals(struct signals *signals)
{
    static const int requests_to_stop[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    sigemptyset(&signals->awaited);
    sigaddset(&signals->awaited, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(requests_to_stop); i++) {
        struct sigaction action;
        sigaction(requests_to_stop[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) /* as under nohup */
            sigaddset(&signals->awaited, requests_to_stop[i]);
    }
    sigprocmask(SIG_BLOCK, &signals->awaited, &signals->old_mask);
    /* While SIGCHLD is ignored, the kernel discards a child's status. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals->old_child_action);
}

static void restore_signals(const struct signals *signals)
{
    sigaction(SIGCHLD, &signals->old_child_action, NULL);
    sigprocmask(SIG_SETMASK, &signals->old_mask, NULL);
}

/* A Ctrl-C that came as the child ended must not cost the recording. Returns whether there was one. */
static bool take_pending(const struct signals *signals)
{
    bool asked_to_stop = false;
    for (int number; (number = sigtimedwait(&signals->awaited, NULL, &(struct timespec){0})) > 0;)
        asked_to_stop |= number != SIGCHLD;
    return asked_to_stop;
}

static bool is_elf(const char *path)
{
    char magic[SELFMAG];
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool elf = read(file, magic, SELFMAG) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(file);
    return elf;
}

/* Waits for a byte on `channel`, then becomes the command. A failed exec sends its errno back. */
static G_NORETURN void become_command(const char *path, char *const *argv, int channel, const struct signals *signals)
{
    char go;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
        _exit(2);
    restore_signals(signals);
    /* execvp hands whatever the kernel refuses to the shell, which suits only a script that has no #! line. */
    if (is_elf(path))
        execv(path, argv);
    else
        execvp(path, argv);
    int cause = errno;
    send(channel, &cause, sizeof cause, MSG_NOSIGNAL);
    _exit(126);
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
    *failure_status = cause == ENOENT ? 127 : 126;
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

static void pass_on(const siginfo_t *signal, pid_t pid)
{
    /* The terminal sends its keys to the whole foreground group, so the child has those already. */
    bool from_keyboard = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
    if (!from_keyboard)
        kill(pid, signal->si_signo);
}

static void await(pid_t pid, gint64 start, const struct bf_child_hooks *hooks, const struct signals *signals,
                  struct bf_child_result *result)
{
    int status = 0;
    double pause = FIRST_TICK_SECONDS;
    while (wait4(pid, &status, WNOHANG, &result->usage) == 0) {
        siginfo_t signal;
        int number = sigtimedwait(&signals->awaited, &signal, &(struct timespec){.tv_nsec = (long)(pause * 1e9)});
        if (number > 0 && number != SIGCHLD) {
            result->interrupted = true;
            pass_on(&signal, pid);
        }
        if (number < 0 && hooks->tick)
            hooks->tick(pid, seconds_since(start), hooks->context);
        pause = fmin(2 * pause, TICK_SECONDS);
    }
    result->elapsed_seconds = seconds_since(start);
    result->interrupted |= take_pending(signals);
    was_interrupted |= result->interrupted;
    result->signalled = WIFSIGNALED(status);
    result->exit_status = result->signalled ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* Takes a held child to its end. On failure the caller must still reap it. */
static int supervise(const char *path, pid_t pid, int channel, const struct bf_child_hooks *hooks,
                     const struct signals *signals, struct bf_child_result *result, int *failure_status,
                     struct bf_error *err)
{
    if (hooks->before_exec && hooks->before_exec(pid, hooks->context, err) < 0)
        return -1;
    gint64 start = g_get_monotonic_time();
    int cause = release(channel);
    if (cause)
        return explain_failed_exec(path, cause, failure_status, err);
    await(pid, start, hooks, signals, result);
    return 0;
}

int bf_child_run(const char *path, char *const *argv, const struct bf_child_hooks *hooks,
                 struct bf_child_result *result, int *failure_status, struct bf_error *err)
{
    static const struct bf_child_hooks no_hooks;
    *result = (struct bf_child_result){0};
    *failure_status = 2;
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0)
        return bf_error_set(err, "cannot start %s: %s; raise 'ulimit -n'", path, g_strerror(errno));

    struct signals signals;
    take_signals(&signals);
    pid_t pid = fork();
    if (pid == 0) {
        close(channel[0]);
        become_command(path, argv, channel[1], &signals);
    }
    int status = 0;
    if (pid < 0)
        status =
            bf_error_set(err, "cannot start %s: %s; free some memory or raise 'ulimit -u'", path, g_strerror(errno));
    close(channel[1]);
    if (pid > 0)
        status = supervise(path, pid, channel[0], hooks ? hooks : &no_hooks, &signals, result, failure_status, err);
    close(channel[0]);
    if (pid > 0 && status < 0)
        TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    restore_signals(&signals);
    return status;
}

bool bf_child_was_interrupted(void)
{
    return was_interrupted;
}
