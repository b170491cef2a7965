#include "calibrate/kernel_probes.h"

#include "util/figure.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_REPEATS = 3, SMALL_PAGE_BYTES = 4096 };

/* What a probe writes to `out` comes back at `in`. */
struct circuit {
    int out, in;
    pid_t echo; /* the process in between, or 0 */
};

static bool call_trivially(const struct circuit *circuit)
{
    (void)circuit;
    return getppid() >= 0;
}

static bool pass(const struct circuit *circuit, ssize_t bytes)
{
    static char buffer[BF_PROBE_BYTES];
    return write(circuit->out, buffer, bytes) == bytes && read(circuit->in, buffer, bytes) == bytes;
}

static bool pass_byte(const struct circuit *circuit)
{
    return pass(circuit, 1);
}

/* The answer carries the acknowledgement, as a server's does. */
static bool pass_both_ways(const struct circuit *circuit)
{
    return pass(circuit, 1) && pass(&(struct circuit){.out = circuit->in, .in = circuit->out}, 1);
}

static bool pass_block(const struct circuit *circuit)
{
    return pass(circuit, BF_PROBE_BYTES);
}

/* A trace counts small pages, so a kernel that has larger ones shows as cheaper faults. */
static bool touch_pages(const struct circuit *circuit)
{
    (void)circuit;
    const size_t bytes = (size_t)BF_PROBE_PAGES * SMALL_PAGE_BYTES;
    char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return false;
    for (size_t at = 0; at < bytes; at += SMALL_PAGE_BYTES)
        ((volatile char *)pages)[at] = 1;
    return munmap(pages, bytes) == 0;
}

static void reap(pid_t child)
{
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
}

static bool fork_and_wait(const struct circuit *circuit)
{
    (void)circuit;
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    if (child > 0)
        reap(child);
    return child > 0;
}

/* Not CPU time, which would leave the other process out. */
static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool read_clock(const struct circuit *circuit)
{
    (void)circuit;
    struct timespec now;
    return clock_gettime(CLOCK_MONOTONIC, &now) == 0;
}

static bool open_pipe_with(struct circuit *circuit, int flags)
{
    int ends[2] = {-1, -1};
    const bool opened = pipe2(ends, flags) == 0;
    *circuit = (struct circuit){.out = ends[1], .in = ends[0]};
    return opened;
}

/* A user with many pipes gets small ones, and a lone process would then wait for itself. */
static bool open_pipe(struct circuit *circuit)
{
    return open_pipe_with(circuit, O_NONBLOCK);
}

/* The process ends when `out` is closed. */
static bool open_echo(struct circuit *circuit)
{
    int back[2];
    if (!open_pipe_with(circuit, 0) || pipe(back) != 0)
        return false;
    circuit->echo = fork();
    if (circuit->echo == 0) {
        close(circuit->out);
        for (char byte; read(circuit->in, &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
            continue;
        _exit(0);
    }
    close(circuit->in);
    close(back[1]);
    circuit->in = back[0];
    return circuit->echo > 0;
}

/* A firewall may drop packets even on the loopback. */
static int prepared(int end)
{
    const struct timeval patience = {.tv_sec = 2};
    setsockopt(end, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(end, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(end, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return end;
}

static bool open_connection(struct circuit *circuit)
{
    struct sockaddr_in own = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&own;
    const int listener = prepared(socket(AF_INET, SOCK_STREAM, 0));
    if (listener < 0)
        return false;
    circuit->out = prepared(socket(AF_INET, SOCK_STREAM, 0));
    if (circuit->out >= 0 && bind(listener, address, sizeof own) == 0 && listen(listener, 1) == 0 &&
        getsockname(listener, address, &(socklen_t){sizeof own}) == 0 &&
        connect(circuit->out, address, sizeof own) == 0)
        circuit->in = prepared(accept(listener, NULL, NULL));
    close(listener);
    return circuit->in >= 0;
}

/* A repeat takes about a millisecond on a slow board, so that some escape every interruption. */
static const struct probe {
    bool (*open)(struct circuit *circuit); /* may be NULL */
    bool (*run)(const struct circuit *circuit);
    int runs, rounds_per_run;
} probes[BF_GROUP_COUNT] = {[BF_GROUP_ENTRY] = {NULL, call_trivially, 2000, 1},
                            [BF_GROUP_CALL] = {open_pipe, pass_byte, 300, 1},
                            [BF_GROUP_LONG] = {open_connection, pass_both_ways, 20, 2},
                            [BF_GROUP_COPY] = {open_pipe, pass_block, 20, 1},
                            [BF_GROUP_SWITCH] = {open_echo, pass_byte, 50, 1},
                            [BF_GROUP_MEMORY] = {NULL, touch_pages, 1, BF_PROBE_PAGES},
                            [BF_GROUP_PROCESS] = {NULL, fork_and_wait, 2, 1},
                            [BF_GROUP_CLOCK] = {NULL, read_clock, 2000, 1}};

static double best_seconds(const struct probe *probe, const struct circuit *circuit, double budget_seconds)
{
    const double end = now_seconds() + budget_seconds;
    double best = BF_UNKNOWN;
    for (int repeat = 0; repeat < LEAST_REPEATS || now_seconds() < end; repeat++) {
        const double start = now_seconds();
        for (int run = 0; run < probe->runs; run++)
            if (!probe->run(circuit))
                return BF_UNKNOWN;
        const double seconds = now_seconds() - start;
        if (seconds > 0)
            best = fmin(best, seconds / probe->runs / probe->rounds_per_run);
    }
    return best;
}

double bf_kernel_probe_seconds(enum bf_pace_group group, double budget_seconds)
{
    const struct probe *probe = &probes[group];
    struct circuit circuit = {.out = -1, .in = -1};
    const double seconds =
        !probe->open || probe->open(&circuit) ? best_seconds(probe, &circuit, budget_seconds) : BF_UNKNOWN;
    if (circuit.out >= 0)
        close(circuit.out);
    if (circuit.echo > 0)
        reap(circuit.echo);
    if (circuit.in >= 0)
        close(circuit.in);
    return seconds;
}
