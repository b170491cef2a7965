/* Servers of several builds, and their client, on the loopback. A request is one byte, and takes a unit of work.
 * The server leaves its port in the file "port", before it listens. */
#include "modes.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdbool.h>
#include <sys/un.h>

enum { WORKERS = 4, MOST_BYTES = 1 << 18 };
#define PAUSE (20 * MILLISECOND)

static char reply[MOST_BYTES];
static long reply_bytes = 1;
static double units = 1;
static int door;
static void (*before_reading)(int client), (*before_replying)(void);

static struct sockaddr_in loopback(int port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static void open_door(int type)
{
    struct sockaddr_in address = loopback(0);
    door = socket(AF_INET, type, 0);
    FILE *file = fopen("port", "w");
    REQUIRE(file && bind(door, (void *)&address, sizeof address) == 0);
    REQUIRE(getsockname(door, (void *)&address, &(socklen_t){sizeof address}) == 0);
    fprintf(file, "%d\n", ntohs(address.sin_port));
    fclose(file);
    REQUIRE(type != SOCK_STREAM || listen(door, 16) == 0);
}

static void *serve(void *descriptor)
{
    const int client = (int)(intptr_t)descriptor;
    setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    for (char request;;) {
        if (before_reading)
            before_reading(client);
        if (read(client, &request, 1) != 1)
            break;
        work(units);
        if (before_replying)
            before_replying();
        REQUIRE(write(client, reply, reply_bytes) == reply_bytes);
    }
    close(client);
    return NULL;
}

static void serve_clients(void)
{
    for (intptr_t client; (client = accept(door, NULL, NULL)) >= 0;)
        serve((void *)client);
}

/* None is joined or detached, since taking over a stack would make one follow another. */
MODE(thread_for_each)
{
    open_door(SOCK_STREAM);
    pthread_t thread;
    for (intptr_t client; (client = accept(door, NULL, NULL)) >= 0;)
        REQUIRE(pthread_create(&thread, NULL, serve, (void *)client) == 0);
}

MODE(plain)
{
    open_door(SOCK_STREAM);
    serve_clients();
}

/* Works for NUMBER units both before it listens and after. */
MODE(slow_to_start)
{
    work(number);
    open_door(SOCK_STREAM);
    work(number);
    serve_clients();
}

/* Next to all of its work is the kernel's. Its replies have NUMBER bytes. */
MODE(light)
{
    units = 0;
    reply_bytes = number;
    plain();
}

static void time_out_until_ready(int client)
{
    while (poll(&(struct pollfd){client, POLLIN, 0}, 1, 1) == 0)
        continue;
}

static void keep_house(void)
{
    for (;;)
        sleep_for(7 * MILLISECOND);
}

MODE(restless)
{
    start(keep_house);
    before_reading = time_out_until_ready;
    plain();
}

static void ask_a_sensor(void)
{
    sleep_for(PAUSE);
}

MODE(pausing)
{
    before_replying = ask_a_sensor;
    plain();
}

static void store(void)
{
    static int file;
    file = file ? file : open("journal", O_WRONLY | O_CREAT, 0600);
    REQUIRE(write(file, reply, 4096) == 4096 && fdatasync(file) == 0);
}

MODE(durable)
{
    before_replying = store;
    plain();
}

MODE(workers)
{
    open_door(SOCK_STREAM);
    for (int i = 1; i < WORKERS; i++)
        in_child(serve_clients);
    serve_clients();
}

MODE(detached)
{
    REQUIRE(daemon(1, 0) == 0);
    FILE *file = fopen("daemon", "w");
    fprintf(file, "%d\n", getpid());
    fclose(file);
    plain();
}

static void give_up(void)
{
    _exit(7);
}

MODE(failing)
{
    before_replying = give_up;
    plain();
}

static void never_finish(void)
{
    for (;;)
        work(1);
}

/* Takes datagrams, and never answers. Each is NUMBER units of work, or with 0 has no end. */
MODE(sink)
{
    open_door(SOCK_DGRAM);
    for (char request; read(door, &request, 1) == 1; work(number))
        if (number == 0)
            never_finish();
}

static const struct sockaddr_un local_name = {AF_UNIX, "socket"};

MODE(local)
{
    door = socket(AF_UNIX, SOCK_STREAM, 0);
    REQUIRE(bind(door, (const void *)&local_name, sizeof local_name) == 0 && listen(door, 1) == 0);
    serve_clients();
}

static int call(int type)
{
    const bool is_local = access(local_name.sun_path, F_OK) == 0;
    int port = 0, server = socket(is_local ? AF_UNIX : AF_INET, type, 0);
    FILE *file = fopen("port", "r");
    REQUIRE(is_local || (file && fscanf(file, "%d", &port) == 1));
    const struct sockaddr_in address = loopback(port);
    REQUIRE((is_local ? connect(server, (const void *)&local_name, sizeof local_name)
                      : connect(server, (const void *)&address, sizeof address)) == 0);
    return server;
}

static void ask_backend(void)
{
    static int backend;
    if (!backend) {
        const struct sockaddr_in address = loopback(number);
        backend = socket(AF_INET, SOCK_STREAM, 0);
        REQUIRE(connect(backend, (const void *)&address, sizeof address) == 0);
    }
    REQUIRE(write(backend, "?", 1) == 1 && read(backend, reply, 1) == 1);
}

/* Each reply comes from another server, on the port NUMBER. */
MODE(proxy)
{
    before_replying = ask_backend;
    plain();
}

/* Makes NUMBER requests on one connection. Then come the milliseconds between two, and the bytes of a reply. */
MODE(ask)
{
    const long gap = arguments[3] ? atol(arguments[3]) : 0,
               bytes = arguments[3] && arguments[4] ? atol(arguments[4]) : 1;
    for (int server = call(SOCK_STREAM); number-- > 0; sleep_for(gap * MILLISECOND))
        REQUIRE(write(server, "?", 1) == 1 && recv(server, reply, bytes, MSG_WAITALL) == bytes);
}

/* Makes NUMBER connections in turn, and ten requests on each. */
MODE(ask_anew)
{
    while (number-- > 0) {
        const int server = call(SOCK_STREAM);
        for (int i = 0; i < 10; i++)
            REQUIRE(write(server, "?", 1) == 1 && read(server, reply, 1) == 1);
        REQUIRE(shutdown(server, SHUT_WR) == 0 && read(server, reply, 1) == 0 && close(server) == 0);
    }
}

/* NUMBER requests on a connection for each worker, which all stay open until every one is done. */
MODE(ask_together)
{
    int servers[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        servers[i] = call(SOCK_STREAM);
    while (number-- > 0) {
        for (int i = 0; i < WORKERS; i++)
            REQUIRE(write(servers[i], "?", 1) == 1);
        for (int i = 0; i < WORKERS; i++)
            REQUIRE(read(servers[i], reply, 1) == 1);
    }
    sleep_for(SECOND / 2);
}

MODE(tell)
{
    for (int server = call(SOCK_DGRAM); number-- > 0;)
        REQUIRE(write(server, "!", 1) == 1);
}
