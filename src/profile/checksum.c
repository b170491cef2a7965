#include "profile/checksum.h"

#include "profile/format.h"

/* SQLite gives the first table the second page, and fills a page from its end. */
enum { END = 2 * BF_FORMAT_PAGE_BYTES, START = END - BF_CHECKSUM_BYTES };

static void digest_of_the_rest(const uint8_t *image, size_t size, uint8_t *digest)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(sum, image, START);
    g_checksum_update(sum, image + END, (gssize)(size - END));
    g_checksum_get_digest(sum, digest, &(gsize){BF_CHECKSUM_BYTES});
}

void bf_checksum_seal(uint8_t *image, size_t size)
{
    if (size >= END)
        digest_of_the_rest(image, size, image + START);
}

bool bf_checksum_holds(const uint8_t *image, size_t size)
{
    uint8_t digest[BF_CHECKSUM_BYTES];
    if (size < END)
        return false;
    digest_of_the_rest(image, size, digest);
    return memcmp(digest, image + START, sizeof digest) == 0;
}
