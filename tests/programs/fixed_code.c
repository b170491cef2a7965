/* Preloaded, this keeps a program from changing a page of its own code, as some security policies do. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* QEMU's buffer of translated code is far larger, and is let through. */
int mprotect(void *address, size_t bytes, int protection)
{
    if ((protection & PROT_WRITE) && (protection & PROT_EXEC) && bytes <= 2 * (size_t)getpagesize()) {
        errno = EACCES;
        return -1;
    }
    return (int)syscall(SYS_mprotect, address, bytes, protection);
}
