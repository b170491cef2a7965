/* image.h: the file that a traced program means when it executes a name. */
#pragma once

#include "profile/shared/records.h"

struct bf_image {
    char *path;     /* which will still lead to the file once QEMU has been started again; NULL if there is none */
    int descriptor; /* that keeps a file with no name, such as a memfd, open over the exec; or -1 */
};

/* `folder` is a descriptor or AT_FDCWD, as execveat takes. `own` is the calling process. */
struct bf_image bf_image_find(struct bf_arena *arena, const struct bf_process_record *own, int folder,
                              const char *name);
void bf_image_clear(struct bf_image *image);
typedef struct bf_image bf_image;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bf_image, bf_image_clear)
