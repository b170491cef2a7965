#include "record/options.h"
