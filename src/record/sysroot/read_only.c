#include "record/sysroot/read_only.h"

#include "record/sysroot/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <linux/mount.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Older headers lack these. */
#define ACCESS_REFER (1ULL << 13)
#define ACCESS_TRUNCATE (1ULL << 14)
enum { LANDLOCK_WITH_REFER = 2, LANDLOCK_WITH_TRUNCATE = 3 };

static bool write_setting(const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool written = write(file, text, strlen(text)) >= 0;
    close(file);
    return written;
}

static bool enter_namespace(void)
{
    if (unshare(CLONE_NEWNS) == 0)
        return true;
    /* In a user namespace, root would lose its right to other users' files. */
    if (geteuid() == 0)
        return false;
    g_autofree char *user = g_strdup_printf("%u %u 1", geteuid(), geteuid());
    g_autofree char *group = g_strdup_printf("%u %u 1", getegid(), getegid());
    return unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 && write_setting("/proc/self/uid_map", user) &&
           write_setting("/proc/self/setgroups", "deny") && write_setting("/proc/self/gid_map", group);
}

static bool mount_on_itself(const char *path, bool writable)
{
    if (syscall(SYS_mount, path, path, NULL, MS_BIND | MS_REC, NULL) != 0)
        return errno == ENOENT;
    struct mount_attr change = {.attr_set = writable ? 0 : MOUNT_ATTR_RDONLY,
                                .attr_clr = writable ? MOUNT_ATTR_RDONLY : 0};
    /* What was read-only to begin with may refuse to become writable. */
    return syscall(SYS_mount_setattr, AT_FDCWD, path, writable ? 0 : AT_RECURSIVE, &change, sizeof change) == 0 ||
           writable;
}

bool bf_read_only_mount(const struct bf_path_rules *rules)
{
    g_autofree char *folder = getcwd(NULL, 0);
    if (!enter_namespace() || syscall(SYS_mount, NULL, "/", NULL, MS_SLAVE | MS_REC, NULL) != 0)
        return false;
    /* Sorted, a folder comes before what it holds. */
    g_autoptr(GList) paths =
        g_list_sort(g_list_concat(g_hash_table_get_keys(rules->read_only), g_hash_table_get_keys(rules->writable)),
                    (GCompareFunc)strcmp);
    bool covered = false;
    for (const GList *item = paths; item; item = item->next) {
        if (!mount_on_itself(item->data, !g_hash_table_contains(rules->read_only, item->data)))
            return false;
        covered |= folder && bf_tree_holds(item->data, folder);
    }
    /* The working folder is still that of the mount underneath. */
    return !covered || chdir(folder) == 0;
}

bool bf_read_only_can_mount(const struct bf_path_rules *rules)
{
    int answer[2]; /* an exit status is lost if SIGCHLD is ignored */
    if (pipe2(answer, O_CLOEXEC) != 0)
        return false;
    pid_t trial = fork();
    if (trial == 0)
        _exit(bf_read_only_mount(rules) && write(answer[1], "", 1) == 1 ? 0 : 1);
    close(answer[1]);
    char byte;
    bool works = TEMP_FAILURE_RETRY(read(answer[0], &byte, 1)) == 1;
    close(answer[0]);
    if (trial > 0)
        TEMP_FAILURE_RETRY(waitpid(trial, NULL, 0));
    return works;
}

static void allow(int ruleset, const char *path, __u64 access)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        access &= LANDLOCK_ACCESS_FS_WRITE_FILE | ACCESS_TRUNCATE;
    struct landlock_path_beneath_attr rule = {access, open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    if (rule.parent_fd < 0)
        return;
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

static gboolean is_within(void *path, void *unused G_GNUC_UNUSED, void *folder)
{
    return bf_tree_holds(folder, path);
}

static void allow_the_rest(int ruleset, char *path, __u64 access, const struct bf_path_rules *rules)
{
    if (g_hash_table_contains(rules->read_only, path) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
        return;
    if (!g_hash_table_find(rules->read_only, is_within, path)) {
        allow(ruleset, path, access);
        return;
    }
    g_autoptr(GPtrArray) inside = bf_tree_list(path);
    for (unsigned i = 0; i < inside->len; i++)
        allow_the_rest(ruleset, inside->pdata[i], access, rules);
}

void bf_read_only_landlock(const struct bf_path_rules *rules)
{
    /* The first version forbids every move from one folder to another. */
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < LANDLOCK_WITH_REFER)
        return;
    __u64 removal = LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE;
    __u64 access = removal | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                   LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
                   LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SYM |
                   ACCESS_REFER | (version >= LANDLOCK_WITH_TRUNCATE ? ACCESS_TRUNCATE : 0);
    struct landlock_ruleset_attr handled = {.handled_access_fs = access};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return;
    allow_the_rest(ruleset, (char[]){"/"}, access, rules);
    g_autoptr(GList) writable = g_hash_table_get_keys(rules->writable);
    for (const GList *item = writable; item; item = item->next)
        /* The rights pass down to any read-only folder below, whose files can at least be kept from removal. */
        allow(ruleset, item->data,
              g_hash_table_find(rules->read_only, is_within, item->data) ? access & ~removal : access);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        syscall(SYS_landlock_restrict_self, ruleset, 0);
    close(ruleset);
}
