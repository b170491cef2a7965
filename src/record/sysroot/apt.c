#include "record/sysroot/apt.h"

#include "record/sysroot/sources.h"
#include "record/sysroot/tool.h"
#include "record/sysroot/tree.h"

#include <stdlib.h>

/* apt keeps all its state in a scratch folder, so that it needs no root and takes nothing as installed. The system's
 * proxy and keys still apply. Its hooks, which work on the system's own state, must not. */
static const char settings[] = "#clear APT::Update::Pre-Invoke;\n"
                               "#clear APT::Update::Post-Invoke;\n"
                               "#clear APT::Update::Post-Invoke-Success;\n"
                               "#clear APT::Architectures;\n"
                               "#clear Acquire::IndexTargets::deb::DEP-11;\n"
                               "#clear Acquire::IndexTargets::deb::Contents-deb;\n"
                               "Acquire::Languages \"none\";\n"
                               "APT::Cmd::Pattern-Only \"true\";\n"
                               "APT::Install-Recommends \"false\";\n"
                               "APT::Install-Suggests \"false\";\n"
                               "Debug::NoLocking \"true\";\n";

/* The first of `words` is the tool. */
static int run_apt(const struct bf_packages *request, const char *scratch, const char *const *words,
                   char *const *packages, char **output, struct bf_error *err)
{
    static const char *const places[][2] = {
        {"-c", "apt.conf"},
        {"-oDir::State=", ""},
        {"-oDir::State::Lists=", "lists"},
        {"-oDir::State::status=", "status"},
        {"-oDir::Cache=", ""},
        {"-oDir::Cache::Archives=", "archives"},
        {"-oDir::Cache::pkgcache=", "pkgcache.bin"},
        {"-oDir::Etc::sourcelist=", "own.sources"},
        {"-oDir::Etc::sourceparts=", "empty"},
    };
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(argv, g_strdup(*words++));
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        g_ptr_array_add(argv, g_strconcat(places[i][0], scratch, "/", places[i][1], NULL));
    g_ptr_array_add(argv, g_strconcat("-oAPT::Architecture=", request->arch, NULL));
    g_ptr_array_add(argv, g_strconcat("-oAPT::Architectures::=", request->arch, NULL));
    for (; *words; words++)
        g_ptr_array_add(argv, g_strdup(*words));
    for (; packages && *packages; packages++)
        g_ptr_array_add(argv, g_strdup(*packages));
    g_ptr_array_add(argv, NULL);
    return bf_tool_run((const char *const *)argv->pdata, output, err);
}

static int lay_out(const char *scratch, const GPtrArray *sources, struct bf_error *err)
{
    static const char *const folders[] = {"lists/partial", "archives/partial", "empty"};
    g_autofree char *text = bf_sources_text(sources);
    const char *const files[][2] = {{"apt.conf", settings}, {"own.sources", text}, {"status", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(scratch, folders[i], NULL);
        if (g_mkdir_with_parents(path, 0777) != 0)
            return bf_tree_failure(path, err);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(scratch, files[i][0], NULL);
        /* An address may hold a password. */
        if (!g_file_set_contents_full(path, files[i][1], -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL))
            return bf_tree_failure(path, err);
    }
    return 0;
}

/* Where to look, in order. The first that finds the distribution's archive is used. */
enum attempt {
    WITH_OWN_KEYS, /* most vendors bring a key, so this spares the wait for one that is down */
    AS_CONFIGURED,
    ANY_ARCHITECTURE, /* a mirror may serve more than the system takes from it */
    PORTS,
    PORTS_ON_RECORD,
    OLD_RELEASES,
    ATTEMPT_COUNT
};

static bool is_update(const struct bf_apt_source *source)
{
    return g_str_has_suffix(source->suite, "-updates") || g_str_has_suffix(source->suite, "-security");
}

/* NULL if the attempt has no use for the source. */
static char *address_for(const struct bf_apt_source *source, enum attempt attempt, const char *release)
{
    bool own_keys = !strstr(source->options, "signed-by") ||
                    g_regex_match_simple("/(debian|ubuntu|raspbian)-archive-", source->options, G_REGEX_RAW, 0);
    switch (attempt) {
    case WITH_OWN_KEYS:
        return source->for_arch && own_keys ? g_strdup(source->address) : NULL;
    case AS_CONFIGURED:
        return source->for_arch ? g_strdup(source->address) : NULL;
    case PORTS:
        return bf_address_of_ports(source->address);
    case PORTS_ON_RECORD:
        return strstr(source->components, "universe") && bf_system_is("ubuntu") ? bf_address_on_record("Ubuntu") : NULL;
    case OLD_RELEASES:
        return release ? bf_address_of_old_releases(source->address) : NULL;
    default:
        return g_strdup(source->address);
    }
}

/* Debian moves the keys of old releases to a keyring of their own. */
static char *with_old_keys(const char *options)
{
    g_autoptr(GRegex) pattern = g_regex_new("(/\\S*/debian-archive)-keyring\\.(gpg|pgp)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *old_keys = g_regex_match(pattern, options, 0, &match)
                                    ? g_match_info_expand_references(match, "\\1-removed-keys.\\2", NULL)
                                    : NULL;
    return old_keys && g_file_test(old_keys, G_FILE_TEST_EXISTS)
               ? g_regex_replace(pattern, options, -1, 0, "\\0 \\1-removed-keys.\\2", 0, NULL)
               : g_strdup(options);
}

/* Another release is looked for where the system's own is, and where the system names it. */
static GPtrArray *candidates_for(const GPtrArray *configured, enum attempt attempt, const char *release)
{
    GPtrArray *candidates = bf_sources_new();
    for (unsigned i = 0; i < configured->len; i++) {
        struct bf_apt_source source = *(struct bf_apt_source *)configured->pdata[i];
        bool named = release && g_str_equal(source.suite, release);
        if (!named && (!bf_suite_is_own(source.suite) || (release && is_update(&source))))
            continue;
        g_autofree char *address = address_for(&source, attempt, release);
        g_autofree char *options = attempt == OLD_RELEASES ? with_old_keys(source.options) : g_strdup(source.options);
        if (address)
            bf_sources_add(candidates, (struct bf_apt_source){address, release ? (char *)release : source.suite,
                                                              source.components, options, true});
    }
    return candidates;
}

/* How surely a source is the distribution's. Neither its address nor its suite tells: vendors use "stable main" too. */
enum standing { VENDOR, NO_ORIGIN, HAS_C_LIBRARY, DISTRIBUTION };

static enum standing standing_of(const char *origin, const char *list, const char *c_library)
{
    g_autofree char *name = g_ascii_strdown(origin, -1);
    if (g_strv_contains((const char *[]){"debian", "ubuntu", "raspbian", NULL}, name))
        return DISTRIBUTION;
    g_autofree char *list_name = g_path_get_basename(list);
    if (c_library && strstr(c_library, list_name) && !g_str_has_prefix(origin, "LP-PPA"))
        return HAS_C_LIBRARY;
    return !*origin || g_str_equal(origin, "$(ORIGIN)") ? NO_ORIGIN : VENDOR;
}

/* Fills `standings`, one for each source whose lists were fetched. */
static void judge(const struct bf_packages *request, const char *scratch, GArray *standings)
{
    g_autofree char *targets = NULL, *c_library = NULL;
    g_autofree char *only = g_strconcat("Architecture: ", request->arch, NULL);
    struct bf_error ignored;
    if (run_apt(request, scratch,
                (const char *[]){"apt-get", "indextargets", "--format", "$(SOURCESENTRY)\t$(ORIGIN)\t$(FILENAME)",
                                 "Created-By: Packages", only, NULL},
                NULL, &targets, &ignored) < 0)
        return;
    run_apt(request, scratch, (const char *[]){"apt-cache", "showpkg", "libc6", NULL}, NULL, &c_library, &ignored);
    g_auto(GStrv) lines = g_strsplit(targets, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", 3);
        const char *colon = g_strv_length(fields) == 3 ? strrchr(fields[0], ':') : NULL;
        unsigned long stanza = colon ? strtoul(colon + 1, NULL, 10) : 0;
        if (stanza >= 1 && stanza <= standings->len) {
            enum standing *standing = &g_array_index(standings, enum standing, stanza - 1);
            *standing = MAX(*standing, standing_of(fields[1], fields[2], c_library));
        }
    }
}

/* Leaves the sources of the best standing, and returns it. Updates are of no use without their release. */
static enum standing keep_best(const struct bf_packages *request, const char *scratch, GPtrArray *sources)
{
    g_autoptr(GArray) standings = g_array_new(FALSE, TRUE, sizeof(enum standing));
    g_array_set_size(standings, sources->len);
    judge(request, scratch, standings);
    enum standing best = VENDOR;
    for (unsigned i = 0; i < sources->len; i++)
        best = MAX(best, g_array_index(standings, enum standing, i));
    bool has_release = false;
    for (unsigned i = sources->len; i-- > 0;) {
        if (g_array_index(standings, enum standing, i) < best)
            g_ptr_array_remove_index(sources, i);
        else
            has_release |= !is_update(sources->pdata[i]);
    }
    return has_release ? best : VENDOR;
}

struct fetching {
    char *sources;    /* those whose lists apt has now */
    char *complaints; /* the first, which are about the sources as the user knows them */
};

/* A source that fails is only left without lists. */
static int fetch_lists(const struct bf_packages *request, const char *scratch, const GPtrArray *sources,
                       struct fetching *fetching, struct bf_error *err)
{
    if (lay_out(scratch, sources, err) < 0)
        return -1;
    g_autofree char *before = fetching->sources;
    fetching->sources = bf_sources_text(sources);
    const char *const words[] = {"apt-get", "update", "-qq", "--error-on=any", NULL};
    struct bf_error failure;
    if (g_strcmp0(before, fetching->sources) != 0 && run_apt(request, scratch, words, NULL, NULL, &failure) < 0 &&
        !fetching->complaints)
        fetching->complaints = g_strdup(failure.message);
    return 0;
}

/* Leaves apt with the lists of the distribution's sources alone. Those that name no origin are the last resort. */
static int find_archive(const struct bf_packages *request, const char *scratch, struct fetching *fetching,
                        struct bf_error *err)
{
    g_autoptr(GPtrArray) nameless = bf_sources_new();
    enum standing standing = VENDOR;
    for (enum attempt attempt = 0; attempt < ATTEMPT_COUNT; attempt++) {
        g_autoptr(GPtrArray) sources = candidates_for(request->sources, attempt, request->release);
        g_autofree char *text = bf_sources_text(sources);
        bool repeats = g_strcmp0(text, fetching->sources) == 0;
        if (sources->len == 0 || (repeats && standing != HAS_C_LIBRARY))
            continue;
        if (fetch_lists(request, scratch, sources, fetching, err) < 0)
            return -1;
        standing = keep_best(request, scratch, sources);
        if (standing >= (attempt == WITH_OWN_KEYS ? DISTRIBUTION : HAS_C_LIBRARY))
            return lay_out(scratch, sources, err);
        if (standing == NO_ORIGIN && (attempt != ANY_ARCHITECTURE || nameless->len == 0))
            for (unsigned i = 0; i < sources->len; i++)
                bf_sources_add(nameless, *(struct bf_apt_source *)sources->pdata[i]);
    }
    if (nameless->len > 0)
        return fetch_lists(request, scratch, nameless, fetching, err);
    if (!fetching->sources)
        return bf_error_set(err, "apt has no source for this system's own release; add one under "
                                 "/etc/apt/sources.list.d");
    return bf_error_set(err,
                        "cannot fetch the package lists of %s; check the network, and that apt's sources serve %s, or "
                        "add one that does under /etc/apt/sources.list.d\n%s",
                        request->release ? request->release : "this system's release", request->arch,
                        fetching->complaints ? fetching->complaints : "");
}

GPtrArray *bf_apt_download(const struct bf_packages *request, const char *scratch, struct bf_error *err)
{
    request->progress("reading the package lists");
    struct fetching fetching = {0};
    int status = find_archive(request, scratch, &fetching, err);
    g_free(fetching.sources);
    g_free(fetching.complaints);
    if (status < 0)
        return NULL;
    request->progress("downloading packages");
    if (run_apt(request, scratch, (const char *[]){"apt-get", "install", "-qq", "--download-only", NULL},
                request->names, NULL, err) < 0) {
        bf_error_set(err, "cannot get the packages for %s; check their names with 'apt-cache search'\n%s",
                     request->arch, err->message);
        return NULL;
    }
    g_autofree char *folder = g_build_filename(scratch, "archives", NULL);
    GPtrArray *archives = bf_tree_list(folder);
    for (unsigned i = archives->len; i-- > 0;)
        if (!g_str_has_suffix(archives->pdata[i], ".deb"))
            g_ptr_array_remove_index(archives, i);
    return archives;
}
