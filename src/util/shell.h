#include "util/names.h"
