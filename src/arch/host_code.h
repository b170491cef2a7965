/* host_code.h: the host's machine code, as far as is needed to divert one of QEMU's functions. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { BF_HOST_JUMP_BYTES = 16 };

/* How QEMU's safe_syscall_base begins: whole instructions that run as well anywhere else, and leave the register free
 * that the jump below takes. */
#if defined(__x86_64__)
#define BF_HOST_SAFE_SYSCALL "\x55\x48\x89\xf0\x48\x89\xfd\x48\x89\xd7\x48\x89\xce\x4c\x89\xc2"
#elif defined(__aarch64__)
#define BF_HOST_SAFE_SYSCALL "\xe9\x03\x00\xaa\xe8\x03\x01\xaa\xe0\x03\x02\xaa\xe1\x03\x03\xaa"
#else
#define BF_HOST_SAFE_SYSCALL ""
#endif

/* Writes BF_HOST_JUMP_BYTES at most. */
static inline void bf_host_write_jump(uint8_t *code, uintptr_t target)
{
#ifdef __x86_64__
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0}; /* jmp *0(%rip) */
#else
    static const uint8_t jump[] = {0x50, 0, 0, 0x58, 0, 0x02, 0x1f, 0xd6}; /* ldr x16, .+8; br x16 */
#endif
    memcpy(code, jump, sizeof jump);
    memcpy(code + sizeof jump, &target, sizeof target);
}
