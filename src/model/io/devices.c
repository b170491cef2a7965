#include "model/io/devices.h"

#include "profile/trace.h"
#include "util/figure.h"

const char *const bf_device_names[BF_DEVICE_COUNT] = {"storage", "network"};

/* All assumed: what a speed is multiplied by at each grade. */
static const double of_measured[BF_GRADE_COUNT] = {0.95, 1, 1.02}, of_published[BF_GRADE_COUNT] = {0.85, 1, 1.02};
static const double of_assumed[BF_GRADE_COUNT] = {0.6, 1, 1.3}, of_wifi[BF_GRADE_COUNT] = {0.33, 1, 1.5};
static const double of_own_drive[BF_GRADE_COUNT] = {0.8, 1, 1.2};
/* A port that is not known may be of the generation before. */
static const double of_unknown_port[BF_GRADE_COUNT] = {0.1, 1, 1.3};
/* A good card on a Pi Zero 2 W writes at 20.8 MB/s, and reads at 23.6. */
static const double written_share_of_bus = 0.88;
/* A full frame takes as long on the wire as 1,538 bytes. */
static const double frame_overhead_bytes = 1538 - BF_FRAME_PAYLOAD_BYTES;
/* Linux's net.core.wmem_default. */
static const double socket_buffer_bytes = 212992;
/* Linux makes a writer wait halfway between vm.dirty_background_ratio and vm.dirty_ratio. Only the quick end counts on
 * that room: output has to be stored some time, and a board that has been at work has less left. */
static const double dirty_share_of_cache = 0.15, likely_dirty_bytes = 16.0 * BF_MIB;
static const double unknown_ram_bytes = 1024.0 * BF_MIB;

static double interface_speed(const struct bf_board_io *io, enum bf_interface interface, enum bf_grade grade)
{
    const enum bf_basis basis = io->origins[interface].basis;
    const double *factors = basis == BF_BASIS_MEASURED  ? of_measured
                            : basis == BF_BASIS_ASSUMED ? of_assumed
                                                        : of_published;
    if (interface == BF_INTERFACE_WIFI)
        factors = of_wifi;
    else if (interface == BF_INTERFACE_ETHERNET && !io->knows_ports)
        factors = of_unknown_port;
    return io->bytes_per_second[interface] * factors[grade];
}

double bf_storage_figure(const struct bf_target *target, enum bf_grade grade, enum bf_drive_figure figure)
{
    const struct bf_board_io *io = &target->board->io;
    const enum bf_storage kind = bf_storage_on(io, target->storage);
    const double own = kind == io->boots_from ? io->own_drive.figures[figure] : 0;
    if (own > 0)
        return figure == BF_DRIVE_SYNC ? own / of_own_drive[grade] : own * of_own_drive[grade];
    const double listed = io->drives[kind][grade].figures[figure];
    if (figure == BF_DRIVE_SYNC)
        return listed;
    const double bus = interface_speed(io, bf_storage_bus(io, kind), grade);
    return fmin(listed, figure == BF_DRIVE_WRITE ? bus * written_share_of_bus : bus);
}

/* The largest size, which a traced program is shown; at the slow end, the smallest that a report may recommend. */
static double ram_bytes(const struct bf_target *target, enum bf_grade grade, double program_bytes)
{
    const struct bf_board *board = target->board;
    double bytes = unknown_ram_bytes;
    for (size_t i = 0; i < board->ram_option_count; i++) {
        bytes = board->ram_options_bytes[i];
        if (grade == BF_GRADE_CHEAP && bytes >= target->min_ram_bytes && bf_board_room(board, bytes) >= program_bytes)
            break;
    }
    return bytes;
}

static double seek_seconds(const struct bf_target *target, enum bf_grade grade, enum bf_drive_figure random,
                           double byte_seconds)
{
    return BF_PAGE_BYTES * fmax(1 / bf_storage_figure(target, grade, random) - byte_seconds, 0);
}

struct bf_devices bf_devices_of(const struct bf_target *target, enum bf_grade grade, double program_bytes)
{
    const struct bf_board *board = target->board;
    const enum bf_interface port = bf_network_port(&board->io);
    const double payload_per_second = interface_speed(&board->io, port, grade);
    const double wire_per_second = payload_per_second * (1 + frame_overhead_bytes / BF_FRAME_PAYLOAD_BYTES);
    struct bf_devices devices = {
        .sync_seconds = bf_storage_figure(target, grade, BF_DRIVE_SYNC),
        .read_byte_seconds = 1 / bf_storage_figure(target, grade, BF_DRIVE_READ),
        .write_byte_seconds = 1 / bf_storage_figure(target, grade, BF_DRIVE_WRITE),
        .cache_bytes = fmax(bf_board_room(board, ram_bytes(target, grade, program_bytes)) - program_bytes, 0),
        .dirty_bytes = likely_dirty_bytes,
        .sent_byte_seconds = wire_per_second > 0 ? 1 / wire_per_second : 0,
        .receives_on = port == BF_INTERFACE_WIFI ? BF_CHANNEL_SEND : BF_CHANNEL_RECEIVE,
        .drains = {[BF_CHANNEL_STORAGE] = target->keeps_going, [BF_CHANNEL_SEND] = true, [BF_CHANNEL_RECEIVE] = true}};
    if (grade == BF_GRADE_GOOD && !target->keeps_going)
        devices.dirty_bytes = fmax(dirty_share_of_cache * devices.cache_bytes, likely_dirty_bytes);
    devices.read_seek_seconds = seek_seconds(target, grade, BF_DRIVE_RANDOM_READ, devices.read_byte_seconds);
    devices.write_seek_seconds = seek_seconds(target, grade, BF_DRIVE_RANDOM_WRITE, devices.write_byte_seconds);
    devices.packet_seconds = frame_overhead_bytes * devices.sent_byte_seconds;
    devices.backlog_seconds[BF_CHANNEL_STORAGE] = devices.dirty_bytes * devices.write_byte_seconds;
    devices.backlog_seconds[BF_CHANNEL_SEND] = devices.backlog_seconds[BF_CHANNEL_RECEIVE] =
        socket_buffer_bytes * devices.sent_byte_seconds;
    return devices;
}
