/* sources.h: apt's sources, as sources.list(5) describes them, and other addresses that they point to. */
#pragma once

#include "util/error.h"

#include <stdbool.h>

struct bf_apt_source {
    char *address, *suite;
    char *components; /* separated by spaces */
    char *options;    /* lines of deb822: the keys, and how far the source is trusted */
    bool for_arch;    /* its architectures take in the one that was asked for */
};

/* An empty list, which owns its sources. */
GPtrArray *bf_sources_new(void);
/* Adds a copy. If the address and suite are there already, that source only gains the components. */
void bf_sources_add(GPtrArray *sources, struct bf_apt_source source);
/* The system's sources of binary packages, in both formats, with only the components that a distribution has. */
GPtrArray *bf_sources_read(const char *arch, struct bf_error *err);
/* As a .sources file, a stanza for each. Free it, and the strings below, with g_free. */
char *bf_sources_text(const GPtrArray *sources);

/* Whether `suite` may be the system's own release, or its updates. */
bool bf_suite_is_own(const char *suite);
bool bf_system_is(const char *distribution); /* or derives from it; in lower case */

/* By custom, where the same site keeps Ubuntu's other architectures, or Debian's old releases. NULL if nowhere. */
char *bf_address_of_ports(const char *address);
char *bf_address_of_old_releases(const char *address);
/* The address that the system's own tools offer for "Debian", or for the ports of "Ubuntu". NULL if there is none. */
char *bf_address_on_record(const char *distribution);
