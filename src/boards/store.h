/* store.h: the inside of a catalog, for the files that fill it. */
#pragma once

#include "boards/catalog.h"

struct bf_catalog {
    GPtrArray *cores, *boards;
    GHashTable *boards_by_id;
    GHashTable *hosts;       /* id to struct bf_host */
    GHashTable *not_targets; /* the id of a host, or of a board that cannot be used, to the reason */
    GStringChunk *strings;
    GPtrArray *all_boards; /* listed or not */
    GPtrArray *arrays;     /* each GArray that a board points into */
};

/* A copy that lasts as long as the catalog. NULL stays NULL. */
const char *bf_catalog_keep(struct bf_catalog *catalog, const char *text);
/* A board with no clusters and every figure unknown, which the catalog owns but does not list yet. */
struct bf_board *bf_catalog_new_board(struct bf_catalog *catalog, const char *id);
/* Lists the boards, each in place of any of the same id. */
void bf_catalog_list(struct bf_catalog *catalog, const GPtrArray *boards);
/* Appends to an array that the catalog owns, and returns where it now is. Only the array last added to can grow. */
const void *bf_catalog_append(struct bf_catalog *catalog, const void *array, size_t *count, const void *item,
                              size_t item_size);

/* With no figure yet. There must be room. */
struct bf_cluster *bf_board_add_cluster(struct bf_board *board, const struct bf_core *core);
/* NULL if the board has no such cores. */
struct bf_cluster *bf_board_cluster(const struct bf_board *board, const struct bf_core *core);
/* Puts the fastest cluster first. This moves them, so do it before anything points to one. */
void bf_board_sort_clusters(struct bf_board *board);
/* Fills in what follows from the clusters: features and userlands. */
void bf_board_derive(struct bf_board *board, bool crypto);
/* Keeps the options in order. There must be room. */
void bf_board_add_ram_option(struct bf_board *board, double bytes);
/* Gives `cluster` the memory measurements of `lender`, marked as assumed. */
void bf_cluster_borrow_memory(struct bf_catalog *catalog, struct bf_cluster *cluster, const struct bf_cluster *lender);
/* Where the size of its last cache is only assumed, takes that from the cluster's own latency curve instead. */
void bf_cluster_size_last_cache(struct bf_cluster *cluster);

/* Its words in lower case, joined by hyphens. It may be empty. Free it with g_free. */
char *bf_as_id(const char *name);
/* The board that stands for the SoC of this id or short name, or NULL. */
const struct bf_board *bf_catalog_board_of_soc(const struct bf_catalog *catalog, const char *id);

int bf_read_reference(struct bf_catalog *catalog, const char *path, struct bf_error *err);
