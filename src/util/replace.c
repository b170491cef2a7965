#include "util/replace.h"

#include "util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Like the others, returns 0 or an errno. Closes `descriptor`. */
static int write_and_close(int descriptor, GBytes *contents, bool to_disk)
{
    size_t left = 0;
    const char *bytes = contents ? g_bytes_get_data(contents, &left) : NULL;
    ssize_t written = 0;
    while (left && (written = TEMP_FAILURE_RETRY(write(descriptor, bytes, left))) > 0) {
        bytes += written;
        left -= written;
    }
    int code = written < 0 || (contents && to_disk && fsync(descriptor) < 0) ? errno : left ? EIO : 0;
    return close(descriptor) < 0 && !code ? errno : code;
}

/* Only root can give a file away, and some file systems have no modes, so neither is a reason to fail. */
static void inherit(int descriptor, const struct stat *old, enum bf_readers readers)
{
    G_GNUC_UNUSED int refused = fchown(descriptor, old->st_uid, old->st_gid);
    if (readers == BF_READERS_AS_BEFORE)
        fchmod(descriptor, old->st_mode & ACCESSPERMS);
}

/* The temporary file's name is short, since the target's may already be as long as names can be. */
static int replace(const char *path, const struct stat *old, GBytes *contents, enum bf_readers readers)
{
    g_autofree char *target = bf_real_path(path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".boardfit-XXXXXX", NULL);
    /* A signal waits until the temporary file has gone. */
    sigset_t all, old_mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &old_mask);
    int mode = old || readers == BF_READERS_OWNER_ONLY ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
    if (descriptor >= 0 && old)
        inherit(descriptor, old, readers);
    int code = descriptor < 0 ? errno : write_and_close(descriptor, contents, true);
    if (!code && contents && rename(temporary, target) < 0)
        code = errno;
    if (descriptor >= 0 && (code || !contents))
        unlink(temporary);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return code;
}

int bf_replace_file(const char *path, GBytes *contents, enum bf_readers readers)
{
    struct stat old;
    if (stat(path, &old) < 0)
        return errno == ENOENT && *path ? replace(path, NULL, contents, readers) : errno;
    if (S_ISDIR(old.st_mode))
        return EISDIR;
    if (S_ISSOCK(old.st_mode))
        return ENXIO;
    if (access(path, W_OK) < 0)
        return errno;
    if (S_ISREG(old.st_mode))
        return replace(path, &old, contents, readers);
    /* A device or pipe is written in place, and not opened sooner: that would end the pipe. */
    if (!contents)
        return 0;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return descriptor < 0 ? errno : write_and_close(descriptor, contents, false);
}
