#include "report/json.h"

#include "diag/warnings.h"
#include "report/text.h"

#include <math.h>

static cJSON *add(cJSON *parent, const char *name, cJSON *item)
{
    if (name)
        cJSON_AddItemToObject(parent, name, item);
    else
        cJSON_AddItemToArray(parent, item);
    return item;
}

void bf_json_figure(cJSON *parent, const char *name, double figure)
{
    /* cJSON's own numbers turn to exponents from 1e15, which readers then take for floats. */
    g_autofree char *exact = bf_text_exact(figure);
    add(parent, name, isfinite(figure) ? cJSON_CreateRaw(exact) : cJSON_CreateNull());
}

void bf_json_text(cJSON *parent, const char *name, const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    add(parent, name, valid ? cJSON_CreateString(valid) : cJSON_CreateNull());
}

void bf_json_warnings(cJSON *parent, const GPtrArray *warnings)
{
    cJSON *texts = add(parent, "warnings", cJSON_CreateArray()), *ids = add(parent, "warning_ids", cJSON_CreateArray());
    for (unsigned i = 0; i < warnings->len; i++) {
        const struct bf_warning *warning = bf_warning_at(warnings, i);
        bf_json_text(texts, NULL, warning->text);
        bf_json_text(ids, NULL, bf_warning_table[warning->id].name);
    }
}

cJSON *bf_json_object(cJSON *parent, const char *name)
{
    return add(parent, name, cJSON_CreateObject());
}

cJSON *bf_json_array_if(cJSON *parent, const char *name, bool known)
{
    cJSON *item = add(parent, name, known ? cJSON_CreateArray() : cJSON_CreateNull());
    return known ? item : NULL;
}

void bf_json_figures(cJSON *object, const char *const *names, const double *figures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bf_json_figure(object, names[i], figures[i]);
}

void bf_json_finish(cJSON *document, GString *out)
{
    char *printed = cJSON_Print(document);
    if (!printed)
        g_error("out of memory while writing JSON");
    /* cJSON leaves DEL and the C1 controls as they are, and terminals obey some of those. */
    for (const char *at = printed; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character >= 0x7f && g_unichar_iscntrl(character))
            g_string_append_printf(out, "\\u%04x", character);
        else
            g_string_append_unichar(out, character);
    }
    g_string_append_c(out, '\n');
    cJSON_free(printed);
    cJSON_Delete(document);
}
