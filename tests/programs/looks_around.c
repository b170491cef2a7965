/* Asks about its machine in each way that libraries do, and prints the answers as JSON. Each argument is a file to
 * read as well, or null if it is missing. */
#define _GNU_SOURCE 1
#include <dirent.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define CPUS "/sys/devices/system/cpu"

static void say(const char *name, unsigned long long value)
{
    printf("\"%s\": %llu, ", name, value);
}

static void quote(const char *name, int file)
{
    printf("\"%s\": %s", name, file < 0 ? "null" : "\"");
    char text[4096];
    for (ssize_t size; file >= 0 && (size = read(file, text, sizeof text)) > 0;)
        for (ssize_t i = 0; i < size; i++)
            printf(text[i] < ' ' || text[i] == '"' || text[i] == '\\' ? "\\u%04x" : "%c", (unsigned char)text[i]);
    printf("%s, ", file < 0 ? "" : "\"");
    close(file);
}

static void count_folders(void)
{
    unsigned listed = 0, accessed = 0, statted = 0, resolved = 0, number;
    DIR *folder = opendir(CPUS);
    for (struct dirent *entry; (entry = readdir(folder));)
        listed += sscanf(entry->d_name, "cpu%u", &number) == 1;
    for (number = 0; number < 300; number++) {
        char path[64];
        struct stat64 status;
        sprintf(path, CPUS "/cpu%u", number);
        accessed += access(path, F_OK) == 0;
        statted += stat64(path, &status) == 0;
        resolved += realpath(path, NULL) != NULL;
    }
    say("listed", listed);
    say("accessed", accessed);
    say("statted", statted);
    say("resolved", resolved);
}

static void ask_the_cpu(void)
{
#if defined(__aarch64__)
    unsigned long midr = 0;
    if (getauxval(AT_HWCAP) & HWCAP_CPUID)
        __asm__("mrs %0, midr_el1" : "=r"(midr));
    say("midr", midr);
#elif defined(__x86_64__)
    unsigned a, b, c, d;
    __cpuid_count(1, 0, a, b, c, d);
    say("cpuid_1_ecx", c);
    __cpuid_count(7, 0, a, b, c, d);
    say("cpuid_7_ebx", b);
#endif
}

int main(int argc, char **argv)
{
    struct sysinfo system;
    struct utsname names;
    cpu_set_t allowed;
    unsigned long long random;
    if (sysinfo(&system) || uname(&names) || sched_getaffinity(0, sizeof allowed, &allowed))
        return 1;
    memcpy(&random, (void *)getauxval(AT_RANDOM), sizeof random);
    printf("{");
    say("online", sysconf(_SC_NPROCESSORS_ONLN));
    say("configured", sysconf(_SC_NPROCESSORS_CONF));
    say("allowed", CPU_COUNT(&allowed));
    count_folders();
    say("ram", (unsigned long long)system.totalram * system.mem_unit);
    say("pages", sysconf(_SC_PHYS_PAGES));
    say("hwcap", getauxval(AT_HWCAP));
    say("hwcap2", getauxval(AT_HWCAP2));
    say("random", random);
    ask_the_cpu();
    quote("from_folder", openat(open("/proc", O_DIRECTORY), "cpuinfo", O_RDONLY));
    for (int i = 1; i < argc; i++)
        quote(argv[i], open(argv[i], O_RDONLY));
    printf("\"machine\": \"%s\"}\n", names.machine);
    return 0;
}
