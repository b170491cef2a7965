/* uses_devices.c: asks known amounts of storage and the network. A third argument names the file or the port. */
#include "modes.h"

#include <netinet/in.h>
#include <sys/sendfile.h>

enum { PAGE = 4096, MIB = 1 << 20 };
static char block[MIB] __attribute__((aligned(PAGE)));

static int open_file(int flags)
{
    const int file = open(arguments[3] ? arguments[3] : "file", O_RDWR | O_CREAT | flags, 0600);
    REQUIRE(file >= 0);
    return file;
}

static void put(int descriptor, long times, ssize_t bytes)
{
    while (times-- > 0)
        REQUIRE(write(descriptor, block, bytes) == bytes);
}

MODE(log_records)
{
    const int file = open_file(0);
    const int64_t began = now();
    for (long i = 0; i < number; i++) {
        put(file, 1, 20);
        REQUIRE(fsync(file) == 0);
    }
    say_time("seconds", now() - began);
}

/* It waits even where the host's own syncs take no time. */
MODE(log_slowly)
{
    const int file = open_file(O_DSYNC);
    for (long i = 0; i < number; i++) {
        put(file, 1, 20);
        sleep_for(MILLISECOND);
    }
}

MODE(log_each_tick)
{
    const int file = open_file(O_DSYNC);
    const int64_t began = now();
    for (long i = 1; i <= number; i++) {
        BOARDFIT_ITERATION_BEGIN();
        put(file, 1, 20);
        BOARDFIT_ITERATION_END();
        sleep_until(began + i * 100 * MILLISECOND);
    }
}

MODE(write_mibs)
{
    put(open_file(0), number, MIB);
}

MODE(write_over)
{
    const int file = open_file(0);
    for (long i = 0; i < number; i++)
        REQUIRE(pwrite(file, block, MIB, 0) == MIB);
}

MODE(write_directly)
{
    const int file = open_file(O_DIRECT);
    put(file, number, PAGE);
    for (long i = 0; i < number; i++)
        REQUIRE(pread(file, block, PAGE, i * PAGE) == PAGE);
}

/* Every hundredth page of a file. */
MODE(update_pages)
{
    const int file = open_file(0);
    for (long i = number; i > 0; i--)
        REQUIRE(pwrite(file, block, PAGE, i * 100 * PAGE) == PAGE);
    REQUIRE(fsync(file) == 0);
}

MODE(fill_mapping)
{
    const int file = open_file(0);
    REQUIRE(ftruncate(file, 64 * MIB) == 0);
    char *memory = mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (long at = 0; at < number * MIB; at += PAGE)
        memory[at] = 1;
    REQUIRE(msync(memory, 64 * MIB, MS_SYNC) == 0);
}

MODE(update_mapping)
{
    const int file = open_file(0);
    put(file, 8, MIB);
    char *memory = mmap(NULL, 8 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    for (long i = 0; i < number; i++) {
        memory[i * 37 * PAGE % (8 * MIB)]++;
        REQUIRE(msync(memory, 8 * MIB, MS_SYNC) == 0);
    }
}

/* The file is a hole, and nothing is copied, so this costs the host little. */
MODE(scan_mibs)
{
    const int file = open_file(0), nowhere = open("/dev/null", O_WRONLY);
    REQUIRE(ftruncate(file, number * MIB) == 0);
    sleep_for(SECOND); /* so that a native recording sees the file */
    while (sendfile(nowhere, file, NULL, MIB) > 0)
        continue;
}

/* In a file of 2,000 MiB. */
MODE(look_up_pages)
{
    const int file = open_file(0);
    REQUIRE(ftruncate(file, 2000L * MIB) == 0);
    for (long i = 1; i <= number; i++)
        REQUIRE(pread(file, block, PAGE, i * 7919 % 2000 * MIB) == PAGE);
}

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

/* The pause lets a native recording see the connection. */
static int connect_to(struct sockaddr_in peer, int type)
{
    const int end = socket(AF_INET, type, 0);
    REQUIRE(connect(end, (struct sockaddr *)&peer, sizeof peer) == 0);
    if (arguments[3] && arguments[4])
        sleep_for(atol(arguments[4]) * MILLISECOND);
    return end;
}

MODE(send_mibs)
{
    put(connect_to(loopback(atoi(arguments[3])), SOCK_STREAM), number, MIB);
}

MODE(send_datagrams)
{
    put(connect_to(loopback(atoi(arguments[3])), SOCK_DGRAM), number, 1000);
}

MODE(send_to_itself)
{
    struct sockaddr_in own = loopback(0);
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(bind(listener, (struct sockaddr *)&own, sizeof own) == 0 && listen(listener, 1) == 0);
    REQUIRE(getsockname(listener, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0);
    const int sender = connect_to(own, SOCK_STREAM), receiver = accept(listener, NULL, NULL);
    for (long i = 0; i < number * MIB / PAGE; i++) {
        put(sender, 1, PAGE);
        REQUIRE(recv(receiver, block, PAGE, MSG_WAITALL) == PAGE);
    }
}
