#include "cli/destination.h"

#include "report/recognition.h"
#include "util/paths.h"
#include "util/replace.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int failure(const char *path, int code, struct bf_error *err)
{
    return bf_error_set(err, "cannot write the report to %s: %s; %s", path, g_strerror(code),
                        code == ENOSPC || code == EDQUOT ? "free some space, or name another file"
                                                         : "name a file in a writable folder");
}

/* What is added to, and not replaced. /dev/stdout may lead to an ordinary file, but one that the command has written
 * to. GitHub Actions gathers a step's summary from all who write to its file. */
static bool is_stream(const char *path)
{
    const char *summary = g_getenv("GITHUB_STEP_SUMMARY");
    struct stat status, of_summary;
    if (stat(path, &status) < 0)
        return false;
    return !S_ISREG(status.st_mode) || g_regex_match_simple("^/(dev/(std|fd/)|proc/)", path, G_REGEX_RAW, 0) ||
           (summary && stat(summary, &of_summary) == 0 && of_summary.st_dev == status.st_dev &&
            of_summary.st_ino == status.st_ino);
}

static bool holds_something_else(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return false;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    return !file || (size > 0 && !bf_report_is_own(g_mapped_file_get_contents(file), size));
}

int bf_destination_check(const char *path, struct bf_error *err)
{
    if (!*path || g_str_has_suffix(path, "/") || g_file_test(path, G_FILE_TEST_IS_DIR))
        return failure(path, EISDIR, err);
    if (access(path, W_OK) != 0 && errno != ENOENT)
        return failure(path, errno, err);
    if (is_stream(path))
        return 0;
    if (holds_something_else(path))
        return bf_error_set(err, "%s exists and is not a report that boardfit wrote; name another file, or remove it",
                            path);
    int code = bf_replace_file(path, NULL, BF_READERS_AS_BEFORE);
    return code ? failure(path, code, err) : 0;
}

static bool put(const GString *text, FILE *stream)
{
    return fwrite(text->str, 1, text->len, stream) == text->len;
}

static int append(const char *path, const GString *text, struct bf_error *err)
{
    FILE *stream = fopen(path, "ae");
    if (!stream)
        return failure(path, errno, err);
    bool written = put(text, stream);
    return fclose(stream) == 0 && written ? 0 : failure(path, errno, err);
}

static int write_file(const char *path, const GString *text, struct bf_error *err)
{
    if (is_stream(path))
        return append(path, text, err);
    /* The recorded command may have written there meanwhile. */
    if (bf_destination_check(path, err) < 0)
        return -1;
    g_autoptr(GBytes) contents = g_bytes_new_static(text->str, text->len);
    int code = bf_replace_file(path, contents, BF_READERS_AS_BEFORE);
    return code ? failure(path, code, err) : 0;
}

int bf_destination_write(const char *path, const GString *text, struct bf_error *err)
{
    if (!path)
        return put(text, stderr) ? 0 : failure("standard error", errno, err);
    if (write_file(path, text, err) == 0)
        return 0;
    put(text, stderr);
    return -1;
}

bool bf_destination_is_same(const char *first, const char *second)
{
    g_autofree char *first_real = bf_real_path(first);
    g_autofree char *second_real = bf_real_path(second);
    return g_str_equal(first_real, second_real) && !is_stream(first);
}
