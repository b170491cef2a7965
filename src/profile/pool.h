/* pool.h: keeps a trace of very many threads small, by forgetting which of the smaller ones ran each block. */
#pragma once

#include "profile/trace.h"

/* The busiest threads keep their own counts, up to `most` in all. The others' are added to the trace's pooled ones. */
void bf_trace_pool_counts(struct bf_trace *trace, size_t most);
