/* The first process of the test's virtual machine. It runs each line of /script, "PARANOID COMMAND...", as an
 * ordinary user with kernel.perf_event_paranoid at that level, and then powers off. */
#include <stdio.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, MOST_WORDS = 8 };

static void run_line(char *line)
{
    FILE *paranoid = fopen("/proc/sys/kernel/perf_event_paranoid", "w");
    if (!paranoid)
        return;
    fputs(strtok(line, " "), paranoid);
    fclose(paranoid);
    char *words[MOST_WORDS + 1] = {NULL};
    for (int i = 0; i < MOST_WORDS; i++)
        words[i] = strtok(NULL, " \n");
    if (fork() == 0) {
        if (setgid(NOBODY) == 0 && setuid(NOBODY) == 0)
            execv(words[0], words);
        perror(words[0]);
        _exit(1);
    }
    wait(NULL);
}

int main(void)
{
    mount("proc", "/proc", "proc", 0, NULL);
    mount("sysfs", "/sys", "sysfs", 0, NULL);
    FILE *script = fopen("/script", "re");
    for (char line[256]; script && fgets(line, sizeof line, script);)
        run_line(line);
    return reboot(RB_POWER_OFF);
}
