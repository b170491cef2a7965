/* What an answer says of storage and the network. */
#include "model/io/demand.h"
#include "report/answer_parts.h"

/* Cheap storage that works for less of the run than this is not worth a table. */
#define NOTABLE_SHARE 0.03

static const struct bf_board_io *io_of(const struct bf_fit *fit)
{
    return &fit->estimate.target.board->io;
}

static const char *guess_mark(struct bf_origin origin)
{
    return origin.basis == BF_BASIS_ASSUMED ? "~" : "";
}

char *bf_report_storage(const struct bf_fit *fit)
{
    const struct bf_board_io *io = io_of(fit);
    const enum bf_storage kind = bf_storage_on(io, fit->estimate.target.storage);
    const enum bf_interface bus = bf_storage_bus(io, kind);
    if (bus == bf_storage_own_bus(kind))
        return g_strdup(bf_storage_labels[kind]);
    return g_strdup_printf("%s on %s", bf_storage_labels[kind], bf_interface_labels[bus]);
}

char *bf_report_port(const struct bf_fit *fit)
{
    const struct bf_board_io *io = io_of(fit);
    const enum bf_interface port = bf_network_port(io);
    if (!(io->bytes_per_second[port] > 0))
        return g_strdup("none");
    g_autofree char *speed = bf_text_number(io->bytes_per_second[port] * 8 / 1e6, 2);
    return g_strdup_printf("%s, %s%s Mbit/s", bf_interface_labels[port], guess_mark(io->origins[port]), speed);
}

static void add_times(struct bf_table *table, const struct bf_fit *fit, enum bf_device device)
{
    bf_table_take(table, bf_text_seconds(fit->estimate.io.busy_seconds[device]));
    bf_table_take(table, bf_text_seconds(fit->estimate.io.seconds[device]));
}

static void write_storage(const GPtrArray *fits, const struct bf_stretch *totals, struct bf_page *page)
{
    g_autoptr(GString) list = g_string_new(NULL);
    if (totals->syncs)
        bf_text_list_add(list, bf_text_count((double)totals->syncs), totals->syncs == 1 ? "sync" : "syncs");
    if (totals->stored_bytes)
        bf_text_list_add(list, bf_text_bytes((double)totals->stored_bytes), "written");
    if (totals->loaded_bytes || totals->direct_bytes)
        bf_text_list_add(list, bf_text_bytes((double)totals->loaded_bytes + (double)totals->direct_bytes), "read");
    bf_page_caption(page, "Storage, for %s", list->str);
    struct bf_table *table = bf_table_new();
    bf_table_columns(table, BF_ALIGN_LEFT, "board", "storage");
    bf_table_columns(table, BF_ALIGN_RIGHT, "a sync", "writes", "busy", "waited for");
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        const struct bf_target *target = &fit->estimate.target;
        g_autofree char *speed = bf_text_number(bf_storage_figure(target, BF_GRADE_TYPICAL, BF_DRIVE_WRITE) / 1e6, 2);
        bf_table_text(table, fit->spec);
        bf_table_take(table, bf_report_storage(fit));
        bf_table_take(table, bf_text_seconds(bf_storage_figure(target, BF_GRADE_TYPICAL, BF_DRIVE_SYNC)));
        bf_table_take(table, g_strconcat(speed, " MB/s", NULL));
        add_times(table, fit, BF_DEVICE_STORAGE);
    }
    bf_page_table(page, table);
    bf_page_legend(page, "These are of a typical card or drive, and each range reaches from a good one to a cheap one. "
                         "The slow end also has the smallest size of RAM that will do, to cache files in. --storage "
                         "chooses another kind.");
}

static void write_network(const GPtrArray *fits, const struct bf_stretch *totals, bool knows_directions,
                          struct bf_page *page)
{
    g_autofree char *sent = bf_text_bytes((double)totals->sent_bytes);
    g_autofree char *received = bf_text_bytes((double)totals->received_bytes);
    if (knows_directions)
        bf_page_caption(page, "The network, for %s sent and %s received", sent, received);
    else
        bf_page_caption(page, "The network, for about %s", sent);
    struct bf_table *table = bf_table_new();
    bf_table_columns(table, BF_ALIGN_LEFT, "board", "port");
    bf_table_columns(table, BF_ALIGN_RIGHT, "busy", "waited for");
    for (unsigned i = 0; i < fits->len; i++) {
        const struct bf_fit *fit = fits->pdata[i];
        bf_table_text(table, fit->spec);
        bf_table_take(table, bf_report_port(fit));
        add_times(table, fit, BF_DEVICE_NETWORK);
    }
    bf_page_table(page, table);
    bf_page_legend(page, "Traffic with a peer outside the recording is taken to cross the fastest wired port, or else "
                         "Wi-Fi. ~ is unconfirmed.");
}

void bf_report_devices(const struct bf_answer *answer, struct bf_page *page)
{
    const struct bf_stretch totals = bf_io_totals(answer->profile);
    g_autoptr(GPtrArray) fits = g_ptr_array_new();
    bool storage_matters = false;
    for (unsigned i = 0; i < answer->shortlist->len; i++) {
        struct bf_fit *fit = answer->shortlist->pdata[i];
        if (fit->estimate.cannot_run)
            continue;
        g_ptr_array_add(fits, fit);
        storage_matters |= fit->estimate.io.slow_storage_seconds >
                           NOTABLE_SHARE * (fit->estimate.seconds - bf_idle_seconds(&fit->estimate));
    }
    if (storage_matters)
        write_storage(fits, &totals, page);
    if (fits->len && bf_io_uses(&totals, BF_DEVICE_NETWORK))
        write_network(fits, &totals, answer->profile->trace != NULL, page);
}
