/* Any word gives a message, or a duration, a percentage or a target within its bounds. */
#include "answering.h"
#include "util/quantity.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct bf_catalog *catalog;
    if (!catalog)
        catalog = fuzz_catalog();
    g_autofree char *word = g_strndup((const char *)data, size);
    struct bf_error err;
    double number;
    if (bf_parse_duration("--deadline", word, &number, &err) == 0)
        g_assert(number > 0 && isfinite(number));
    if (bf_parse_percent("--margin", word, &number, &err) == 0)
        g_assert(number >= 0 && number < 1);
    struct bf_target target;
    if (bf_catalog_resolve(catalog, word, &target, &err) == 0)
        g_assert(target.mhz >= BF_MIN_MHZ && target.mhz <= BF_MAX_MHZ && target.cluster->board == target.board);
    return 0;
}
