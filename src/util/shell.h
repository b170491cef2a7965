/* shell.h: words for a command that the user may copy. */
#pragma once

/* The word, in quotes if a shell needs them. Free it with g_free. */
char *bf_shell_word(const char *word);
