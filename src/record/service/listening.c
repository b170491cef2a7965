#include "record/service/listening.h"

#include "record/processes.h"
#include "util/kernel_file.h"

#include <string.h>

/* The files of /proc/PID/net, and the lines in each that are of such a socket. The group is its inode. */
#define INTERNET(state) "^ *\\d+: \\w+:(?!0000)\\w+ \\w+:0000 " state "(?: +\\S+){5} +(\\d+)"
static const struct {
    const char *file, *line;
} tables[] = {
    {"tcp", INTERNET("0A")},
    {"tcp6", INTERNET("0A")},
    {"udp", INTERNET("07")},
    {"udp6", INTERNET("07")},
    {"unix", "^\\w+: \\w+ \\w+ (?:00010000 \\w+|\\w+ 0002) \\w+ +(\\d+) \\S"},
};

/* A set of inodes, in decimal. */
static GHashTable *new_inodes(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_sockets(pid_t pid, GHashTable *inodes)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        g_autofree char *link = g_build_filename(folder, name, NULL), *target = g_file_read_link(link, NULL);
        const char *inode = target && g_str_has_prefix(target, "socket:[") ? strchr(target, '[') + 1 : NULL;
        if (inode)
            g_hash_table_add(inodes, g_strndup(inode, strcspn(inode, "]")));
    }
}

static bool lists_any(const char *text, const char *line, GHashTable *inodes)
{
    g_autoptr(GRegex) regex = g_regex_new(line, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *inode = g_match_info_fetch(match, 1);
        if (g_hash_table_contains(inodes, inode))
            return true;
    }
    return false;
}

static bool listens(pid_t pid)
{
    g_autoptr(GHashTable) inodes = new_inodes();
    add_sockets(pid, inodes);
    for (size_t i = 0; i < G_N_ELEMENTS(tables) && g_hash_table_size(inodes) > 0; i++) {
        g_autofree char *text = bf_kernel_text("/proc/%d/net/%s", pid, tables[i].file);
        if (text && lists_any(text, tables[i].line, inodes))
            return true;
    }
    return false;
}

bool bf_is_listening(const GArray *processes)
{
    for (guint i = 0; i < processes->len; i++)
        if (listens(g_array_index(processes, struct bf_process, i).id))
            return true;
    return false;
}

unsigned bf_count_sockets(const GArray *processes)
{
    g_autoptr(GHashTable) inodes = new_inodes();
    for (guint i = 0; i < processes->len; i++)
        add_sockets(g_array_index(processes, struct bf_process, i).id, inodes);
    return g_hash_table_size(inodes);
}
