/* The build runs this to turn db/ into boardfit.db. */
#include "boards/build_db.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    struct bf_error err;
    if (argc != 3) {
        fprintf(stderr, "usage: load_reference FOLDER OUTPUT.db\n");
        return 2;
    }
    if (bf_load_reference(argv[1], argv[2], &err) != 0) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    return 0;
}
