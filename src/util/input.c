#include "util/input.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <unicode/ucnv.h>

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

/* Detectors that guess from the content take some short UTF-8 for another encoding, and then change its letters. */
GString *bf_input_decode(const char *bytes, size_t size)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t mark = 0;
    const char *encoding = ucnv_detectUnicodeSignature(bytes, (int32_t)size, &mark, &status);
    GString *text = g_string_sized_new(4 * size + 1); /* no byte gives more than one character */
    const int32_t length = ucnv_convert("UTF-8", encoding ? encoding : "UTF-8", text->str, (int32_t)(4 * size + 1),
                                        bytes + mark, (int32_t)size - mark, &status);
    g_assert(U_SUCCESS(status));
    return g_string_set_size(text, length);
}
