#include "plugin/image.h"

#include "profile/shared/launch.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define OWN_DESCRIPTORS "/proc/self/fd/"
enum { FIRST_KEPT_DESCRIPTOR = 200 }; /* above those that programs choose by number */

static const struct bf_process_record *find_process(struct bf_arena *arena, long pid)
{
    const struct bf_run_record *run = bf_arena_root(arena);
    g_autoptr(GPtrArray) processes = bf_arena_list(arena, run->processes, sizeof(struct bf_process_record));
    for (guint i = processes->len; i-- > 0;) {
        const struct bf_process_record *process = processes->pdata[i];
        if (process->pid == pid)
            return process->next_program || process->usage.ended_itself ? NULL : process;
    }
    return NULL;
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat one, two;
    return stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}

/* The `exe` link of a traced process leads to QEMU. This gives the program in its place, or NULL for any other path. */
static char *program_behind(struct bf_arena *arena, const struct bf_process_record *own, const char *path)
{
    const struct bf_process_record *process = NULL;
    if (g_regex_match_simple("^/proc/\\d+/(task/\\d+/)?exe$", path, G_REGEX_RAW, 0))
        process = find_process(arena, strtol(path + strlen("/proc/"), NULL, 10));
    if (!process && is_same_file(path, "/proc/thread-self/exe")) /* as by a descriptor of such a link */
        process = own;
    const char *program = process ? bf_arena_string(arena, process->program) : NULL;
    if (program && process != own && g_str_has_prefix(program, OWN_DESCRIPTORS))
        return g_strdup_printf("/proc/%d/fd/%s", process->pid, program + strlen(OWN_DESCRIPTORS));
    return g_strdup(program);
}

static struct bf_image keep_open(const char *path)
{
    int file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return (struct bf_image){NULL, -1};
    int kept = fcntl(file, F_DUPFD, FIRST_KEPT_DESCRIPTOR);
    close(file);
    return (struct bf_image){kept < 0 ? NULL : g_strdup_printf(OWN_DESCRIPTORS "%d", kept), kept};
}

struct bf_image bf_image_find(struct bf_arena *arena, const struct bf_process_record *own, int folder, const char *name)
{
    g_autofree char *path = folder == AT_FDCWD || g_path_is_absolute(name)
                                ? g_strdup(name)
                                : g_strdup_printf(OWN_DESCRIPTORS "%d%s%s", folder, *name ? "/" : "", name);
    if (!g_str_has_prefix(path, "/proc/") && !g_str_has_prefix(path, "/dev/fd/"))
        return (struct bf_image){bf_launch_locate(arena, path), -1};
    g_autofree char *program = program_behind(arena, own, path);
    if (program && g_strcmp0(program, bf_arena_string(arena, own->program)) == 0)
        return (struct bf_image){g_steal_pointer(&program), -1};
    char *real = realpath(program ? program : path, NULL);
    return real ? (struct bf_image){real, -1} : keep_open(program ? program : path);
}

void bf_image_clear(struct bf_image *image)
{
    g_free(image->path);
    if (image->descriptor >= 0)
        close(image->descriptor);
}
