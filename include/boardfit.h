/* boardfit.h: marks the part of a program that boardfit should measure. For C and C++; there is nothing to link.
 *
 *     load_model();
 *     BOARDFIT_BEGIN();
 *     while (next_frame(&frame)) {
 *         BOARDFIT_ITERATION_BEGIN();
 *         process(&frame);
 *         BOARDFIT_ITERATION_END();
 *     }
 *     BOARDFIT_END();
 *
 * Each mark is one instruction that does nothing, and that a trace recognises. The other methods ignore it. With
 * BOARDFIT_DISABLE defined, or on another kind of CPU, there is not even that.
 *
 * SPDX-License-Identifier: MIT */
#ifndef BOARDFIT_H
#define BOARDFIT_H

/* A region, in all the run's threads and processes. Regions add up, and may nest or overlap. The first beginning and
 * the last end may be left out. */
#define BOARDFIT_BEGIN() BOARDFIT_MARK(0)
#define BOARDFIT_END() BOARDFIT_MARK(1)

/* An iteration, which begins and ends in one thread. A beginning also ends the one before. */
#define BOARDFIT_ITERATION_BEGIN() BOARDFIT_MARK(2)
#define BOARDFIT_ITERATION_END() BOARDFIT_MARK(3)

/* The clobber keeps the compiler from moving loads and stores across a mark. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): asm takes a bare literal */
#define BOARDFIT_EMIT(text) __asm__ __volatile__(text : : : "memory")

#if defined(BOARDFIT_DISABLE) || !defined(__GNUC__)
#define BOARDFIT_MARK(number) ((void)0)
#elif defined(__x86_64__) /* nopl 0x74666200+number(%rax) */
#define BOARDFIT_MARK(number) BOARDFIT_EMIT(".byte 0x0f, 0x1f, 0x80, " #number ", 0x62, 0x66, 0x74")
#elif defined(__aarch64__) /* movz xzr, #0xbf00+number */
#define BOARDFIT_MARK(number) BOARDFIT_EMIT(".inst 0xd297e01f + 32 * " #number)
#elif defined(__thumb2__) /* pld [pc, #-(0xbf0+number)] */
#define BOARDFIT_MARK(number) BOARDFIT_EMIT(".inst.w 0xf81ffbf0 + " #number)
#elif defined(__arm__) && !defined(__thumb__) && __ARM_ARCH >= 6
#define BOARDFIT_MARK(number) BOARDFIT_EMIT(".inst 0xf55ffbf0 + " #number)
#else
#define BOARDFIT_MARK(number) ((void)0)
#endif

#endif
