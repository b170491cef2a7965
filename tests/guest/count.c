/* count NAME COMMAND...: records the command with boardfit's own counters code, and prints one line of JSON. */
#include "record/perf/capability.h"
#include "record/rusage/native.h"

#include <stdio.h>
#include <unistd.h>

static void print_figures(const char *const *names, const double *figures, int count)
{
    for (int i = 0; i < count; i++)
        if (bf_known(figures[i]))
            printf("\"%s\": %.17g, ", names[i], figures[i]);
}

static void print_profile(const struct bf_profile *profile)
{
    print_figures(bf_figure_names, profile->figures, BF_FIGURE_COUNT);
    print_figures(bf_mix_names, profile->mix, BF_MIX_COUNT);
    printf("\"warning_ids\": [");
    for (unsigned i = 0; i < profile->warnings->len; i++)
        printf("%s\"%s\"", i ? ", " : "", bf_warning_table[bf_warning_at(profile->warnings, i)->id].name);
    printf("], ");
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    struct bf_record_options options = {.command = argv + 2};
    struct bf_program program = {.path = argv[2], .isa = BF_ISA_HOST};
    struct bf_error err;
    int status;
    struct bf_counters *counters = bf_counters_new(&err);
    struct bf_profile *profile = counters ? bf_native_record(&options, &program, counters, &status, &err) : NULL;
    bf_counters_free(counters);

    printf("{\"name\": \"%s\", \"user\": %u, ", argv[1], getuid());
    if (profile)
        print_profile(profile);
    else
        printf("\"error\": \"%s\", ", err.message);
    /* The profile is not freed, which would link in all that a trace needs. */
    struct bf_pmus pmus;
    bf_pmus_discover("", &pmus);
    g_autofree char *capability = bf_capability_describe(pmus.pmus);
    printf("\"pmu\": \"%s\"}\n", capability);
    return 0;
}
