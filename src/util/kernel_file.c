#include "util/kernel_file.h"

#include "util/figure.h"

#include <string.h>

static G_GNUC_PRINTF(1, 0) char *read_text(const char *format, va_list arguments)
{
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : NULL;
}

static double leading_number(const char *text)
{
    char *end = NULL;
    double number = text ? g_ascii_strtod(text, &end) : 0;
    return end == text ? BF_UNKNOWN : number;
}

char *bf_kernel_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = read_text(format, arguments);
    va_end(arguments);
    return text;
}

double bf_kernel_number(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = read_text(format, arguments);
    va_end(arguments);
    return leading_number(text);
}

char *bf_field_text(const char *text, const char *key)
{
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += strspn(line, "\n");
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        const char *colon = line + strlen(key);
        colon += strspn(colon, " \t");
        if (*colon == ':')
            return g_strstrip(g_strndup(colon + 1, strcspn(colon + 1, "\n")));
    }
    return NULL;
}

double bf_field_number(const char *text, const char *key)
{
    g_autofree char *value = bf_field_text(text, key);
    return leading_number(value);
}

unsigned bf_range_list_count(const char *list, unsigned low, unsigned high)
{
    unsigned count = 0;
    g_auto(GStrv) ranges = g_strsplit(list ? list : "", ",", -1);
    for (char **range = ranges; *range; range++) {
        char *end = NULL;
        const guint64 first = g_ascii_strtoull(*range, &end, 0);
        const guint64 last = *end == '-' ? g_ascii_strtoull(end + 1, NULL, 0) : first;
        if (end != *range && MIN(last, high) >= MAX(first, low))
            count += MIN(last, high) - MAX(first, low) + 1;
    }
    return count;
}
