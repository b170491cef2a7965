/* With LIBRARY, a mock of an accelerator's library. Without, its user: offloads probe|work, or offloads DEVICE. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { WORK_MICROSECONDS = 300000 };

int mock_get_device_count(void);
int mock_run(void);

#ifdef LIBRARY
static volatile int tables;

__attribute__((constructor)) void mock_set_up(void)
{
    while (tables < 200000)
        tables++;
}

int mock_get_device_count(void)
{
    return 0;
}

int mock_run(void)
{
    return usleep(WORK_MICROSECONDS);
}

/* As in a library of stubs, the last function has no size, and the code that runs at exit comes after it. */
__asm__(".section stubs, \"ax\"; .globl mock_stub; .type mock_stub, %function; mock_stub: nop; .text");
#else
int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    if (argv[1][0] == '/')
        return open(argv[1], O_RDONLY) < 0 ? 0 : usleep(WORK_MICROSECONDS);
    if (strcmp(argv[1], "probe") == 0)
        return mock_get_device_count();
    return strcmp(argv[1], "work") == 0 ? mock_run() : 0;
}
#endif
