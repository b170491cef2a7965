#include "record/sysroot/sources.h"

#include "record/sysroot/tool.h"
#include "record/sysroot/tree.h"

/* The options of the one-line format, and their names in deb822. Those from the fourth on are passed on as they are. */
static const char *const option_names[][2] = {
    {"arch", "architectures"},
    {"arch+", "architectures-add"},
    {"arch-", "architectures-remove"},
    {"signed-by", "signed-by"},
    {"trusted", "trusted"},
    {"allow-insecure", "allow-insecure"},
    {"allow-weak", "allow-weak"},
    {"check-valid-until", "check-valid-until"},
    {"check-date", "check-date"},
};
enum { FIRST_KEPT_OPTION = 3 };

static void free_source(void *element)
{
    struct bf_apt_source *source = element;
    g_free(source->address);
    g_free(source->suite);
    g_free(source->components);
    g_free(source->options);
    g_free(source);
}

GPtrArray *bf_sources_new(void)
{
    return g_ptr_array_new_with_free_func(free_source);
}

static char **words_of(const char *text)
{
    g_autofree char *copy = g_strstrip(g_strdup(text ? text : ""));
    return g_regex_split_simple("\\s+", copy, G_REGEX_RAW, 0);
}

static bool has_word(const char *text, const char *word)
{
    g_auto(GStrv) words = words_of(text);
    return g_strv_contains((const char **)words, word);
}

void bf_sources_add(GPtrArray *sources, struct bf_apt_source source)
{
    g_autofree char *address = g_strconcat(source.address, g_str_has_suffix(source.address, "/") ? "" : "/", NULL);
    for (unsigned i = 0; i < sources->len; i++) {
        struct bf_apt_source *known = sources->pdata[i];
        if (g_str_equal(known->address, address) && g_str_equal(known->suite, source.suite)) {
            g_autofree char *before = known->components;
            known->components = g_strjoin(" ", before, source.components, NULL);
            known->for_arch |= source.for_arch;
            return;
        }
    }
    source = (struct bf_apt_source){g_steal_pointer(&address), g_strdup(source.suite), g_strdup(source.components),
                                    g_strdup(source.options), source.for_arch};
    g_ptr_array_add(sources, g_memdup2(&source, sizeof source));
}

static char *usual_components(const char *components)
{
    GString *usual = g_string_new(NULL);
    for (const char *const *name =
             (const char *const[]){"main", "contrib", "non-free", "universe", "restricted", "multiverse", NULL};
         *name; name++)
        if (has_word(components, *name))
            g_string_append_printf(usual, " %s", *name);
    return g_strchug(g_string_free(usual, FALSE));
}

/* `fields` has a stanza's names in lower case. */
static void add_stanza(GPtrArray *sources, GHashTable *fields, const char *arch)
{
    const char *enabled = g_hash_table_lookup(fields, "enabled"), *only = g_hash_table_lookup(fields, "architectures");
    g_autofree char *components = usual_components(g_hash_table_lookup(fields, "components"));
    if (!has_word(g_hash_table_lookup(fields, "types"), "deb") || !*components ||
        (enabled && g_regex_match_simple("^(no|false|off|0)$", enabled, G_REGEX_CASELESS | G_REGEX_RAW, 0)))
        return;
    bool for_arch =
        (!only || has_word(only, arch) || has_word(g_hash_table_lookup(fields, "architectures-add"), arch)) &&
        !has_word(g_hash_table_lookup(fields, "architectures-remove"), arch);
    g_autoptr(GString) options = g_string_new(NULL);
    for (size_t i = FIRST_KEPT_OPTION; i < G_N_ELEMENTS(option_names); i++) {
        const char *value = g_hash_table_lookup(fields, option_names[i][1]);
        if (value)
            g_string_append_printf(options, "%s: %s\n", option_names[i][1], value);
    }
    g_auto(GStrv) addresses = words_of(g_hash_table_lookup(fields, "uris"));
    g_auto(GStrv) suites = words_of(g_hash_table_lookup(fields, "suites"));
    for (char **address = addresses; *address; address++)
        for (char **suite = suites; *suite; suite++)
            bf_sources_add(sources, (struct bf_apt_source){*address, *suite, components, options->str, for_arch});
}

static char *replace(const char *text, const char *pattern, const char *replacement)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

static void read_stanzas(GPtrArray *sources, const char *text, const char *arch)
{
    g_autofree char *plain = replace(text, "^#.*\\n?|\\r", "");
    g_auto(GStrv) stanzas = g_regex_split_simple("\\n(?:[ \\t]*\\n)+", plain, G_REGEX_RAW, 0);
    for (char **stanza = stanzas; *stanza; stanza++) {
        g_autoptr(GHashTable) fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_auto(GStrv) lines = g_regex_split_simple("\\n(?![ \\t])", *stanza, G_REGEX_RAW, 0);
        for (char **line = lines; *line; line++) {
            const char *colon = strchr(*line, ':');
            if (colon)
                g_hash_table_insert(fields, g_ascii_strdown(*line, colon - *line), g_strstrip(g_strdup(colon + 1)));
        }
        add_stanza(sources, fields, arch);
    }
}

/* Rewrites "deb [OPTIONS] ADDRESS SUITE COMPONENT..." as stanzas. */
static char *as_stanzas(const char *text)
{
    g_autoptr(GRegex) pattern = g_regex_new("^\\h*deb\\h+(?:\\[([^]\\n]*)]\\h*)?([^\\s#]+)\\h+([^\\s#]+)([^#\\n]*)",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GString *stanzas = g_string_new(NULL);
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_strdelimit(parts[1], "\"", ' ');
        g_autofree char *given = replace(parts[1], "=\\h+", "=");
        g_auto(GStrv) options = words_of(given);
        g_string_append_printf(stanzas, "\nTypes: deb\nURIs: %s\nSuites: %s\nComponents: %s\n", parts[2], parts[3],
                               parts[4]);
        for (char **option = options; *option; option++) {
            g_auto(GStrv) pair = g_strsplit(g_strdelimit(*option, ",", ' '), "=", 2);
            g_autofree char *value = pair[0] && pair[1] ? g_uri_unescape_string(pair[1], NULL) : NULL;
            for (size_t i = 0; value && i < G_N_ELEMENTS(option_names); i++)
                if (g_str_equal(pair[0], option_names[i][0]))
                    g_string_append_printf(stanzas, "%s: %s\n", option_names[i][1], value);
        }
    }
    return g_string_free(stanzas, FALSE);
}

static void read_file(GPtrArray *sources, const char *path, const char *arch)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;
    g_autofree char *rewritten = g_str_has_suffix(path, ".sources") ? NULL : as_stanzas(text);
    read_stanzas(sources, rewritten ? rewritten : text, arch);
}

GPtrArray *bf_sources_read(const char *arch, struct bf_error *err)
{
    g_autofree char *apt = g_find_program_in_path("apt-get"), *printed = NULL;
    if (!apt) {
        bf_error_set(
            err, "fetching packages needs apt-get, which is not on the PATH; instead, give --sysroot the root "
                 "folder of a board's image or SDK (see 'boardfit help cross'), or put a QEMU with plugins on PATH");
        return NULL;
    }
    if (bf_tool_run((const char *[]){"apt-config", "shell", "F", "Dir::Etc::sourcelist/f", "D",
                                     "Dir::Etc::sourceparts/d", NULL},
                    &printed, err) < 0) {
        bf_error_set(err, "cannot read apt's settings; mend them until 'apt-get update' works\n%s", err->message);
        return NULL;
    }
    g_auto(GStrv) places = NULL;
    g_shell_parse_argv(printed, NULL, &places, NULL);
    GPtrArray *sources = bf_sources_new();
    for (char **place = places; place && *place; place++) {
        const char *path = *place + strlen("F=");
        if (**place == 'F')
            read_file(sources, path, arch);
        g_autoptr(GPtrArray) files = bf_tree_list(path);
        for (unsigned i = 0; i < files->len; i++)
            if (g_str_has_suffix(files->pdata[i], ".list") || g_str_has_suffix(files->pdata[i], ".sources"))
                read_file(sources, files->pdata[i], arch);
    }
    return sources;
}

char *bf_sources_text(const GPtrArray *sources)
{
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < sources->len; i++) {
        const struct bf_apt_source *source = sources->pdata[i];
        g_autofree char *components = usual_components(source->components);
        g_string_append_printf(text, "Types: deb\nURIs: %s\nSuites: %s\nComponents: %s\n%s\n", source->address,
                               source->suite, components, source->options);
    }
    /* apt uses a file: source's archives where they lie, but puts those of a copy: source with the rest. */
    g_string_replace(text, "URIs: file:", "URIs: copy:", 0);
    return g_string_free(text, FALSE);
}

bool bf_suite_is_own(const char *suite)
{
    g_autofree char *base = replace(suite, "-(updates|security)$", "");
    /* A derivative such as Mint has a code name of its own, beside that of the release that it takes packages from. */
    for (const char *const *key = (const char *const[]){"VERSION_CODENAME", "UBUNTU_CODENAME", "DEBIAN_CODENAME", NULL};
         *key; key++) {
        g_autofree char *codename = g_get_os_info(*key);
        if (g_strcmp0(codename, base) == 0)
            return true;
    }
    return g_regex_match_simple("^((old)*stable|testing|unstable|sid)$", base, G_REGEX_RAW, 0);
}

bool bf_system_is(const char *distribution)
{
    g_autofree char *id = g_get_os_info(G_OS_INFO_KEY_ID), *like = g_get_os_info("ID_LIKE");
    return has_word(id, distribution) || has_word(like, distribution);
}

/* A distribution's own site has a host for the purpose, and a mirror has a folder. */
static char *derive(const char *address, const char *const rules[2][2])
{
    for (int i = 0; i < 2; i++)
        if (g_regex_match_simple(rules[i][0], address, G_REGEX_RAW, 0))
            return replace(address, rules[i][0], rules[i][1]);
    return NULL;
}

char *bf_address_of_ports(const char *address)
{
    static const char *const rules[2][2] = {{"/([\\w-]+\\.)*(ubuntu\\.\\w+)/ubuntu/$", "/ports.\\2/ubuntu-ports/"},
                                            {"/ubuntu/$", "/ubuntu-ports/"}};
    return derive(address, rules);
}

char *bf_address_of_old_releases(const char *address)
{
    static const char *const rules[2][2] = {{"/([\\w-]+\\.)*(debian\\.\\w+)/debian/$", "/archive.\\2/debian/"},
                                            {"/debian/$", "/debian-archive/debian/"}};
    return derive(address, rules);
}

char *bf_address_on_record(const char *distribution)
{
    g_autofree char *path = g_strdup_printf("/usr/share/python-apt/templates/%s.info", distribution), *text = NULL;
    g_autoptr(GRegex) pattern = g_regex_new("^BaseURI: (\\S+)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_file_get_contents(path, &text, NULL, NULL) && g_regex_match(pattern, text, 0, &match);
    return found ? g_match_info_fetch(match, 1) : NULL;
}
