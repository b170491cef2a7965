/* record.h: run a command and make a profile of it. */
#pragma once

#include "record/options.h"

/* Returns the profile even if the command fails. Otherwise returns NULL and sets `failure_status` to a BF_STATUS_. */
struct bf_profile *bf_record(const struct bf_record_options *options, int *failure_status, struct bf_error *err);
