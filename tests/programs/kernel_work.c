/* kernel_work.c: has the kernel do known amounts of work. Sizes are `number` MiB. */
#include "modes.h"

MODE(cpu_clocks)
{
    struct timespec time;
    for (int i = 0; i < 1000; i++) {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        clock_gettime(CLOCK_MONOTONIC, &time);
    }
}

MODE(many_messages)
{
    static char text[1000];
    int ends[2];
    struct iovec part = {text, sizeof text};
    struct mmsghdr message = {.msg_hdr = {.msg_iov = &part, .msg_iovlen = 1}}, messages[] = {message, message, message};
    if (socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) < 0 || sendmmsg(ends[0], messages, 3, 0) != 3)
        exit(1);
}

static char *touch(void)
{
    char *memory = mmap(NULL, (number + 100) << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long i = 0; i < number << 20; i += 4096)
        memory[i] = 1;
    return memory;
}

MODE(touch_thrice)
{
    for (int i = 0; i < 3; i++)
        munmap(touch(), (number + 100) << 20);
}

MODE(touch_heap)
{
    for (int i = 0; i < 3; i++) {
        volatile char *memory = sbrk(number << 20);
        for (long at = 0; at < number << 20; at += 4096)
            memory[at] = 1;
        sbrk(-(number << 20));
    }
}

MODE(touch_and_die)
{
    touch();
    work(20);
    raise(SIGKILL);
}

MODE(touch_statics)
{
    static volatile char statics[32 << 20];
    for (long i = 0; i < number << 20; i += 4096)
        statics[i] = statics[i] + 1;
}

MODE(touch_and_fork)
{
    touch();
    if (fork() == 0)
        touch();
    wait(NULL);
}

MODE(read_zeroes)
{
    static char *memory; /* held until the program ends */
    memory = malloc(number << 20);
    FILE *zeroes = fopen("/dev/zero", "r");
    for (long i = 0; i < number << 20; i += 4096)
        if (read(fileno(zeroes), memory + i, 4096) < 0)
            exit(1);
}
