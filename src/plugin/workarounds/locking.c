#include "plugin/workarounds/locking.h"

#include "plugin/workarounds/imports.h"

#include <errno.h>
#include <glib.h>
#include <sys/mman.h>

static _Thread_local int refusal;

void bf_qemu_refuse_memory(int error)
{
    refusal = error;
}

static int own_mlockall(G_GNUC_UNUSED int flags)
{
    errno = refusal;
    return refusal ? -1 : 0;
}

/* QEMU first looks for a place, and would report a failure there as ENOMEM. */
static void *own_mmap(void *address, size_t bytes, int protection, int flags, int file, off64_t offset)
{
    if (!refusal || (protection == PROT_NONE && !(flags & MAP_FIXED)))
        return mmap64(address, bytes, protection, flags, file, offset);
    errno = refusal;
    return MAP_FAILED;
}

static void *own_mremap(void *address, size_t bytes, size_t new_bytes, int flags, void *new_address)
{
    if (!refusal)
        return mremap(address, bytes, new_bytes, flags, new_address);
    errno = refusal;
    return MAP_FAILED;
}

bool bf_qemu_intercept_locking(void)
{
    bf_qemu_replace_import("mmap64", (void (*)(void))own_mmap);
    bf_qemu_replace_import("mmap", (void (*)(void))own_mmap);
    bf_qemu_replace_import("mremap", (void (*)(void))own_mremap);
    return bf_qemu_replace_import("mlockall", (void (*)(void))own_mlockall);
}
