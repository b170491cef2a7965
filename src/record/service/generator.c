#include "record/service/generator.h"

#include "record/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A byte on the channel starts the command, and the channel's end stops it. Its exit status comes back. */
struct bf_generator {
    pid_t keeper;
    int channel;
};

static bool is_readable(int channel)
{
    return poll(&(struct pollfd){.fd = channel, .events = POLLIN}, 1, 0) > 0;
}

static bool is_unwanted(double elapsed_seconds G_GNUC_UNUSED, void *channel)
{
    return is_readable(*(int *)channel);
}

/* boardfit's standard input is the server's. */
static bool read_nothing(void *context G_GNUC_UNUSED)
{
    int nothing = open("/dev/null", O_RDONLY);
    return nothing == STDIN_FILENO || (dup2(nothing, STDIN_FILENO) >= 0 && close(nothing) == 0);
}

static G_NORETURN void keep(const char *line, int channel)
{
    const struct bf_child_hooks hooks = {
        .in_child = read_nothing, .is_due_to_stop = is_unwanted, .context = &channel, .leaves_nothing = true};
    struct bf_child_result result;
    struct bf_error ignored;
    char go;
    int status;
    if (TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
        _exit(0);
    if (bf_child_run("/bin/sh", (char *[]){"sh", "-c", (char *)line, NULL}, &hooks, &result, &status, &ignored) == 0)
        status = result.exit_status;
    send(channel, &status, sizeof status, MSG_NOSIGNAL);
    _exit(0);
}

struct bf_generator *bf_generator_new(const char *line, struct bf_error *err)
{
    int channel[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) < 0) {
        bf_error_set(err, "cannot start the load: %s; raise 'ulimit -n'", g_strerror(errno));
        return NULL;
    }
    pid_t keeper = fork();
    if (keeper == 0) {
        close(channel[0]);
        keep(line, channel[1]);
    }
    if (keeper < 0) {
        bf_error_set(err, "cannot start the load: %s; free some memory or raise 'ulimit -u'", g_strerror(errno));
        close(channel[0]);
    }
    close(channel[1]);
    return keeper < 0 ? NULL : g_memdup2(&(struct bf_generator){keeper, channel[0]}, sizeof(struct bf_generator));
}

void bf_generator_free(struct bf_generator *generator)
{
    if (!generator)
        return;
    bf_generator_stop(generator);
    TEMP_FAILURE_RETRY(waitpid(generator->keeper, NULL, 0));
    close(generator->channel);
    g_free(generator);
}

pid_t bf_generator_keeper(const struct bf_generator *generator)
{
    return generator->keeper;
}

void bf_generator_start(struct bf_generator *generator)
{
    send(generator->channel, "", 1, MSG_NOSIGNAL);
}

void bf_generator_stop(struct bf_generator *generator)
{
    shutdown(generator->channel, SHUT_WR);
}

bool bf_generator_has_ended(struct bf_generator *generator, int *status)
{
    if (!is_readable(generator->channel))
        return false;
    if (recv(generator->channel, status, sizeof *status, MSG_PEEK) != sizeof *status)
        *status = 128 + SIGKILL; /* the keeper itself was killed */
    return true;
}
