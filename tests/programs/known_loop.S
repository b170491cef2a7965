/* TURNS times: two loads, one store, three integer instructions and one branch. Link it with -nostdlib. */
        .text
        .globl _start
#if defined(__x86_64__)
_start: mov $TURNS, %ecx
        lea cells(%rip), %rsi
1:      mov (%rsi), %rax
        mov 8(%rsi), %rdx
        add %rdx, %rax
        xor %rcx, %rax
        mov %rax, 16(%rsi)
        dec %ecx
        jnz 1b
        mov $231, %eax
        xor %edi, %edi
        syscall
#elif defined(__aarch64__)
_start: ldr w3, =TURNS
        adr x4, cells
1:      ldr x0, [x4]
        ldr x1, [x4, 8]
        add x0, x0, x1
        eor x0, x0, x3
        str x0, [x4, 16]
        subs w3, w3, 1
        b.ne 1b
        mov x8, 94
        mov x0, 0
        svc 0
#else
        .syntax unified
#ifdef THUMB
        .thumb
        .thumb_func
#else
        .arm
#endif
_start: ldr r3, =TURNS
        ldr r4, =cells
1:      ldr r0, [r4]
        ldr r1, [r4, 4]
        adds r0, r0, r1
        eor r0, r0, r3
        str r0, [r4, 8]
        subs r3, r3, 1
        bne 1b
        movs r7, 248
        movs r0, 0
        svc 0
#endif

        .bss
        .balign 64
cells:  .space 64

        .section .note.GNU-stack, "", %progbits
