/* binary.h: one ELF file: where its functions start, and what they are called. Offsets are those in the file. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct bf_symbol {
    uint64_t offset;
    uint64_t bytes;   /* 0 if only the start is known */
    const char *name; /* as linked; NULL if an unwind table gave the start */
    bool indirect;    /* an ifunc: it picks one of several forms when the program is loaded */
    unsigned rank;    /* among names for one function, the lowest is the one that people know */
};

struct bf_binary {
    const uint8_t *bytes;
    size_t size;
    bool arm64, has_all_symbols, has_indirect_calls;
    GArray *symbols;    /* struct bf_symbol, by offset and rank */
    GHashTable *names;  /* the set of every symbol's name, whether of code or data */
    GHashTable *needed; /* those of them that another file defines */
    struct bf_elf_files *files;
};

/* NULL unless `path` is an ordinary ELF file. Separate debug files are looked for beside it, and under `root`. */
struct bf_binary *bf_binary_open(const char *path, const char *root);
void bf_binary_close(struct bf_binary *binary); /* accepts NULL */

/* The function that holds `offset`, with its length filled in; the length is 0 if there is none. */
struct bf_symbol bf_binary_function_at(const struct bf_binary *binary, uint64_t offset);
/* "file.c:12", or NULL without debug information. Free it with g_free. */
char *bf_binary_source_at(struct bf_binary *binary, uint64_t offset);
