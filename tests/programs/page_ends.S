/* Straight-line code that meets the end of a page in every way, 1,000 times. Link it with -nostdlib.
 * Each crossing is a jump to it and six instructions, of which one is a load. */
        .syntax unified
        .thumb
        .macro cross before, first, second
        b.w 2f
        .balign 4096
        .space 4096 - \before
2:      \first r0, r0, 1
        \second r1, r1, 1
        adds.w r2, r2, 1
        adds.n r2, r2, 1
        ldr r0, [sp]
        nop
        .endm

        .globl _start
        .thumb_func
_start: movw r3, 1000
1:      .irp before, 2, 4, 6, 8
        .irp first, adds.n, adds.w
        .irp second, adds.n, adds.w
        cross \before, \first, \second
        .endr
        .endr
        .endr
        subs r3, r3, 1
        bne.w 1b
        movs r7, 248
        movs r0, 0
        svc 0

        .section .note.GNU-stack, "", %progbits
