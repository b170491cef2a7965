#include "record/sysroot/apt.h"

#include "record/sysroot/tool.h"
#include "record/sysroot/tree.h"

/* The system's proxy and keys still apply. Its hooks, which work on the system's own state, must not. */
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

static int run_apt(const char *scratch, const char *arch, const char *const *words, char *const *packages,
                   struct bf_error *err)
{
    static const char *const places[][2] = {
        {"-c", "apt.conf"},
        {"-oDir::State=", ""},
        {"-oDir::State::Lists=", "lists"},
        {"-oDir::State::status=", "status"},
        {"-oDir::Cache=", ""},
        {"-oDir::Cache::Archives=", "archives"},
        {"-oDir::Cache::pkgcache=", "pkgcache.bin"},
        {"-oDir::Etc::sourcelist=", "sources.list"},
        {"-oDir::Etc::sourceparts=", "empty"},
    };
    g_autoptr(GPtrArray) argv = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(argv, g_strdup("apt-get"));
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        g_ptr_array_add(argv, g_strconcat(places[i][0], scratch, "/", places[i][1], NULL));
    g_ptr_array_add(argv, g_strconcat("-oAPT::Architecture=", arch, NULL));
    g_ptr_array_add(argv, g_strconcat("-oAPT::Architectures::=", arch, NULL));
    for (; *words; words++)
        g_ptr_array_add(argv, g_strdup(*words));
    for (; packages && *packages; packages++)
        g_ptr_array_add(argv, g_strdup(*packages));
    g_ptr_array_add(argv, NULL);
    return bf_tool_run((const char *const *)argv->pdata, NULL, err);
}

/* Vendors' sources name other suites or components; they seldom serve ARM, and one that is down would stop the update.
 */
char *bf_apt_sources(struct bf_error *err)
{
    g_autofree char *apt = g_find_program_in_path("apt-get");
    if (!apt) {
        bf_error_set(
            err, "fetching packages needs apt-get, which is not on the PATH; instead, give --sysroot the root "
                 "folder of a board's image or SDK (see 'boardfit help cross'), or put a QEMU with plugins on PATH");
        return NULL;
    }
    g_autofree char *targets = NULL;
    if (bf_tool_run((const char *[]){"apt-get", "indextargets", "--no-release-info", "--format",
                                     "deb $(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages", NULL},
                    &targets, err) < 0) {
        bf_error_set(err, "cannot read apt's sources; mend them until 'apt-get update' works\n%s", err->message);
        return NULL;
    }
    g_autofree char *codename = g_get_os_info(G_OS_INFO_KEY_VERSION_CODENAME);
    g_autofree char *pattern =
        g_strdup_printf("^deb \\S+ (\\Q%s\\E|(old)*stable|testing|unstable|sid)(-updates|-security)? "
                        "(main|contrib|non-free|universe)$",
                        codename ? codename : "stable");
    g_auto(GStrv) lines = g_strsplit(targets, "\n", -1);
    g_autoptr(GString) sources = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        if (g_regex_match_simple(pattern, *line, G_REGEX_RAW, 0) && !strstr(sources->str, *line))
            g_string_append_printf(sources, "%s\n", *line);
    /* apt uses a file: source's archives where they lie, but puts those of a copy: source with the rest. */
    g_string_replace(sources, "deb file:", "deb copy:", 0);
    if (sources->len > 0)
        return g_strdup(sources->str);
    bf_error_set(err, "apt has no source for this system's own release; add one under /etc/apt/sources.list.d");
    return NULL;
}

static int lay_out(const char *scratch, const char *sources, struct bf_error *err)
{
    static const char *const folders[] = {"lists/partial", "archives/partial", "empty"};
    const char *const files[][2] = {{"apt.conf", settings}, {"sources.list", sources}, {"status", ""}};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_build_filename(scratch, folders[i], NULL);
        if (g_mkdir_with_parents(path, 0777) != 0)
            return bf_tree_failure(path, err);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(scratch, files[i][0], NULL);
        if (!g_file_set_contents(path, files[i][1], -1, NULL))
            return bf_tree_failure(path, err);
    }
    return 0;
}

int bf_apt_update(const char *scratch, const char *arch, const char *given_sources, struct bf_error *err)
{
    g_autofree char *sources = given_sources ? g_strdup(given_sources) : bf_apt_sources(err);
    if (!sources || lay_out(scratch, sources, err) < 0)
        return -1;
    if (run_apt(scratch, arch, (const char *[]){"update", "-qq", "--error-on=any", NULL}, NULL, err) < 0)
        return bf_error_set(err,
                            "cannot fetch the package lists; check the network, and that apt's sources serve %s\n%s",
                            arch, err->message);
    return 0;
}

GPtrArray *bf_apt_download(const char *scratch, const char *arch, char *const *packages, struct bf_error *err)
{
    if (run_apt(scratch, arch, (const char *[]){"install", "-qq", "--download-only", NULL}, packages, err) < 0) {
        bf_error_set(err, "cannot get the packages for %s; check their names with 'apt-cache search'\n%s", arch,
                     err->message);
        return NULL;
    }
    g_autofree char *folder = g_build_filename(scratch, "archives", NULL);
    GPtrArray *archives = bf_tree_list(folder);
    for (unsigned i = archives->len; i-- > 0;)
        if (!g_str_has_suffix(archives->pdata[i], ".deb"))
            g_ptr_array_remove_index(archives, i);
    return archives;
}
