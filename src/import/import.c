#include "import/import.h"

#include "import/messages.h"
#include "util/input.h"

#include <string.h>

struct bf_profile *bf_import_bytes(const char *bytes, size_t size, const char *name, struct bf_error *err)
{
    g_autoptr(GString) text = bf_text_tidy(bytes, size, name, err);
    if (!text)
        return NULL;
    struct bf_findings findings = {0};
    bf_find_perf(text, &findings);
    bf_find_time(text, &findings);
    bf_find_hyperfine(text, &findings);
    bf_find_valgrind(text, &findings);
    if (bf_reading_is_usable(&findings.best)) {
        bf_import_warn(&findings);
        return findings.best.profile;
    }
    if (!findings.reports && memchr(bytes, 0, size) && !g_utf8_validate(text->str, -1, NULL))
        findings.notes = BF_NOTE(BINARY);
    bf_import_refuse(&findings, text, name, err);
    bf_reading_clear(&findings.best);
    return NULL;
}

struct bf_profile *bf_import(const char *path, struct bf_error *err)
{
    const char *name = g_str_equal(path, "-") ? "standard input" : path;
    g_autoptr(GString) bytes = g_string_new(NULL);
    int error = bf_input_read(path, BF_IMPORT_MAX_BYTES, bytes);
    if (error) {
        bf_error_set(err, "cannot read %s: %s; give the path of a report, or - for standard input", name,
                     g_strerror(error));
        return NULL;
    }
    return bf_import_bytes(bytes->str, bytes->len, name, err);
}
