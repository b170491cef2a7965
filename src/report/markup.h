/* markup.h: any text, appended so that it shows as it is and does nothing. */
#pragma once

#include <glib.h>

/* Safe between tags, and in a quoted attribute. */
void bf_markup_html(GString *out, const char *text);
/* Safe in a paragraph, a heading or a table's cell. */
void bf_markup_markdown(GString *out, const char *text);
