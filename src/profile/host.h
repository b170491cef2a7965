/* host.h: the machine that a native run was timed on. */
#pragma once

/* The kinds of work that calibration times. Each is one fixed piece of portable C. */
enum bf_work {
    BF_WORK_INTEGER, /* hashing and table look-ups, with much to do in parallel */
    BF_WORK_BRANCHY, /* parsing, sorting and interpreting, within the caches */
    BF_WORK_FLOAT,   /* scalar filters and geometry */
    BF_WORK_SIMD,    /* loops that a compiler vectorises */
    BF_WORK_MEMORY,  /* searching a few MiB, beyond a small board's caches */
    BF_WORK_COUNT
};
extern const char *const bf_work_names[BF_WORK_COUNT];
/* Times of work can be compared only within one version. */
enum { BF_WORK_VERSION = 1 };

/* The kinds of operation whose highest rate `calibrate` measures. */
enum bf_peak {
    BF_PEAK_INTEGER, /* 32-bit add and exclusive or */
    BF_PEAK_FLOAT,   /* scalar multiply and add, in double precision */
    BF_PEAK_SIMD,    /* 128-bit multiply and add, in single precision */
    BF_PEAK_COUNT
};

/* Each figure may be unknown, and each string empty. */
struct bf_host {
    char cpu[96];   /* its model name */
    char board[96]; /* a board SPEC, if the user named the machine as one */
    double mhz;
    double last_level_cache_bytes;
    double work_seconds[BF_WORK_COUNT]; /* CPU time for one unit of each kind */
};

struct bf_host bf_host_unknown(void);
