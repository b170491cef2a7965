/* Preloaded, this keeps a program from changing a page of its own code, as some security policies do. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* QEMU's buffer of translated code is far larger, and is let through. */
int mprotect(void *addr, size_t len, int prot)
{
    if ((prot & PROT_WRITE) && (prot & PROT_EXEC) && len <= 2 * (size_t)getpagesize()) {
        errno = EACCES;
        return -1;
    }
    return (int)syscall(SYS_mprotect, addr, len, prot);
}
