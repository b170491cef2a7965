#include "util/input.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

int bf_input_read(const char *path, size_t max_bytes, GString *bytes)
{
    const bool piped = g_str_equal(path, "-");
    FILE *file = piped ? stdin : fopen(path, "rbe");
    if (!file)
        return errno;
    char chunk[1 << 16];
    while (bytes->len <= max_bytes && !feof(file) && !ferror(file))
        g_string_append_len(bytes, chunk, (gssize)fread(chunk, 1, sizeof chunk, file));
    const int error = ferror(file) ? errno : 0;
    if (!piped)
        fclose(file);
    return error;
}

char *bf_input_from_utf16(const char *bytes, size_t size, gsize *length)
{
    const bool marked = size >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0);
    return marked ? g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, length, NULL) : NULL;
}
