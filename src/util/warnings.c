#include "util/warnings.h"

GPtrArray *bf_warnings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void bf_warn(GPtrArray *warnings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(warnings, sentence, g_str_equal, NULL))
        g_free(sentence);
    else
        g_ptr_array_add(warnings, sentence);
}

void bf_warnings_extend(GPtrArray *warnings, const GPtrArray *more)
{
    for (unsigned i = 0; i < more->len; i++)
        bf_warn(warnings, "%s", (const char *)more->pdata[i]);
}
