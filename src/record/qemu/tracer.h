/* tracer.h: the trace method. */
#pragma once

#include "record/options.h"
#include "record/program.h"
#include "record/service/service.h"

/* The QEMU that can trace programs of `isa` here; free it with g_free. Otherwise NULL, with cause and fix. */
char *bf_tracer_find_qemu(enum bf_isa isa, struct bf_error *err);
/* As bf_record, for a `program` already found. The sysroot must be a real path. */
struct bf_profile *bf_tracer_record(const struct bf_record_options *options, const struct bf_program *program,
                                    struct bf_service *service, int *failure_status, struct bf_error *err);
