#include "profile/file.h"

#include "profile/format.h"
#include "profile/image.h"
#include "profile/pool.h"
#include "util/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 20 };
/* Counts that threads keep as their own, at up to three bytes each. */
enum { MOST_OWN_COUNTS = 1 << 19 };

static int cannot_write(const char *path, int code, struct bf_error *err)
{
    const char *fix = code == EISDIR                     ? "name a file in it"
                      : code == ENOENT                   ? "create its folder, or choose another path"
                      : code == ENOSPC || code == EDQUOT ? "free some space, or choose another path"
                                                         : "choose another path";
    return bf_error_set(err, "cannot write %s: %s; %s", path, g_strerror(code), fix);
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
    int code = bf_replace_file(path, NULL, BF_READERS_OWNER_ONLY);
    if (!code && holds_something_else(path))
        return bf_error_set(err, "%s exists and is not a boardfit profile; give -o another file, or remove it", path);
    return code ? cannot_write(path, code, err) : 0;
}

/* What it would cost to lose a profile, least first. */
enum worth { WORTH_NOTHING, WORTH_PART, WORTH_WHOLE };

static enum worth worth_of(const struct bf_profile *profile)
{
    const GPtrArray *warnings = profile->warnings;
    if (bf_warnings_find(warnings, BF_WARNING_SKIP_TOO_LONG))
        return WORTH_NOTHING;
    if (bf_warnings_find(warnings, BF_WARNING_COMMAND_INTERRUPTED) ||
        bf_warnings_find(warnings, BF_WARNING_LATER_RUN_FAILED))
        return WORTH_PART;
    if (profile->figures[BF_FIGURE_EXIT_STATUS] > 0)
        return WORTH_NOTHING;
    return profile->partial && !bf_warnings_find(warnings, BF_WARNING_COMMAND_STOPPED) ? WORTH_PART : WORTH_WHOLE;
}

static enum worth worth_of_file(const char *path)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return WORTH_NOTHING;
    struct bf_profile *profile = bf_profile_read(path, &(struct bf_error){""});
    /* One that cannot be read here may be a later release's. */
    enum worth worth = profile ? worth_of(profile) : WORTH_PART;
    bf_profile_free(profile);
    return worth;
}

static bool may_give_way(const char *path, enum worth worth)
{
    struct stat status;
    return lstat(path, &status) < 0 || (S_ISREG(status.st_mode) && access(path, W_OK) == 0 &&
                                        !holds_something_else(path) && worth_of_file(path) <= worth);
}

/* Copies a profile that is worth keeping to PATH.previous, or to PATH.previous.2 and so on where that is something
 * better or no profile. Sets `kept` to the file that has the earlier profile, if one does. */
static int keep_earlier(const char *path, char **kept, struct bf_error *err)
{
    enum worth worth = worth_of_file(path);
    g_autofree char *name = g_strconcat(path, ".previous", NULL);
    if (worth == WORTH_NOTHING) {
        *kept = worth_of_file(name) == WORTH_WHOLE ? g_steal_pointer(&name) : NULL;
        return 0;
    }
    for (unsigned number = 2; !may_give_way(name, worth); number++) {
        g_free(name);
        name = g_strdup_printf("%s.previous.%u", path, number);
    }
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    g_autoptr(GBytes) image = file ? g_mapped_file_get_bytes(file) : NULL;
    int code = image ? bf_replace_file(name, image, BF_READERS_OWNER_ONLY) : EIO;
    if (code)
        return bf_error_set(err,
                            "the run failed or was cut short, and %s cannot be written (%s), so %s keeps the earlier "
                            "profile; give -o another file for the new one",
                            name, g_strerror(code), path);
    *kept = g_steal_pointer(&name);
    return 0;
}

int bf_profile_write(struct bf_profile *profile, const char *path, struct bf_error *err)
{
    bf_profile_mask_secrets(profile);
    if (profile->trace)
        bf_trace_pool_counts(profile->trace, MOST_OWN_COUNTS);
    g_autoptr(GBytes) image = bf_profile_encode(profile, path, err);
    g_autofree char *kept = NULL;
    /* The recorded command may have written there meanwhile. */
    if (!image || bf_profile_check_writable(path, err) < 0 ||
        (worth_of(profile) < WORTH_WHOLE && keep_earlier(path, &kept, err) < 0))
        return -1;
    int code = bf_replace_file(path, image, BF_READERS_OWNER_ONLY);
    if (code)
        return cannot_write(path, code, err);
    if (kept)
        bf_warn(profile->warnings, BF_WARNING_EARLIER_PROFILE_KEPT, kept);
    return 0;
}

/* Returns 0 or an errno. A pipe may never end, so reading stops as soon as it is plainly no profile. */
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
        if (got <= 0 || !bf_profile_starts_with(contents->data, contents->len))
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
