#include "record/sysroot/packages.h"

#include "record/sysroot/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

/* A tool that outlived boardfit would write into the next run's scratch folder. */
static void end_with_parent(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

/* Sets `output`, unless it is NULL. If the tool fails, `err` holds its own words, for the caller to put a fix before.
 */
static int run_tool(const char *const *argv, char **output, struct bf_error *err)
{
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE);
    g_autofree char *printed = NULL;
    g_autofree char *complaints = NULL;
    g_autoptr(GError) failure = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)argv, environment, G_SPAWN_SEARCH_PATH, end_with_parent, NULL, &printed,
                      &complaints, &status, &failure))
        return bf_error_set(err, "%s", failure->message);
    if (!g_spawn_check_wait_status(status, &failure))
        return bf_error_set(err, "%s: %s", argv[0], *g_strstrip(complaints) ? complaints : failure->message);
    if (output)
        *output = g_steal_pointer(&printed);
    return 0;
}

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
    return run_tool((const char *const *)argv->pdata, NULL, err);
}

/* Vendors' sources are left out: they seldom serve ARM, and one that is down would stop the update. */
char *bf_packages_sources(struct bf_error *err)
{
    g_autofree char *apt = g_find_program_in_path("apt-get");
    if (!apt) {
        bf_error_set(
            err, "fetching packages needs apt-get, which is not on the PATH; instead, give --sysroot the root "
                 "folder of a board's image or SDK (see 'boardfit help cross'), or put a QEMU with plugins on PATH");
        return NULL;
    }
    g_autofree char *targets = NULL;
    if (run_tool((const char *[]){"apt-get", "indextargets", "--no-release-info", "--format",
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

/* Returns the paths of the archives. */
static GPtrArray *download(const struct bf_packages *request, const char *scratch, struct bf_error *err)
{
    request->progress("reading the package lists");
    g_autofree char *sources = request->sources ? g_strdup(request->sources) : bf_packages_sources(err);
    if (!sources || lay_out(scratch, sources, err) < 0)
        return NULL;
    if (run_apt(scratch, request->arch, (const char *[]){"update", "-qq", "--error-on=any", NULL}, NULL, err) < 0) {
        bf_error_set(err, "cannot fetch the package lists; check the network, and that apt's sources serve %s\n%s",
                     request->arch, err->message);
        return NULL;
    }
    request->progress("downloading packages");
    if (run_apt(scratch, request->arch, (const char *[]){"install", "-qq", "--download-only", NULL}, request->names,
                err) < 0) {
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

struct alternative {
    char *link, *target;
    long priority;
};

static void clear_alternative(void *element)
{
    struct alternative *alternative = element;
    g_free(alternative->link);
    g_free(alternative->target);
}

static int by_falling_priority(const void *a, const void *b)
{
    long first = ((const struct alternative *)a)->priority, second = ((const struct alternative *)b)->priority;
    return (first < second) - (first > second);
}

/* Finds "--install LINK NAME TARGET PRIORITY" and each "--slave LINK NAME TARGET" after it. A path that the script
 * works out from a variable cannot be known. */
static void read_script(const char *script, GArray *alternatives)
{
    g_autoptr(GRegex) pattern = g_regex_new(
        "--(?:install|slave)\\s+(/[^\\s$`]+)\\s+\\S+\\s+(/[^\\s$`;]+)(?:[ \\t]+(-?\\d+))?", G_REGEX_RAW, 0, NULL);
    g_autoptr(GString) plain = g_string_new(script);
    g_string_replace(plain, "\\\n", " ", 0);
    g_strdelimit(plain->str, "\"'", ' ');
    g_autoptr(GMatchInfo) match = NULL;
    long priority = 0;
    for (g_regex_match(pattern, plain->str, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 3);
        if (number && *number)
            priority = strtol(number, NULL, 10);
        struct alternative found = {g_match_info_fetch(match, 1), g_match_info_fetch(match, 2), priority};
        g_array_append_val(alternatives, found);
    }
}

/* Packages ask for links such as libblas.so.3 and awk in their install scripts, which are read but never run. The
 * highest priority wins. */
static int install_alternatives(const GPtrArray *archives, const char *root, struct bf_error *err)
{
    g_autoptr(GArray) alternatives = g_array_new(FALSE, FALSE, sizeof(struct alternative));
    g_array_set_clear_func(alternatives, clear_alternative);
    for (unsigned i = 0; i < archives->len; i++) {
        g_autofree char *script = NULL;
        struct bf_error has_no_script;
        if (run_tool((const char *[]){"dpkg-deb", "--info", archives->pdata[i], "postinst", NULL}, &script,
                     &has_no_script) == 0)
            read_script(script, alternatives);
    }
    g_array_sort(alternatives, by_falling_priority);
    for (unsigned i = 0; i < alternatives->len; i++) {
        const struct alternative *alternative = &g_array_index(alternatives, struct alternative, i);
        g_autofree char *target = g_build_filename(root, alternative->target, NULL);
        if (g_file_test(target, G_FILE_TEST_EXISTS) &&
            bf_tree_link(root, alternative->link, alternative->target, err) < 0)
            return -1;
    }
    return 0;
}

static int build(const struct bf_packages *request, const char *scratch, const char *root, struct bf_error *err)
{
    g_autoptr(GPtrArray) archives = download(request, scratch, err);
    if (!archives)
        return -1;
    request->progress("unpacking packages");
    g_autofree char *staged = g_build_filename(scratch, "root", NULL);
    for (unsigned i = 0; i < archives->len; i++)
        if (run_tool((const char *[]){"dpkg-deb", "--extract", archives->pdata[i], staged, NULL}, NULL, err) < 0)
            return bf_error_set(err, "cannot unpack into %s; check that the disk has room\n%s", staged, err->message);
    if (bf_tree_relocate(staged, err) < 0 || install_alternatives(archives, staged, err) < 0)
        return -1;
    if (bf_tree_seal(staged, err) < 0)
        return -1;
    /* Removing takes time, and a kill meanwhile would leave half a tree under the name of a whole one. */
    g_autofree char *earlier = g_build_filename(scratch, "earlier", NULL);
    if (rename(root, earlier) != 0 && errno != ENOENT)
        return bf_tree_failure(root, err);
    return rename(staged, root) == 0 ? 0 : bf_tree_failure(root, err);
}

int bf_packages_unpack(const struct bf_packages *request, const char *root, struct bf_error *err)
{
    g_autofree char *parent = g_path_get_dirname(root);
    g_autofree char *name = g_path_get_basename(root);
    g_autofree char *lock_path = g_strdup_printf("%s/.%s.lock", parent, name);
    g_autofree char *scratch = g_strdup_printf("%s/.%s.partial", parent, name);
    int lock = g_mkdir_with_parents(parent, 0777) == 0 ? open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock < 0)
        return bf_tree_failure(parent, err);
    request->progress("waiting for another boardfit that is making this folder");
    int status = flock(lock, LOCK_EX) == 0 ? 0 : bf_tree_failure(lock_path, err);
    if (status == 0 && (request->replace || !bf_tree_is_sealed(root))) {
        bf_tree_remove(scratch); /* what a killed run left */
        status = build(request, scratch, root, err);
        bf_tree_remove(scratch);
    }
    close(lock);
    return status;
}
