/* tree.h: make a tree of unpacked packages work from where it lies, with no chroot. */
#pragma once

#include "util/error.h"

/* Moves /bin, /lib and the like into /usr and leaves links, as on an installed system. */
int bf_tree_merge_usr(const char *root, struct bf_error *err);
/* Makes absolute links relative, since the kernel would follow them out of `root` to the host's files. */
int bf_tree_confine_links(const char *root, struct bf_error *err);
/* Makes a relative link between two paths that are absolute within `root`. Passes over one that is there already, or
 * has no folder to be in. */
int bf_tree_link(const char *root, const char *link, const char *target, struct bf_error *err);

/* The sorted paths of what a folder holds. */
GPtrArray *bf_tree_list(const char *folder);
void bf_tree_remove(const char *path);
/* Words errno as a failure to write `path` in the cache or among the data, and returns -1. */
int bf_tree_failure(const char *path, struct bf_error *err);
