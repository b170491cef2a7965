/* candidate.h: a report found in the input. A file may hold several, and the best one becomes the profile. */
#pragma once

#include "import/text.h"
#include "profile/profile.h"

struct bf_candidate {
    struct bf_profile *profile; /* NULL until a report starts */
    unsigned line;              /* where it starts */
    bool peak_unit_is_unsure;   /* BSD gives KiB where macOS gives bytes, which is how it was read */
    unsigned unreadable_line;   /* the first whose number is malformed or ambiguous, or 0 */
};

struct bf_candidates {
    struct bf_candidate best;
    unsigned count;
    GPtrArray *hints; /* warnings that tell why the file may hold no report */
};

/* Starts a report on this line, unless one is open. */
void bf_candidate_open(struct bf_candidate *candidate, unsigned line);
void bf_candidate_clear(struct bf_candidate *candidate);
/* Makes the report unusable, for a number on this line. */
void bf_candidate_reject(struct bf_candidate *candidate, unsigned line);
/* From words joined by spaces, which is all that the tools keep of a command. */
void bf_candidate_set_command(struct bf_candidate *candidate, const char *command);
/* Whether it has an instruction count or a CPU time. */
bool bf_candidate_is_usable(const struct bf_candidate *candidate);

#define bf_candidate_warn(candidate, id) bf_warn((candidate)->profile->warnings, id, NULL)
#define bf_candidate_has_warning(candidate, id)                                                                        \
    ((candidate)->profile && bf_warnings_find((candidate)->profile->warnings, id))

/* Takes an open report and clears `candidate`. Instructions beat a CPU time, and among equals the last report wins. */
void bf_candidates_add(struct bf_candidates *found, struct bf_candidate *candidate);

/* Each reader adds every report that it finds in the cleaned text. */
void bf_find_perf(const GString *text, struct bf_candidates *found);
void bf_find_time(const GString *text, struct bf_candidates *found);
void bf_find_hyperfine(const GString *text, struct bf_candidates *found);
void bf_find_valgrind(const GString *text, struct bf_candidates *found);
