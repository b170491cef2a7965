/* status.h: the exit status when a command cannot be recorded. Those for one that cannot start are a shell's. */
#pragma once

enum { BF_STATUS_FAILURE = 2, BF_STATUS_CANNOT_RUN = 126, BF_STATUS_NOT_FOUND = 127 };
