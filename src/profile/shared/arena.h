/* arena.h: memory shared by boardfit and every traced process, in which records are made and never freed.
 *
 * It is a sparse System V segment, marked for removal from the start. So it needs no descriptor or path, outlives a
 * program that dies, and goes when its last user does, however that one ends. */
#pragma once

#include "util/error.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A record's place in the arena, the same in every process. 0 is none. */
typedef uint32_t bf_ref;

struct bf_arena;

/* Its first record, the root, has `root_bytes`. */
struct bf_arena *bf_arena_create(size_t root_bytes, struct bf_error *err);
struct bf_arena *bf_arena_attach(int id);     /* NULL if it is gone, or not this user's */
void bf_arena_detach(struct bf_arena *arena); /* accepts NULL */
int bf_arena_id(const struct bf_arena *arena);
void *bf_arena_root(struct bf_arena *arena);

/* Zeroed. Once the arena is full, the memory is the caller's alone and its reference is 0, so what is written there is
 * lost but the program runs on. */
void *bf_arena_alloc(struct bf_arena *arena, size_t bytes);
bool bf_arena_overflowed(const struct bf_arena *arena);
bf_ref bf_arena_ref(const struct bf_arena *arena, const void *record);
/* NULL unless `bytes` from `ref` on have been allocated: a program with a wild pointer can write anything here. */
void *bf_arena_at(struct bf_arena *arena, bf_ref ref, size_t bytes);

/* Stores equal bytes once, whichever process brings them. */
bf_ref bf_arena_intern(struct bf_arena *arena, const void *data, size_t bytes);
const void *bf_arena_interned(struct bf_arena *arena, bf_ref ref, size_t *bytes); /* NULL for a bad reference */
bf_ref bf_arena_intern_string(struct bf_arena *arena, const char *text);          /* 0 for NULL */
const char *bf_arena_string(struct bf_arena *arena, bf_ref ref);                  /* NULL for a bad reference */

/* Puts a record, whose first member is the bf_ref of the next, at the head of a list. */
void bf_arena_push(struct bf_arena *arena, _Atomic bf_ref *head, void *record);
/* The records of such a list, oldest first. Free the array with g_ptr_array_unref. */
GPtrArray *bf_arena_list(struct bf_arena *arena, bf_ref head, size_t record_bytes);
