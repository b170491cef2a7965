/* The tracer of the static build, in place of record/qemu. */
#include "record/qemu/tracer.h"

static void *refuse(struct bf_error *err)
{
    bf_error_set(err,
                 "this static build cannot trace; use --method counters or time, or install the whole of boardfit");
    return NULL;
}

char *bf_tracer_find_qemu(enum bf_isa isa G_GNUC_UNUSED, struct bf_error *err)
{
    return refuse(err);
}

struct bf_profile *bf_tracer_record(const struct bf_record_options *options G_GNUC_UNUSED,
                                    const struct bf_program *program G_GNUC_UNUSED, int *failure_status G_GNUC_UNUSED,
                                    struct bf_error *err)
{
    return refuse(err);
}
