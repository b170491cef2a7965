#include "profile/file.h"

#include "profile/format.h"
#include "profile/image.h"
#include "util/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 20 };

static int cannot_write(const char *path, int code, struct bf_error *err)
{
    const char *fix = code == EISDIR                     ? "name a file in it"
                      : code == ENOENT                   ? "create its folder, or choose another path"
                      : code == ENOSPC || code == EDQUOT ? "free some space, or choose another path"
                                                         : "choose another path";
    return bf_error_set(err, "cannot write %s: %s; %s", path, g_strerror(code), fix);
}

/* Like the next two, returns 0 or an errno. Closes `descriptor`. */
static int write_and_close(int descriptor, GBytes *image, bool to_disk)
{
    size_t left = 0;
    const char *bytes = image ? g_bytes_get_data(image, &left) : NULL;
    ssize_t written = 0;
    while (left && (written = TEMP_FAILURE_RETRY(write(descriptor, bytes, left))) > 0) {
        bytes += written;
        left -= written;
    }
    int code = written < 0 || (image && to_disk && fsync(descriptor) < 0) ? errno : left ? EIO : 0;
    return close(descriptor) < 0 && !code ? errno : code;
}

/* The temporary file's name is short, since the target's may already be as long as names can be. */
static int replace(const char *path, const struct stat *old, GBytes *image)
{
    g_autofree char *target = bf_real_path(path);
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *temporary = g_build_filename(folder, ".boardfit-XXXXXX", NULL);
    /* A signal waits until the temporary file has gone. */
    sigset_t all, old_mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &old_mask);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, old ? old->st_mode & ACCESSPERMS : DEFFILEMODE);
    int code = descriptor < 0 ? errno : write_and_close(descriptor, image, true);
    if (!code && image && rename(temporary, target) < 0)
        code = errno;
    if (descriptor >= 0 && (code || !image))
        unlink(temporary);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    return code;
}

/* With no image, goes through the steps and leaves nothing. */
static int store(const char *path, GBytes *image)
{
    struct stat old;
    if (stat(path, &old) < 0)
        return errno == ENOENT && *path ? replace(path, NULL, image) : errno;
    if (S_ISDIR(old.st_mode))
        return EISDIR;
    if (S_ISSOCK(old.st_mode))
        return ENXIO;
    if (access(path, W_OK) < 0)
        return errno;
    if (S_ISREG(old.st_mode))
        return replace(path, &old, image);
    /* A device or pipe is written in place, and not opened sooner: that would end the pipe. */
    if (!image)
        return 0;
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return descriptor < 0 ? errno : write_and_close(descriptor, image, false);
}

static bool holds_something_else(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return !file || (size > 0 && !bf_profile_starts_with((const uint8_t *)g_mapped_file_get_contents(file), size));
}

int bf_profile_check_writable(const char *path, struct bf_error *err)
{
    int code = store(path, NULL);
    if (!code && holds_something_else(path))
        return bf_error_set(err, "%s exists and is not a boardfit profile; give -o another file, or remove it", path);
    return code ? cannot_write(path, code, err) : 0;
}

int bf_profile_write(const struct bf_profile *profile, const char *path, struct bf_error *err)
{
    g_autoptr(GBytes) image = bf_profile_encode(profile, path, err);
    if (!image)
        return -1;
    int code = store(path, image);
    return code ? cannot_write(path, code, err) : 0;
}

/* Returns 0 or an errno. A pipe tells its size only by being read. */
static int read_all(int descriptor, GByteArray *contents)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && status.st_size > BF_MAX_FILE_BYTES)
        return EFBIG;
    while (contents->len <= BF_MAX_FILE_BYTES) {
        unsigned before = contents->len;
        g_byte_array_set_size(contents, before + READ_BYTES);
        ssize_t got = TEMP_FAILURE_RETRY(read(descriptor, contents->data + before, READ_BYTES));
        int code = got < 0 ? errno : 0;
        g_byte_array_set_size(contents, before + MAX(got, 0));
        if (got <= 0)
            return code;
    }
    return EFBIG;
}

struct bf_profile *bf_profile_read(const char *path, struct bf_error *err)
{
    GByteArray *contents = g_byte_array_new();
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int code = descriptor < 0 ? errno : read_all(descriptor, contents);
    if (descriptor >= 0)
        close(descriptor);
    g_autoptr(GBytes) image = g_byte_array_free_to_bytes(contents);
    if (!code)
        return bf_profile_decode(image, path, err);
    if (code == EFBIG)
        bf_error_set(err, "%s is over %d MiB, which no profile is; check the path", path, BF_MAX_FILE_BYTES >> 20);
    else
        bf_error_set(err, "cannot read %s: %s; check the path, or make a profile with 'boardfit record'", path,
                     g_strerror(code));
    return NULL;
}
