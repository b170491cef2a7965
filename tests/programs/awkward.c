/* awkward STEP...: takes each step in turn. Every `work` prints "worked TURNS SECONDS", for a test to check against. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUND_TURNS = 100000, PAGE_BYTES = 4096, MOST_DESCRIPTORS = 4096 };

static char **next_word;
static pthread_barrier_t all_started;
static volatile char *memory;

static void require(int condition)
{
    if (!condition)
        abort();
}

static long number(void)
{
    return strtol(*next_word++, NULL, 10);
}

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A turn is a load, an addition, a store and a branch at the least. */
static void work_for(double seconds)
{
    long turns = 0;
    double start = cpu_seconds();
    do {
        for (volatile int turn = 0; turn < ROUND_TURNS; turn++)
            continue;
        turns += ROUND_TURNS;
    } while (cpu_seconds() < start + seconds);
    printf("worked %ld %f\n", turns, cpu_seconds() - start);
    fflush(stdout);
}

static void work(void)
{
    work_for(1e-3 * (double)number());
}

/* Each number is then taken again, so that a recorder that still writes to one is caught out. */
static void close_all(void)
{
    for (int descriptor = 3; descriptor < MOST_DESCRIPTORS; descriptor++)
        close(descriptor);
    for (int descriptor = 3; descriptor < 64; descriptor++)
        require(dup(STDOUT_FILENO) == descriptor);
}

static void change_folder(void)
{
    require(chdir("/") == 0);
}

static void exec_bare(void)
{
    execve(*next_word, next_word, (char *[]){NULL});
    abort();
}

/* The rest of the steps go on in a grandchild whose parent has gone, and the command lasts until they end. */
static void orphan(void)
{
    int ends[2];
    require(pipe(ends) == 0);
    if (fork() == 0) {
        if (fork() != 0)
            _exit(0);
        return;
    }
    close(ends[1]);
    require(read(ends[0], ends, 1) == 0);
    while (wait(NULL) > 0)
        continue;
    sleep(1); /* a pipe closes a moment before its process can be reaped */
    exit(0);
}

/* A trace would skip a sleep. */
static void idle(void)
{
    pause();
    _exit(1);
}

static void rest(void)
{
    sleep(number());
}

static void helper(void)
{
    if (fork() == 0)
        idle();
}

static void leave_daemon(void)
{
    pid_t pid = fork();
    if (pid == 0) {
        require(daemon(1, 0) == 0);
        FILE *file = fopen("daemon.new", "w");
        require(file && fprintf(file, "%d", getpid()) > 0 && fclose(file) == 0);
        rename("daemon.new", "daemon.pid");
        idle();
    }
    waitpid(pid, NULL, 0);
    while (access("daemon.pid", F_OK) != 0)
        usleep(1000);
}

static void ready(void)
{
    printf("ready %d\n", getpid());
    fflush(stdout);
    idle();
}

static void leave_quietly(int signal_number)
{
    _exit(signal_number == SIGTERM ? 0 : 1);
}

static void catch_term(void)
{
    signal(SIGTERM, leave_quietly);
}

static void crash(void)
{
    memory = (char *)number();
    *memory = 1;
}

static void *work_in_thread(void *unused)
{
    pthread_barrier_wait(&all_started);
    work_for(0);
    return unused;
}

static void threads(void)
{
    long count = number();
    pthread_t *all = calloc(count, sizeof *all);
    pthread_barrier_init(&all_started, NULL, count);
    for (long i = 0; i < count; i++)
        require(pthread_create(&all[i], NULL, work_in_thread, NULL) == 0);
    for (long i = 0; i < count; i++)
        pthread_join(all[i], NULL);
    free(all);
}

static void processes(void)
{
    for (long left = number(); left > 0; left--) {
        if (fork() == 0) {
            work_for(0);
            _exit(0);
        }
        require(wait(NULL) > 0);
    }
}

static void mebibytes(void)
{
    size_t bytes = (size_t)number() << 20;
    require((memory = malloc(bytes)) != NULL);
    for (size_t offset = 0; offset < bytes; offset += PAGE_BYTES)
        memory[offset] = 1;
}

static const struct {
    const char *name;
    void (*take)(void);
} steps[] = {
    {"work", work},           {"close-all", close_all}, {"chdir", change_folder},
    {"exec-bare", exec_bare}, {"orphan", orphan},       {"helper", helper},
    {"daemon", leave_daemon}, {"ready", ready},         {"catch-term", catch_term},
    {"crash", crash},         {"threads", threads},     {"processes", processes},
    {"mebibytes", mebibytes}, {"sleep", rest},
};

int main(int argc, char **argv)
{
    for (next_word = argv + 1; next_word < argv + argc;) {
        size_t step = 0;
        while (strcmp(steps[step].name, *next_word) != 0)
            require(++step < sizeof steps / sizeof *steps);
        next_word++;
        steps[step].take();
    }
    return 0;
}
