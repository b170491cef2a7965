/* column.h: one member of every element of a list, as a compressed blob. A list is a GPtrArray of GArrays. */
#pragma once

#include "profile/format.h"

/* A list of one array, which stays the caller's. */
GPtrArray *bf_list_of(GArray *array);
size_t bf_list_length(const GPtrArray *arrays);

GBytes *bf_column_pack(const GPtrArray *arrays, const struct bf_field *field);
/* Fills the member in, in arrays that already have their lengths. False unless the blob holds exactly that much. */
bool bf_column_unpack(const void *blob, size_t blob_bytes, const GPtrArray *arrays, const struct bf_field *field);

/* Addresses compress far better as steps from the same instruction's last one. Both need a trace with no fault.
 * The first gives a copy of the list of accesses; the second works in place. */
GPtrArray *bf_addresses_to_deltas(const struct bf_trace *trace);
void bf_addresses_from_deltas(struct bf_trace *trace);
