#include "record/rusage/file_watch.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

enum { LEAST_BYTES = 1 << 20 };

/* The link's own mode is that in which the file was opened. */
static bool is_read_from_storage(const char *link)
{
    struct stat status;
    struct statfs system;
    return lstat(link, &status) == 0 && (status.st_mode & S_IRUSR) && statfs(link, &system) == 0 &&
           system.f_type != TMPFS_MAGIC;
}

void bf_file_watch_note(struct bf_file_watch *watch, const char *link)
{
    struct stat file;
    if (stat(link, &file) < 0 || !S_ISREG(file.st_mode) || file.st_size < LEAST_BYTES || !is_read_from_storage(link))
        return;
    if (!watch->sizes)
        watch->sizes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    const double bytes = (double)file.st_size;
    g_hash_table_insert(watch->sizes, g_strdup_printf("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino),
                        g_memdup2(&bytes, sizeof bytes));
}

static void add_size(void *file G_GNUC_UNUSED, void *bytes, void *sum)
{
    *(double *)sum += *(double *)bytes;
}

void bf_file_watch_finish(const struct bf_file_watch *watch, struct bf_profile *profile)
{
    double *figures = profile->figures, bytes = 0;
    const double unplaced_bytes = figures[BF_FIGURE_IO_BYTES] - figures[BF_FIGURE_STORED_BYTES];
    if (!watch->sizes || !(unplaced_bytes > 0))
        return;
    g_hash_table_foreach(watch->sizes, add_size, &bytes);
    figures[BF_FIGURE_LOADED_BYTES] = fmax(figures[BF_FIGURE_LOADED_BYTES], fmin(bytes, unplaced_bytes));
}

void bf_file_watch_clear(struct bf_file_watch *watch)
{
    g_clear_pointer(&watch->sizes, g_hash_table_unref);
}
