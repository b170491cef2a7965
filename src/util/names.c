#include "util/names.h"

#include <glib.h>

int bf_name_index(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (names[i] && g_ascii_strcasecmp(names[i], name) == 0)
            return (int)i;
    return -1;
}
