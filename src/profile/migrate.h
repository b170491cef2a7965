/* migrate.h: what earlier versions of the format stored differently. */
#pragma once

#include "profile/reader.h"

/* Version 1 stored warnings as sentences. Each becomes its id and details; one that is not recognised is kept whole. */
void bf_migrate_warnings(struct bf_reader *reader, GPtrArray *warnings);
