/* migrate.h: what earlier versions of the format stored differently. */
#pragma once

#include "profile/reader.h"
#include "profile/trace.h"

/* Version 1 stored warnings as sentences. Each becomes its id and details; one that is not recognised is kept whole. */
void bf_migrate_warnings(struct bf_reader *reader, GPtrArray *warnings);
/* Version 1 kept marked iterations apart from its timelines, in groups. */
void bf_migrate_iterations(struct bf_reader *reader, GArray *groups);
/* Appends a stretch for each of one thread's segments. */
void bf_migrate_segments(const struct bf_segment *segments, size_t count, GArray *stretches);
/* Version 1 did not tell calls apart, so each is taken for a file's, and forks and execs are taken to alternate. */
void bf_migrate_operations(struct bf_thread *thread);
