/* Prints the optional CPU features that it is told of. With an argument, it first executes itself again. */
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

static void say(const char *name, unsigned long present)
{
    if (present)
        puts(name);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        execl("/proc/self/exe", argv[0], NULL);
#if defined(__x86_64__)
    say("aes", __builtin_cpu_supports("aes"));
    say("pmull", __builtin_cpu_supports("pclmul"));
    say("avx2", __builtin_cpu_supports("avx2"));
#elif defined(__aarch64__)
    say("aes", getauxval(AT_HWCAP) & HWCAP_AES);
    say("crc32", getauxval(AT_HWCAP) & HWCAP_CRC32);
    say("atomics", getauxval(AT_HWCAP) & HWCAP_ATOMICS);
    say("dot", getauxval(AT_HWCAP) & HWCAP_ASIMDDP);
    say("sve", getauxval(AT_HWCAP) & HWCAP_SVE);
#else
    say("neon", getauxval(AT_HWCAP) & HWCAP_ARM_NEON);
    say("divide", getauxval(AT_HWCAP) & HWCAP_ARM_IDIVT);
    say("aes", getauxval(AT_HWCAP2) & 1);
    say("crc32", getauxval(AT_HWCAP2) & 16);
#endif
    return 0;
}
