/* io.h: a board's storage, the buses that it hangs on, and its network ports. */
#pragma once

#include "boards/core.h"

enum bf_storage {
    BF_STORAGE_USUAL, /* what the board boots from */
    BF_STORAGE_SD,
    BF_STORAGE_EMMC,
    BF_STORAGE_USB,
    BF_STORAGE_NVME,
    BF_STORAGE_COUNT
};
/* As --storage takes them, and as people read them. The first of each is NULL. */
extern const char *const bf_storage_names[BF_STORAGE_COUNT], *const bf_storage_labels[BF_STORAGE_COUNT];
/* BF_STORAGE_USUAL if there is no such kind. */
enum bf_storage bf_storage_named(const char *name);

/* Cards and drives of one kind differ more than the boards that hold them. */
enum bf_grade { BF_GRADE_CHEAP, BF_GRADE_TYPICAL, BF_GRADE_GOOD, BF_GRADE_COUNT };
extern const char *const bf_grade_names[BF_GRADE_COUNT];

/* Speeds are in bytes a second, and the random ones are of one page at a time. A sync is the seconds that it takes to
 * make a small write durable. */
enum bf_drive_figure {
    BF_DRIVE_READ,
    BF_DRIVE_WRITE,
    BF_DRIVE_RANDOM_READ,
    BF_DRIVE_RANDOM_WRITE,
    BF_DRIVE_SYNC,
    BF_DRIVE_FIGURE_COUNT
};

/* A card or a drive. A figure is 0 until its origin is set. */
struct bf_drive {
    double figures[BF_DRIVE_FIGURE_COUNT];
    struct bf_origin origins[BF_DRIVE_FIGURE_COUNT];
};

/* The buses are in the order of the kinds of storage that they are made for. */
enum bf_interface {
    BF_INTERFACE_SD,
    BF_INTERFACE_EMMC,
    BF_INTERFACE_USB,
    BF_INTERFACE_PCIE,
    BF_INTERFACE_ETHERNET,
    BF_INTERFACE_WIFI,
    BF_INTERFACE_COUNT
};
/* As in JSON, and as people read them. */
extern const char *const bf_interface_names[BF_INTERFACE_COUNT], *const bf_interface_labels[BF_INTERFACE_COUNT];

struct bf_board_io {
    enum bf_storage boots_from;
    struct bf_origin boots_from_origin;
    /* Of the fastest of each kind: what a bus carries, or TCP's payload through a port. 0 if the board has none. */
    double bytes_per_second[BF_INTERFACE_COUNT];
    struct bf_origin origins[BF_INTERFACE_COUNT];
    bool knows_ports;                                /* they are not just those of most boards */
    struct bf_drive own_drive;                       /* what the user has said of the one that it boots from */
    const struct bf_drive (*drives)[BF_GRADE_COUNT]; /* by kind; the catalog's */
};

static inline enum bf_storage bf_storage_on(const struct bf_board_io *io, enum bf_storage asked)
{
    return asked ? asked : io->boots_from;
}

static inline enum bf_interface bf_storage_own_bus(enum bf_storage kind)
{
    return BF_INTERFACE_SD + (kind - BF_STORAGE_SD);
}

/* The bus that is made for that kind, or else the board's fastest. */
enum bf_interface bf_storage_bus(const struct bf_board_io *io, enum bf_storage kind);
/* Ethernet, or else Wi-Fi. Its speed is 0 if the board has neither. */
enum bf_interface bf_network_port(const struct bf_board_io *io);
