#include "report/fields.h"

#include "report/table.h"

static void add_columns(struct bf_table *table, const char *prefix, const cJSON *object)
{
    for (const cJSON *member = object->child; member; member = member->next) {
        g_autofree char *name = g_strconcat(prefix, member->string, cJSON_IsObject(member) ? "_" : "", NULL);
        g_strdelimit(name, "-", '_');
        if (cJSON_IsObject(member))
            add_columns(table, name, member);
        else
            bf_table_column(table, name, BF_ALIGN_LEFT);
    }
}

static char *joined(const cJSON *array)
{
    GString *text = g_string_new(NULL);
    for (const cJSON *element = array->child; element; element = element->next)
        g_string_append_printf(text, "%s%s", element == array->child ? "" : " | ", element->valuestring);
    return g_string_free(text, FALSE);
}

static void add_cells(struct bf_table *table, const cJSON *object)
{
    for (const cJSON *member = object->child; member; member = member->next) {
        if (cJSON_IsObject(member))
            add_cells(table, member);
        else if (cJSON_IsArray(member))
            bf_table_take(table, joined(member));
        else if (cJSON_IsRaw(member))
            bf_table_figure(table, g_ascii_strtod(member->valuestring, NULL));
        else if (cJSON_IsBool(member))
            bf_table_text(table, cJSON_IsTrue(member) ? "true" : "false");
        else
            bf_table_text(table, member->valuestring);
    }
}

void bf_fields_write_csv(const cJSON *rows, GString *out)
{
    if (!rows->child)
        return;
    struct bf_table *table = bf_table_new();
    add_columns(table, "", rows->child);
    for (const cJSON *row = rows->child; row; row = row->next)
        add_cells(table, row);
    bf_table_write_csv(table, out);
    bf_table_free(table);
}
