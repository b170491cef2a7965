/* The fit's evaluator. It keeps the profiles decoded, so that trying a parameter costs only the replay.
 *
 *   fit-evaluator PROFILE...      then, on standard input, one request a line:
 *   set CORE NAME VALUE           NAME is a core parameter, OP.latency, OP.per_cycle or OP.unpipelined
 *   estimate INDEX SPEC USERLAND  prints seconds, user seconds, and the two ends of the range
 *   core SPEC                     prints the core that it names
 */
#include "model/model.h"
#include "profile/file.h"
#include "util/names.h"

#include <stdio.h>

static int set_timing(struct bf_timing *timing, const char *field, double value)
{
    bool unpipelined = g_str_equal(field, "unpipelined");
    if (unpipelined || g_str_equal(field, "latency")) {
        timing->late_latency = timing->late_latency == timing->latency ? value : fmin(timing->late_latency, value);
        timing->latency = value;
        timing->per_cycle = unpipelined ? 1 / value : timing->per_cycle;
        return 0;
    }
    timing->per_cycle = value;
    return g_str_equal(field, "per_cycle") ? 0 : -1;
}

static int set(const struct bf_catalog *catalog, char **words, struct bf_error *err)
{
    /* This program's catalog is its own scratch copy. */
    struct bf_core *core = (struct bf_core *)bf_catalog_find_core(catalog, words[1]);
    double value = g_ascii_strtod(words[3], NULL);
    g_auto(GStrv) name = g_strsplit(words[2], ".", 2);
    int parameter = bf_name_index(bf_core_parameter_names, BF_CORE_PARAMETER_COUNT, words[2]);
    int op = name[0] && name[1] ? bf_name_index(bf_op_names, BF_OP_COUNT, name[0]) : -1;
    if (core && parameter >= 0)
        core->parameters[parameter] = value;
    else if (!core || op < 0 || set_timing(&core->timings[op], name[1], value))
        return bf_error_set(err, "%s has no %s; correct tools/fit/parameters.csv", words[1], words[2]);
    return 0;
}

static int estimate(const struct bf_catalog *catalog, const GPtrArray *models, char **words, struct bf_error *err)
{
    guint64 index;
    struct bf_target target;
    int userland = bf_isa_named(words[3]);
    if (!g_ascii_string_to_unsigned(words[1], 10, 0, models->len - 1, &index, NULL) || !userland)
        return bf_error_set(err, "there is no profile %s or no userland %s", words[1], words[3]);
    if (bf_catalog_resolve(catalog, words[2], &target, err))
        return -1;
    struct bf_estimate result = bf_model_estimate(models->pdata[index], &target, userland);
    printf("%.9g %.9g %.9g %.9g\n", result.seconds, result.user_seconds, result.seconds_low, result.seconds_high);
    bf_estimate_clear(&result);
    return 0;
}

static int name_core(const struct bf_catalog *catalog, const char *spec, struct bf_error *err)
{
    struct bf_target target;
    if (bf_catalog_resolve(catalog, spec, &target, err))
        return -1;
    puts(target.cluster->core->id);
    return 0;
}

static int answer(const struct bf_catalog *catalog, const GPtrArray *models, char **words, struct bf_error *err)
{
    if (g_strv_length(words) == 2)
        return name_core(catalog, words[1], err);
    if (g_strv_length(words) != 4)
        return bf_error_set(err, "a request has two words or four");
    return g_str_equal(words[0], "set") ? set(catalog, words, err) : estimate(catalog, models, words, err);
}

static int serve(const struct bf_catalog *catalog, const GPtrArray *models, struct bf_error *err)
{
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", -1);
        if (answer(catalog, models, words, err))
            return -1;
        fflush(stdout);
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct bf_error err = {"name at least one profile"};
    GPtrArray *profiles = g_ptr_array_new_with_free_func((GDestroyNotify)bf_profile_free);
    GPtrArray *models = g_ptr_array_new_with_free_func((GDestroyNotify)bf_model_free);
    struct bf_catalog *catalog = bf_catalog_open(&err);
    bool ready = catalog && argc > 1;
    for (int i = 1; ready && i < argc; i++) {
        struct bf_profile *profile = bf_profile_read(argv[i], &err);
        struct bf_model *model = profile ? bf_model_new(profile, catalog, &err) : NULL;
        g_ptr_array_add(profiles, profile);
        g_ptr_array_add(models, model);
        ready = model != NULL;
    }
    int status = ready && serve(catalog, models, &err) == 0 ? 0 : 2;
    if (status)
        fprintf(stderr, "fit-evaluator: %s\n", err.message);
    g_ptr_array_unref(models);
    g_ptr_array_unref(profiles);
    bf_catalog_close(catalog);
    return status;
}
