/* executable.h: what the kernel would make of a file that it is asked to run. */
#pragma once

#include "arch/arch.h"

#include <glib.h>

enum bf_executable_kind {
    BF_EXECUTABLE_UNREADABLE, /* or not a regular file that may be executed */
    BF_EXECUTABLE_PROGRAM,
    BF_EXECUTABLE_FOREIGN, /* a program that has no row, and that this machine cannot run */
    BF_EXECUTABLE_OBJECT,  /* an object file or a core dump */
    BF_EXECUTABLE_DAMAGED, /* neither ELF nor text */
    BF_EXECUTABLE_SCRIPT,
    BF_EXECUTABLE_TEXT /* with no #! line that names an interpreter */
};

struct bf_executable {
    enum bf_executable_kind kind;
    enum bf_isa isa;     /* known only for a program that can be traced */
    const char *machine; /* what a foreign program is built for */
    char *interpreter;   /* a script's, or the loader of a dynamic program; or NULL */
    char *argument;      /* what follows a script's interpreter, or NULL */
};

struct bf_executable bf_executable_read(const char *path);
void bf_executable_clear(struct bf_executable *executable);
typedef struct bf_executable bf_executable;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(bf_executable, bf_executable_clear)

/* The real path that `path` leads to if `root` is taken for "/", absolute links included. NULL, with errno set, if it
 * leads nowhere. It needs Linux 5.6. */
char *bf_resolve_in_root(const char *root, const char *path);
/* The set of architectures that a root file system has a loader or a shell for. */
unsigned bf_root_isas(const char *root);
