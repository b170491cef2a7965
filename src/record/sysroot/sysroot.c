#include "record/sysroot/sysroot.h"

#include "arch/arch.h"
#include "record/sysroot/unpack.h"
#include "util/names.h"
#include "util/paths.h"

enum { LONGEST_FOLDER_NAME = 80, HASH_DIGITS = 16 };

/* The same for the same packages in any order. No package has an underscore in its name. */
static char *folder_name(const struct bf_unpacking *request)
{
    g_autoptr(GList) sorted = NULL;
    for (char *const *package = request->packages; *package; package++)
        if (!g_list_find_custom(sorted, *package, (GCompareFunc)strcmp))
            sorted = g_list_insert_sorted(sorted, *package, (GCompareFunc)strcmp);
    GString *name = g_string_new(request->arch);
    for (GList *item = sorted; item; item = item->next)
        g_string_append_printf(name, "_%s", (char *)item->data);
    if (name->len > LONGEST_FOLDER_NAME) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name->str, -1);
        g_string_truncate(name, LONGEST_FOLDER_NAME - HASH_DIGITS);
        g_string_append_len(name, hash, HASH_DIGITS);
    }
    return g_string_free(name, FALSE);
}

static int read_request(const char *arch, struct bf_unpacking *request, struct bf_error *err)
{
    enum bf_isa isa = bf_isa_named(arch);
    if (!isa)
        return bf_error_set(err, "'%s' is not an architecture that boardfit traces; give arm64, armhf or amd64", arch);
    request->arch = bf_arch(isa)->userland;
    for (char *const *package = request->packages; *package; package++)
        if (!g_regex_match_simple("^[a-z0-9][a-z0-9+.-]*[a-z0-9+]\\z", *package, G_REGEX_RAW, 0))
            return bf_error_set(err, "'%s' is not a package's name; find the name with 'apt-cache search'", *package);
    return 0;
}

char *bf_sysroot_make(const char *arch, char *const *packages, void (*progress)(const char *step), struct bf_error *err)
{
    struct bf_unpacking request = {.packages = packages, .progress = progress};
    if (read_request(arch, &request, err) < 0)
        return NULL;
    g_autofree char *cache = bf_cache_path("sysroots");
    g_autofree char *parent = g_canonicalize_filename(cache, NULL);
    g_autofree char *name = folder_name(&request);
    g_autofree char *root = g_build_filename(parent, name, NULL);
    if (!g_file_test(root, G_FILE_TEST_IS_DIR) && bf_unpack(&request, root, err) < 0)
        return NULL;
    return g_steal_pointer(&root);
}
