#include "util/shell.h"

#include <glib.h>
#include <string.h>

char *bf_shell_word(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
    return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}
