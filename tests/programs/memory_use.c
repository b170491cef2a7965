/* Takes steps that map, lock and touch memory, one for each argument. A number sets the size in MiB of the steps after
 * it. A step that fails prints its name and its error, and the program goes on. */
#define _GNU_SOURCE 1
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, PRIVATE = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, ACCESS = PROT_READ | PROT_WRITE };

static char *area;
static size_t size;

static int map(int protection, int flags, int file)
{
    area = mmap(NULL, size, protection, flags, file, 0);
    if (area != MAP_FAILED)
        madvise(area, size, MADV_NOHUGEPAGE);
    return area == MAP_FAILED ? -1 : 0;
}

static int map_file(int file, int protection)
{
    return ftruncate(file, size) ? -1 : map(protection, MAP_SHARED, file);
}

static int attach(void)
{
    int id = shmget(IPC_PRIVATE, size, 0600);
    area = shmat(id, NULL, 0);
    return shmctl(id, IPC_RMID, NULL);
}

static int touch(size_t from, size_t to, int writes)
{
    for (volatile char *at = area + from; at < area + to; at += PAGE)
        if (*at || writes)
            *at = 1;
    return 0;
}

/* A tracer that passed mlockall on would take all of the machine's RAM. */
static int lock_all(int flags)
{
    struct rlimit limit;
    if (geteuid() == 0 || getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur > 64 << 20)
        exit(2);
    return mlockall(flags);
}

/* The child takes the remaining steps. */
static int fork_and_wait(void)
{
    fflush(stdout);
    if (fork() == 0)
        return 0;
    wait(NULL);
    exit(0);
}

/* Four children that live at once each write a quarter, or all. */
static int share_out(int quarters)
{
    fflush(stdout);
    for (int i = 0; i < 4; i++) {
        if (fork() == 0) {
            touch(quarters ? size / 4 * i : 0, quarters ? size / 4 * (i + 1) : size, 1);
            usleep(300000);
            _exit(0);
        }
    }
    while (wait(NULL) > 0)
        continue;
    return 0;
}

static int take(const char *step)
{
#define STEP(name, action)                                                                                             \
    if (strcmp(step, name) == 0)                                                                                       \
    return action
    STEP("map", map(ACCESS, PRIVATE, -1));
    STEP("reserve", map(PROT_NONE, PRIVATE, -1));
    STEP("map-populated", map(ACCESS, PRIVATE | MAP_POPULATE, -1));
    STEP("map-populated-read-only", map(PROT_READ, PRIVATE | MAP_POPULATE, -1));
    STEP("map-shared", map(ACCESS, MAP_SHARED | MAP_ANONYMOUS, -1));
    STEP("map-memfd", map_file(memfd_create("area", 0), ACCESS));
    STEP("map-file", map_file(open("area.tmp", O_CREAT | O_RDWR, 0600), PROT_READ) | unlink("area.tmp"));
    STEP("attach", attach());
    STEP("detach", shmdt(area));
    STEP("unmap", munmap(area, size));
    STEP("double", mremap(area, size, 2 * size, MREMAP_MAYMOVE) == MAP_FAILED ? -1 : 0);
    STEP("heap", sbrk(size) == (void *)-1 ? -1 : 0);
    STEP("allow", mprotect(area, size, ACCESS));
    STEP("populate", madvise(area, size, MADV_POPULATE_WRITE));
    STEP("populate-read", madvise(area, size, MADV_POPULATE_READ));
    STEP("discard", madvise(area, size, MADV_DONTNEED));
    STEP("read", touch(0, size, 0));
    STEP("write", touch(0, size, 1));
    STEP("lock", mlock(area, size));
    STEP("lock-nothing", lock_all(0));
    STEP("lock-current", lock_all(MCL_CURRENT));
    STEP("lock-future", lock_all(MCL_FUTURE));
    STEP("lock-all", lock_all(MCL_CURRENT | MCL_FUTURE));
    STEP("lock-on-fault", lock_all(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT));
    STEP("unlock-all", munlockall());
    STEP("fork", fork_and_wait());
    STEP("write-quarters", share_out(1));
    STEP("write-in-four", share_out(0));
    STEP("pause", usleep(300000));
    size = strtoull(step, NULL, 10) << 20;
    return size ? 0 : -1;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0) {
            fflush(stdout);
            argv[i] = argv[0];
            execv(argv[0], argv + i);
        }
        if (take(argv[i]) != 0)
            printf("%s:%s\n", argv[i], strerrorname_np(errno));
    }
    return 0;
}
