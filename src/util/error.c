#include "util/error.h"

int bf_error_set(struct bf_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    /* Through a copy, because a caller may quote the message that it replaces. */
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strlcpy(err->message, message, sizeof err->message);
    return -1;
}
