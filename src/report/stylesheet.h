/* stylesheet.h: the look of an HTML report: light and dark, on a phone and in print. */
#pragma once

extern const char bf_stylesheet[];
