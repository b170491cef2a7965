/* secrets.h: passwords and tokens in a command line. */
#pragma once

#define BF_MASK "***"

/* The same number of words, with BF_MASK for whatever is recognised as a secret. Free them with g_strfreev. */
char **bf_secrets_mask(char *const *words);
