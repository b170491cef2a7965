/* symbols.h: where an ELF file's functions start, and their names and sources. Offsets are those in the file. */
#pragma once

#include "elf/file.h"

#include <elfutils/libdw.h>

struct bf_symbol {
    uint64_t offset;
    uint64_t bytes;   /* 0 if only the start is known */
    const char *name; /* as linked; NULL if an unwind table gave the start */
    bool indirect;    /* an ifunc: it picks one of several forms when the program is loaded */
    unsigned rank;    /* among names for one function, the lowest is the one that people know */
};

struct bf_symbols {
    const uint8_t *bytes;
    size_t size;
    const struct bf_arch *arch;
    bool has_all_symbols, has_indirect_calls;
    GArray *functions;  /* struct bf_symbol, by offset and rank */
    GHashTable *names;  /* the set of every symbol's name, whether of code or data */
    GHashTable *needed; /* those of them that another file defines */
    Elf *elf, *debug;   /* `debug` is the separate debug file, or NULL */
    Dwarf *dwarf;
};

/* NULL unless `path` is an ordinary ELF file. Separate debug files are looked for beside it, and under `root`. */
struct bf_symbols *bf_symbols_open(const char *path, const char *root, enum bf_isa isa);
void bf_symbols_close(struct bf_symbols *symbols); /* accepts NULL */

/* The function that holds `offset`, with its length filled in; the length is 0 if there is none. */
struct bf_symbol bf_symbols_function_at(const struct bf_symbols *symbols, uint64_t offset);
/* The names of the functions that a library exports and never refers to itself, as it does to a constructor, so that
 * only other files call them. Keys are pointers to their offsets. Free it with g_hash_table_unref. */
GHashTable *bf_symbols_entry_points(const struct bf_symbols *symbols);
/* "file.c:12", or NULL without debug information. Free it with g_free. */
char *bf_symbols_source_at(struct bf_symbols *symbols, uint64_t offset);
