/* stalls.c: ways in which one thread could keep all the others from their turns. */
#include "modes.h"

#include <netinet/in.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/timerfd.h>

static int ends[2];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void toil(void)
{
    for (;;)
        work(0.1);
}

static void spin(void)
{
    static volatile int never;
    while (!never)
        continue;
}

static void rest(void)
{
    for (;;)
        pause();
}

static void doze(void)
{
    for (;;)
        usleep(100);
}

static void toil_in_threads(void)
{
    start(rest);
    start(spin);
    in_threads(2, toil);
}

static void kill_self(void)
{
    start(toil);
    work(1);
    raise(SIGKILL);
}

static void crash(void)
{
    start(toil);
    work(1);
    *(volatile int *)number = 1;
}

static int kill_soon(void (*function)(void), int signal)
{
    const pid_t child = in_child(function);
    usleep(1000);
    kill(child, signal);
    return reap(child);
}

MODE(kills)
{
    char byte;
    say("busy", kill_soon(toil, SIGKILL));
    say("spinning", kill_soon(spin, SIGKILL));
    say("asleep", kill_soon(rest, SIGKILL));
    say("threaded", kill_soon(toil_in_threads, SIGKILL));
    say("terminated", kill_soon(toil_in_threads, SIGTERM));
    REQUIRE(pipe(ends) == 0);
    const pid_t child = in_child(kill_self);
    close(ends[1]);
    say("read", read(ends[0], &byte, 1));
    say("by_itself", reap(child));
}

MODE(crashes)
{
    close(STDERR_FILENO);
    say("status", reap(in_child(crash)));
}

static void tell_and_toil(void)
{
    say("pid", getpid());
    toil_in_threads();
}

static void tell_and_rest(void)
{
    say("pid", getpid());
    rest();
}

MODE(busy_victim)
{
    say("status", reap(in_child(tell_and_toil)));
}

MODE(idle_victim)
{
    say("status", reap(in_child(tell_and_rest)));
}

static atomic_long *progress;

static void advance(void)
{
    for (;; ++*progress)
        work(0.01);
}

static void stop_self(void)
{
    raise(SIGSTOP);
    _exit(7);
}

MODE(stops)
{
    int status;
    progress = shared_memory(sizeof *progress);
    pid_t child = in_child(advance);
    while (!*progress)
        usleep(100);
    kill(child, SIGSTOP);
    REQUIRE(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    const long stopped_at = *progress;
    work(1);
    usleep(10000);
    say("progress_while_stopped", *progress - stopped_at);
    kill(child, SIGCONT);
    while (*progress == stopped_at)
        usleep(100);
    kill(child, SIGSTOP);
    kill(child, SIGKILL);
    say("killed_while_stopped", reap(child));
    child = in_child(stop_self);
    REQUIRE(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    kill(child, SIGCONT);
    say("continued", reap(child));
}

static void tell_and_stop(void)
{
    say("pid", getpid());
    stop_self();
}

MODE(stopped_child)
{
    say("status", reap(in_child(tell_and_stop)));
}

static int lock_file(int with_flock)
{
    const int file = open("lock", O_RDWR | O_CREAT, 0600);
    REQUIRE((with_flock ? flock(file, LOCK_EX) : fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK})) == 0);
    return file;
}

/* A child has the lock for 20 s, and lets go by closing it or by ending. */
static void await_child_lock(const char *name, int with_flock, int closes)
{
    char byte;
    REQUIRE(pipe(ends) == 0);
    if (fork() == 0) {
        const int file = lock_file(with_flock);
        REQUIRE(write(ends[1], "x", 1) == 1);
        sleep(20);
        if (closes && close(file) == 0)
            sleep(20);
        _exit(0);
    }
    REQUIRE(read(ends[0], &byte, 1) == 1);
    const int64_t began = now();
    close(lock_file(with_flock));
    say_time(name, now() - began);
    reap(-1);
}

MODE(file_locks)
{
    await_child_lock("flock_closed", 1, 1);
    await_child_lock("flock_left", 1, 0);
    await_child_lock("fcntl_closed", 0, 1);
    await_child_lock("fcntl_left", 0, 0);
}

static int lock_byte(int file, int offset)
{
    return fcntl(file, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = offset, .l_len = 1});
}

/* Two processes each want the byte that the other has. */
static void cross_locks(void)
{
    const int file = open("lock", O_RDWR | O_CREAT, 0600);
    REQUIRE(lock_byte(file, number) == 0);
    usleep(10000);
    _exit(lock_byte(file, !number) < 0 && errno == EDEADLK);
}

static atomic_int alarms;

static void count_alarm(int signal)
{
    alarms += signal == SIGALRM;
}

static void take_tokens(void)
{
    char token;
    close(ends[1]);
    while (read(ends[0], &token, 1) == 1)
        ++*progress;
}

MODE(oddities)
{
    for (number = 0; number < 2; number++)
        in_child(cross_locks);
    say("deadlocks", reap(-1) + reap(-1));

    unlink("fifo");
    REQUIRE(mkfifo("fifo", 0600) == 0);
    handle(SIGALRM, count_alarm, 0);
    ualarm(30000, 0);
    say("open_interrupted", open("fifo", O_RDONLY) < 0 && errno == EINTR);
    usleep(1000);
    say("alarms", alarms);

    uint64_t ticks;
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0), copy = dup(timer);
    REQUIRE(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = spec(MILLISECOND)}, NULL) == 0);
    REQUIRE(close(timer) == 0 && read(copy, &ticks, sizeof ticks) > 0);
    say("ticks_of_copy", ticks);
}

MODE(rival_readers)
{
    progress = shared_memory(sizeof *progress);
    REQUIRE(pipe(ends) == 0);
    for (int i = 0; i < 3; i++)
        in_child(take_tokens);
    for (int i = 0; i < 100; i++) {
        usleep(1000);
        REQUIRE(write(ends[1], "x", 1) == 1);
    }
    close(ends[1]);
    while (wait(NULL) > 0)
        continue;
    say("tokens", *progress);
}

MODE(awaited_signal)
{
    sigset_t set;
    int signal;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigprocmask(SIG_BLOCK, &set, NULL);
    start(doze);
    say("pid", getpid());
    sigwait(&set, &signal);
    say("signal", signal);
}

static void await_input(void)
{
    say("events", epoll_wait(ends[0], &(struct epoll_event){0}, 1, 20000));
}

/* The set gets its first file while a thread is already waiting on it. */
MODE(late_input)
{
    ends[0] = epoll_create1(0);
    start(await_input);
    usleep(1000);
    REQUIRE(epoll_ctl(ends[0], EPOLL_CTL_ADD, STDIN_FILENO, &(struct epoll_event){.events = EPOLLIN}) == 0);
    say("ready", 1);
    join();
}

MODE(outside_lock)
{
    say("ready", 1);
    lock_file(number);
}

enum { LARGE = 1 << 20 };
static char bytes[LARGE];

static void write_large(int file)
{
    for (int i = 0; i < LARGE; i++)
        bytes[i] = (char)(i % 251);
    REQUIRE(write(file, bytes, LARGE) == LARGE);
    close(file);
}

static long read_all(int file)
{
    unsigned char part[5000];
    long total = 0;
    for (long got; (got = read(file, part, sizeof part)) > 0; total += got)
        REQUIRE(part[0] == total % 251 && part[got - 1] == (total + got - 1) % 251);
    close(file);
    return total;
}

static void fill_end(void)
{
    write_large(ends[1]);
}

static void fill_fifo(void)
{
    usleep(number);
    write_large(open("fifo", O_WRONLY));
}

static void fill_abandoned(void)
{
    close(ends[0]);
    fill_end();
}

MODE(large_writes)
{
    REQUIRE(pipe(ends) == 0);
    start(fill_end);
    say("pipe", read_all(ends[0]));
    join();
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    in_child(fill_end);
    close(ends[1]);
    say("socket", read_all(ends[0]));
    REQUIRE(reap(-1) == 0 && pipe(ends) == 0);
    in_child(fill_abandoned);
    REQUIRE(read(ends[0], bytes, 1) == 1);
    close(ends[0]);
    say("abandoned", reap(-1));
}

MODE(fifos)
{
    unlink("fifo");
    REQUIRE(mkfifo("fifo", 0600) == 0);
    number = 2000;
    start(fill_fifo);
    say("reader_first", read_all(open("fifo", O_RDONLY)));
    join();
    number = 0;
    in_child(fill_fifo);
    usleep(2000);
    say("writer_first", read_all(open("fifo", O_RDONLY)));
    REQUIRE(reap(-1) == 0);
}

MODE(large_output)
{
    write_large(STDOUT_FILENO);
}

/* Runs the rest of its arguments, and gives them ten seconds to answer. */
MODE(spawn)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    REQUIRE(pipe(ends) == 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    REQUIRE(posix_spawn(&child, arguments[2], &actions, NULL, arguments + 2, environ) == 0);
    close(ends[1]);
    say("answered", poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 10000));
    say("bytes", read(ends[0], bytes, LARGE));
    say("status", reap(child));
}

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

MODE(deadlock)
{
    lock();
    start(lock);
    work(1);
    say("pid", getpid());
    join();
}

MODE(livelock)
{
    start(spin);
    say("pid", getpid());
    spin();
}

static void churn(void)
{
    for (;;) {
        lock();
        free(memset(malloc(200000), 1, 100));
        work(0.01);
        pthread_mutex_unlock(&mutex);
    }
}

static void start_bustle(void)
{
    start(toil);
    start(spin);
    start(doze);
    start(churn);
    start(churn);
    usleep(300);
}

MODE(leave)
{
    _exit(5);
}

static void bustle_and_leave(void)
{
    started = 0;
    start_bustle();
    exit(5);
}

static void become_leaver(void)
{
    execl(arguments[0], arguments[0], "leave", NULL);
}

static void bustle_and_exec(void)
{
    start_bustle();
    in_threads(1, become_leaver);
}

static void leave_later(void)
{
    usleep(1000);
    leave();
}

static void leave_first(void)
{
    start(leave_later);
    pthread_exit(NULL);
}

MODE(departures)
{
    say("exit", reap(in_child(bustle_and_leave)));
    say("exec", reap(in_child(bustle_and_exec)));
    say("first_thread", reap(in_child(leave_first)));
    start_bustle();
    for (int i = 0; i < 3; i++)
        say("fork", reap(in_child(leave)));
}

/* Echoes one client on the loopback address, and gives up if that is silent for 20 s. */
MODE(server)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    REQUIRE(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    say("port", ntohs(address.sin_port));
    REQUIRE(poll(&(struct pollfd){listener, POLLIN, 0}, 1, 20000) == 1);
    const int client = accept(listener, NULL, NULL);
    REQUIRE(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){20, 0}, sizeof(struct timeval)) == 0);
    long got;
    while ((got = read(client, bytes, LARGE)) > 0) {
        work(0.1);
        REQUIRE(write(client, bytes, got) == got);
    }
    REQUIRE(got == 0);
}

MODE(drain)
{
    say("ready", 1);
    const int64_t began = now();
    while (read(STDIN_FILENO, bytes, 4096) > 0)
        work(number);
    say_time("stopwatch", now() - began);
}
