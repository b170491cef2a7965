/* The evaluator of the fit from totals: the product's own formulas, with constants that can be changed.
 *
 * On standard input, one request a line:
 *   set FIELD VALUE                      FIELD is one of fitted.inc
 *   work SPEC USERLAND KIND              adds a case: one unit of calibration work
 *   program SPEC USERLAND NAME=VALUE...  adds a case: figures and mix of an x86-64 run, and its machine's `hertz`
 *   run                                  writes each case's user seconds, as native doubles
 */
#include "model/analytic/user_cost.h"
#include "model/analytic/work.h"
#include "util/names.h"

#include <stdio.h>

static struct bf_fitted fitted;
static const struct {
    const char *name;
    double *value;
} fields[] = {
#define FITTED(field, value) {#field, &fitted.field},
#include "model/analytic/fitted.inc"
};

struct fit_case {
    const struct bf_cluster *cluster;
    struct bf_memory_system memory;
    enum bf_isa userland;
    int work;
    struct bf_profile *profile; /* NULL for calibration work */
    double hertz;
};

static void clear_case(void *fit_case)
{
    bf_profile_free(((struct fit_case *)fit_case)->profile);
}

static int set(const char *name, const char *value, struct bf_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        if (g_str_equal(fields[i].name, name)) {
            *fields[i].value = g_ascii_strtod(value, NULL);
            return 0;
        }
    return bf_error_set(err, "fitted.inc has no %s; add a line for it and build again", name);
}

static int read_figures(char **words, struct fit_case *fit_case, struct bf_error *err)
{
    struct bf_profile *profile = fit_case->profile = bf_profile_new(NULL);
    for (char **word = words; *word; word++) {
        g_auto(GStrv) pair = g_strsplit(*word, "=", 2);
        int figure = bf_name_index(bf_figure_names, BF_FIGURE_COUNT, pair[0]);
        int mix = bf_name_index(bf_mix_names, BF_MIX_COUNT, pair[0]);
        if (g_strv_length(pair) != 2 || (figure < 0 && mix < 0 && !g_str_equal(pair[0], "hertz")))
            return bf_error_set(err, "%s is not a figure with a value", *word);
        double *slot = figure >= 0 ? &profile->figures[figure] : mix >= 0 ? &profile->mix[mix] : &fit_case->hertz;
        *slot = g_ascii_strtod(pair[1], NULL);
    }
    return 0;
}

static int add_case(const struct bf_catalog *catalog, char **words, GArray *cases, struct bf_error *err)
{
    struct bf_target target;
    if (bf_catalog_resolve(catalog, words[1], &target, err))
        return -1;
    struct fit_case fit_case = {.cluster = target.cluster,
                                .memory = bf_memory_system_of(target.cluster, target.mhz),
                                .userland = bf_isa_named(words[2]),
                                .work = bf_name_index(bf_work_names, BF_WORK_COUNT, words[3])};
    int status = fit_case.work < 0 ? read_figures(words + 3, &fit_case, err) : 0;
    g_array_append_val(cases, fit_case);
    return status;
}

static void run(const GArray *cases)
{
    for (unsigned i = 0; i < cases->len; i++) {
        const struct fit_case *it = &g_array_index(cases, struct fit_case, i);
        struct bf_source source = bf_source_desktop(&fitted, it->hertz);
        struct bf_cost cost = it->profile
                                  ? bf_user_cost(&fitted, it->profile, &source, it->userland, it->cluster, &it->memory)
                                  : bf_work_cost(&fitted, it->work, it->userland, it->cluster, &it->memory);
        double seconds = cost.total_cycles / it->memory.hertz;
        fwrite(&seconds, sizeof seconds, 1, stdout);
    }
    fflush(stdout);
}

static int serve(const struct bf_catalog *catalog, GArray *cases, struct bf_error *err)
{
    char line[1024];
    int status = 0;
    while (status == 0 && fgets(line, sizeof line, stdin)) {
        g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", -1);
        if (g_str_equal(line, "run"))
            run(cases);
        else if (g_strv_length(words) == 3 && g_str_equal(words[0], "set"))
            status = set(words[1], words[2], err);
        else if (g_strv_length(words) >= 4)
            status = add_case(catalog, words, cases, err);
        else
            status = bf_error_set(err, "this is not a request: %s", line);
    }
    return status;
}

int main(void)
{
    struct bf_error err;
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(struct fit_case));
    g_array_set_clear_func(cases, clear_case);
    fitted = bf_fitted;
    struct bf_catalog *catalog = bf_catalog_open(&err);
    int status = catalog && serve(catalog, cases, &err) == 0 ? 0 : 2;
    if (status)
        fprintf(stderr, "fit-counts-evaluator: %s\n", err.message);
    bf_catalog_close(catalog);
    return status;
}
