#include "cli/destination.h"

#include "util/paths.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int failure(const char *path, const char *cause, struct bf_error *err)
{
    return bf_error_set(err, "cannot write the report to %s: %s; name a file in a writable folder", path, cause);
}

/* What a rename would break. /dev/stdout may lead to an ordinary file, but one that the command has written to. */
static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (!S_ISREG(status.st_mode) || g_regex_match_simple("^/(dev/(std|fd/)|proc/)", path, G_REGEX_RAW, 0));
}

static bool is_binary(const char *path)
{
    enum { SAMPLE_BYTES = 4096 };
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file ? MIN(g_mapped_file_get_length(file), SAMPLE_BYTES) : 0;
    return size > 0 && memchr(g_mapped_file_get_contents(file), 0, size);
}

int bf_destination_check(const char *path, struct bf_error *err)
{
    if (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR))
        return failure(path, g_strerror(EISDIR), err);
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return failure(path, g_strerror(errno), err);
    if (is_stream(path))
        return 0;
    if (is_binary(path))
        return bf_error_set(err, "%s exists and is not text, so it is no earlier report; name another file", path);
    g_autofree char *real = bf_real_path(path);
    g_autofree char *probe = g_strconcat(real, ".XXXXXX", NULL);
    int descriptor = g_mkstemp(probe);
    if (descriptor < 0)
        return failure(path, g_strerror(errno), err);
    close(descriptor);
    unlink(probe);
    return 0;
}

static bool put(const GString *text, FILE *stream)
{
    return fwrite(text->str, 1, text->len, stream) == text->len;
}

static int append(const char *path, const GString *text, struct bf_error *err)
{
    FILE *stream = fopen(path, "ae");
    if (!stream)
        return failure(path, g_strerror(errno), err);
    bool written = put(text, stream);
    return fclose(stream) == 0 && written ? 0 : failure(path, g_strerror(errno), err);
}

int bf_destination_write(const char *path, const GString *text, struct bf_error *err)
{
    if (!path)
        return put(text, stderr) ? 0 : failure("standard error", g_strerror(errno), err);
    if (is_stream(path))
        return append(path, text, err);
    g_autofree char *real = bf_real_path(path);
    g_autoptr(GError) cause = NULL;
    return g_file_set_contents(real, text->str, (gssize)text->len, &cause) ? 0 : failure(path, cause->message, err);
}

bool bf_destination_is_same(const char *first, const char *second)
{
    g_autofree char *first_real = bf_real_path(first);
    g_autofree char *second_real = bf_real_path(second);
    return g_str_equal(first_real, second_real) && !is_stream(first);
}
