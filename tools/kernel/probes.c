/* The only process of a virtual machine. It prints the kernel's instructions for one round of each probe. */
#define _GNU_SOURCE 1
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/random.h>
#include <sys/reboot.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BULK = 32768, PAGE = 4096, PAGES = 1024, POLLED = 100 };

static char buffer[BULK];
static int counter;

static long must(long result, const char *what)
{
    if (result < 0) {
        perror(what);
        reboot(RB_POWER_OFF);
    }
    return result;
}
#define MUST(call) must(call, #call)

static unsigned long long instructions(void)
{
    unsigned long long count;
    MUST(read(counter, &count, sizeof count));
    return count;
}

/* The first round is left out, since it fills the kernel's caches. */
#define PROBE(name, rounds, work)                                                                                      \
    do {                                                                                                               \
        unsigned long long start = 0;                                                                                  \
        for (int round = 0; round <= (rounds); round++) {                                                              \
            work;                                                                                                      \
            start = round ? start : instructions();                                                                    \
        }                                                                                                              \
        printf("probe %s %.1f\n", name, (double)(instructions() - start) / (rounds));                                  \
    } while (0)

static void pass(int out, int in, long bytes)
{
    MUST(write(out, buffer, bytes));
    while (bytes > 0)
        bytes -= MUST(read(in, buffer, bytes));
}

static void light_calls(int zero, int null)
{
    close(dup(zero));
    fcntl(zero, F_GETFL);
    pass(null, zero, 1);
}

static void heavy_calls(int file)
{
    fstat(file, &(struct stat){0});
    uname(&(struct utsname){0});
    getrusage(RUSAGE_SELF, &(struct rusage){0});
    signal(SIGUSR2, SIG_IGN);
    syscall(SYS_futex, &counter, FUTEX_WAKE_PRIVATE, 1);
}

static void ignore(int number)
{
    (void)number;
}

static void probe_calls(void)
{
    int zero = MUST(open("/dev/zero", O_RDONLY)), null = MUST(open("/dev/null", O_WRONLY));
    PROBE("call", 2000, getppid());
    PROBE("light_call", 1000, light_calls(zero, null));
    PROBE("heavy_call", 1000, heavy_calls(zero));
    PROBE("clock_call", 1000, syscall(SYS_clock_gettime, CLOCK_MONOTONIC, buffer));
    PROBE("random_byte", 100, MUST(getrandom(buffer, BULK, GRND_INSECURE)));
    signal(SIGUSR1, ignore);
    PROBE("signal", 1000, kill(1, SIGUSR1));
}

static void probe_files(void)
{
    const char *path = "/disk/folder/file";
    MUST(mkdir("/disk/folder", 0700));
    int file = MUST(open(path, O_RDWR | O_CREAT, 0600));
    PROBE("path", 500, MUST(stat(path, &(struct stat){0})));
    PROBE("open", 500, close(MUST(open(path, O_RDONLY))));
    PROBE("name_change", 100, (close(MUST(creat("/disk/folder/new", 0600))), unlink("/disk/folder/new")));
    PROBE("file_write", 1000, MUST(write(file, buffer, 1)));
    PROBE("written_byte", 100, MUST(write(file, buffer, BULK)));
    PROBE("file_access", 1000, MUST(pread(file, buffer, 1, 0)));
    PROBE("file_byte", 100, MUST(pread(file, buffer, BULK, 0)));
    PROBE("sync", 50, (MUST(write(file, buffer, 1)), fdatasync(file)));
}

static void probe_pipes(void)
{
    int there[2], back[2], pair[2];
    MUST(pipe(there) | pipe(back) | socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    PROBE("pipe_call", 1000, pass(there[1], there[0], 1));
    PROBE("pipe_byte", 100, pass(there[1], there[0], BULK));
    PROBE("socket_call", 1000, pass(pair[0], pair[1], 1));
    PROBE("socket_byte", 100, pass(pair[0], pair[1], BULK));

    struct pollfd watched[POLLED];
    for (int i = 0; i < POLLED; i++)
        watched[i] = (struct pollfd){pair[0], POLLIN, 0};
    int poller = MUST(epoll_create1(0));
    struct epoll_event event = {.events = EPOLLOUT};
    MUST(epoll_ctl(poller, EPOLL_CTL_ADD, pair[0], &event));
    PROBE("poll", 1000, epoll_wait(poller, &event, 1, 1000));
    PROBE("polled_descriptor", 100, poll(watched, POLLED, 0));

    pid_t echo = MUST(fork());
    while (!echo && read(there[0], buffer, 1) == 1)
        MUST(write(back[1], buffer, 1));
    PROBE("switch", 1000, pass(there[1], back[0], 1));
    kill(echo, SIGKILL);
    wait(NULL);
    PROBE("timer", 200, usleep(100));
}

static const struct sockaddr *loopback(void)
{
    static struct sockaddr_in address = {.sin_family = AF_INET};
    address.sin_port = htons(1000);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return (const struct sockaddr *)&address;
}

static int bound(int type)
{
    int one = MUST(socket(AF_INET, type, 0));
    MUST(bind(one, loopback(), sizeof(struct sockaddr_in)));
    return one;
}

static int connected(int type)
{
    int one = MUST(socket(AF_INET, type, 0));
    MUST(connect(one, loopback(), sizeof(struct sockaddr_in)));
    return one;
}

static void probe_network(void)
{
    MUST(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP}));
    int in = bound(SOCK_DGRAM), out = connected(SOCK_DGRAM), door = bound(SOCK_STREAM);
    PROBE("udp_send", 500, pass(out, in, 1));
    MUST(listen(door, 8));
    out = connected(SOCK_STREAM);
    in = MUST(accept(door, NULL, NULL));
    for (int i = 0; i < 2; i++)
        MUST(setsockopt(i ? in : out, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
    PROBE("tcp_send", 500, (pass(out, in, 1), pass(in, out, 1)));
    PROBE("network_byte", 100, (pass(out, in, BULK), pass(in, out, BULK)));
    PROBE("connection", 100, (out = connected(SOCK_STREAM), close(MUST(accept(door, NULL, NULL))), close(out)));
}

static char *map_pages(int touched)
{
    char *pages = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < (size_t)touched; i++)
        pages[i * PAGE] = 1;
    return pages;
}

static void *nothing(void *unused)
{
    return unused;
}

static void spawn(const char *program)
{
    if (MUST(fork()) == 0)
        _exit(program ? execl(program, program, NULL) : 0);
    wait(NULL);
}

static void probe_processes(void)
{
    pthread_t thread;
    PROBE("mapping", 500, munmap(map_pages(0), (size_t)PAGES * PAGE));
    PROBE("page_fault", 5, munmap(map_pages(PAGES), (size_t)PAGES * PAGE));
    PROBE("fork", 50, spawn(NULL));
    PROBE("exec", 50, spawn("/init"));
    char *pages = map_pages(PAGES);
    PROBE("forked_page", 50, spawn(NULL));
    munmap(pages, (size_t)PAGES * PAGE);
    PROBE("thread", 100, (pthread_create(&thread, NULL, nothing, NULL), pthread_join(thread, NULL)));
}

/* An ext4 file system, on a disk in RAM. */
static void mount_disk(void)
{
    MUST(syscall(SYS_finit_module, open("/brd.ko", O_RDONLY), "rd_nr=1 rd_size=16384", 0));
    int disk = MUST(open("/dev/ram0", O_WRONLY)), image = MUST(open("/disk.img", O_RDONLY));
    while (MUST(sendfile(disk, image, NULL, 1 << 20)) > 0)
        continue;
    MUST(fsync(disk) | close(disk) | mkdir("/disk", 0700));
    MUST(mount("/dev/ram0", "/disk", "ext4", 0, "noinit_itable"));
}

int main(void)
{
    if (getpid() != 1)
        return 0;
    setvbuf(stdout, NULL, _IONBF, 0);
    mkdir("/dev", 0700);
    MUST(mount("none", "/dev", "devtmpfs", 0, NULL));
    mount_disk();
    struct perf_event_attr event = {.size = sizeof event, .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_user = 1};
    counter = MUST(syscall(SYS_perf_event_open, &event, -1, 0, -1, 0));
    probe_calls();
    probe_processes();
    probe_pipes();
    probe_network();
    probe_files();
    return reboot(RB_POWER_OFF);
}
