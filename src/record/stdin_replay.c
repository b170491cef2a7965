#include "record/stdin_replay.h"

#include "diag/warnings.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_KEPT_BYTES = 1 << 30, CHUNK_BYTES = 1 << 16 };
enum { READ_END, WRITE_END };

struct bf_stdin_replay {
    enum { INPUT_FILE, INPUT_STREAM, INPUT_TERMINAL } kind;
    off_t start; /* of a file */
    int watch;   /* for reads of a terminal */
    int source;  /* the stream */
    int spool;   /* what has come of it */
    loff_t kept_bytes;
    int intake[2]; /* holds what has come, until it is kept */
    ssize_t held_bytes;
    bool ended;
    int lost; /* the errno for which some was passed on and not kept, or 0 */
    int sink, stop[2];
    GThread *relay;
};

static void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

void bf_stdin_replay_free(struct bf_stdin_replay *replay)
{
    if (!replay)
        return;
    close_descriptor(&replay->watch);
    close_descriptor(&replay->source);
    close_descriptor(&replay->spool);
    close_descriptor(&replay->intake[READ_END]);
    close_descriptor(&replay->intake[WRITE_END]);
    g_free(replay);
}

static bool open_spool(struct bf_stdin_replay *replay)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "boardfit-input-XXXXXX", NULL);
    replay->spool = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    return replay->spool >= 0 && unlink(path) == 0 && pipe2(replay->intake, O_CLOEXEC) == 0 &&
           (replay->source = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) >= 0;
}

static bool watch_terminal(struct bf_stdin_replay *replay)
{
    replay->watch = inotify_init1(IN_CLOEXEC);
    return replay->watch >= 0 && inotify_add_watch(replay->watch, "/proc/self/fd/0", IN_ACCESS) >= 0;
}

struct bf_stdin_replay *bf_stdin_replay_new(struct bf_error *err)
{
    struct bf_stdin_replay *replay = g_new(struct bf_stdin_replay, 1);
    *replay = (struct bf_stdin_replay){
        .start = lseek(STDIN_FILENO, 0, SEEK_CUR), .watch = -1, .source = -1, .spool = -1, .intake = {-1, -1}};
    struct stat input;
    if (replay->start >= 0 || fstat(STDIN_FILENO, &input) < 0)
        return replay;
    replay->kind = S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode) ? INPUT_STREAM : INPUT_TERMINAL;
    if (replay->kind == INPUT_STREAM ? open_spool(replay) : watch_terminal(replay))
        return replay;
    bf_error_set(
        err, "cannot give each method the same standard input: %s; redirect it from a file or from /dev/null%s",
        g_strerror(errno), replay->kind == INPUT_STREAM ? ", or set TMPDIR to a folder that you can write" : "");
    bf_stdin_replay_free(replay);
    return NULL;
}

bool bf_stdin_replay_check(const struct bf_stdin_replay *replay, const char *method, GPtrArray *warnings)
{
    bool typed = replay->kind == INPUT_TERMINAL && poll(&(struct pollfd){replay->watch, POLLIN, 0}, 1, 0) != 0;
    if (typed)
        bf_warn(warnings, BF_WARNING_STDIN_TYPED, method);
    else if (replay->lost)
        bf_warn(warnings, BF_WARNING_STDIN_NOT_KEPT, method, g_strerror(replay->lost));
    return !typed && !replay->lost;
}

/* False once the run is over. */
static bool await(const struct bf_stdin_replay *replay, int descriptor, short event)
{
    struct pollfd awaited[] = {{replay->stop[READ_END], POLLIN, 0}, {descriptor, event, 0}};
    return TEMP_FAILURE_RETRY(poll(awaited, G_N_ELEMENTS(awaited), -1)) > 0 && !awaited[0].revents;
}

/* Returns the bytes moved, or -1 if no more can be. splice keeps them out of the I/O that is counted as the command's.
 */
static ssize_t pass_on(const struct bf_stdin_replay *replay, int from, loff_t *offset)
{
    if (!await(replay, replay->sink, POLLOUT))
        return -1;
    ssize_t moved = splice(from, offset, replay->sink, NULL, CHUNK_BYTES, SPLICE_F_NONBLOCK);
    return moved < 0 && errno == EAGAIN ? 0 : moved;
}

static bool take_in(struct bf_stdin_replay *replay)
{
    if (replay->ended || !await(replay, replay->source, POLLIN))
        return false;
    ssize_t moved = splice(replay->source, NULL, replay->intake[WRITE_END], NULL, CHUNK_BYTES, SPLICE_F_NONBLOCK);
    replay->ended = moved == 0 || (moved < 0 && errno != EAGAIN);
    replay->held_bytes = MAX(moved, 0);
    return true;
}

static void keep(struct bf_stdin_replay *replay)
{
    errno = EFBIG;
    ssize_t moved = replay->kept_bytes + replay->held_bytes > MOST_KEPT_BYTES
                        ? -1
                        : splice(replay->intake[READ_END], NULL, replay->spool, &replay->kept_bytes, CHUNK_BYTES, 0);
    replay->lost = moved < 0 ? errno : 0;
    replay->held_bytes -= MAX(moved, 0);
}

/* It takes in more only when the run has room for it, so a stream that is never read costs nothing. */
static void *relay(void *data)
{
    struct bf_stdin_replay *replay = data;
    for (loff_t sent_bytes = 0;;) {
        if (sent_bytes < replay->kept_bytes) {
            if (pass_on(replay, replay->spool, &sent_bytes) < 0)
                break;
        } else if (replay->held_bytes == 0) {
            if (!take_in(replay))
                break;
        } else if (!replay->lost) {
            keep(replay);
        } else {
            ssize_t moved = pass_on(replay, replay->intake[READ_END], NULL);
            if (moved < 0)
                break;
            replay->held_bytes -= moved;
        }
    }
    close_descriptor(&replay->sink);
    return NULL;
}

int bf_stdin_replay_start(struct bf_stdin_replay *replay, struct bf_error *err)
{
    if (replay->kind == INPUT_FILE)
        lseek(STDIN_FILENO, replay->start, SEEK_SET);
    if (replay->kind != INPUT_STREAM)
        return 0;
    int input[2] = {-1, -1};
    if (pipe2(input, O_CLOEXEC) < 0 || pipe2(replay->stop, O_CLOEXEC) < 0) {
        bf_error_set(err, "cannot pass standard input on: %s; raise 'ulimit -n'", g_strerror(errno));
        close_descriptor(&input[READ_END]);
        close_descriptor(&input[WRITE_END]);
        return -1;
    }
    dup2(input[READ_END], STDIN_FILENO);
    close(input[READ_END]);
    replay->sink = input[WRITE_END];
    /* Signals are for the thread that waits for the command. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    replay->relay = g_thread_new("stdin", relay, replay);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return 0;
}

void bf_stdin_replay_stop(struct bf_stdin_replay *replay)
{
    if (!replay->relay)
        return;
    close_descriptor(&replay->stop[WRITE_END]);
    g_thread_join(g_steal_pointer(&replay->relay));
    close_descriptor(&replay->stop[READ_END]);
    dup2(replay->source, STDIN_FILENO);
}
