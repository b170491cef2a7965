/* format.h: the forms that output takes. */
#pragma once

#include <stdbool.h>

/* Only an answer or a comparison comes as Markdown or HTML. */
enum bf_format { BF_FORMAT_TABLE, BF_FORMAT_CSV, BF_FORMAT_JSON, BF_FORMAT_MARKDOWN, BF_FORMAT_HTML, BF_FORMAT_COUNT };

struct bf_style {
    /* Only an answer or a comparison comes as Markdown or HTML. */
    enum bf_format format;
    bool colour;
    bool all; /* a table leaves no rows out */
};
