/* qemu.h: how a QEMU is started. */
#pragma once

/* The words that start the QEMU at `path`, BF_QEMU_WORDS at most. Free them with g_strfreev. */
char **bf_qemu_command(const char *path);
