#include "boards/io.h"

#include "util/names.h"

const char *const bf_storage_names[BF_STORAGE_COUNT] = {NULL, "sd", "emmc", "usb", "nvme"};
const char *const bf_storage_labels[BF_STORAGE_COUNT] = {NULL, "SD card", "eMMC", "USB drive", "NVMe drive"};
const char *const bf_grade_names[BF_GRADE_COUNT] = {"cheap", "typical", "good"};
const char *const bf_interface_names[BF_INTERFACE_COUNT] = {"sd", "emmc", "usb", "pcie", "ethernet", "wifi"};
const char *const bf_interface_labels[BF_INTERFACE_COUNT] = {"SD", "eMMC", "USB", "PCIe", "Ethernet", "Wi-Fi"};

enum bf_storage bf_storage_named(const char *name)
{
    const int kind = bf_name_index(bf_storage_names, BF_STORAGE_COUNT, name);
    return kind < 0 ? BF_STORAGE_USUAL : (enum bf_storage)kind;
}

enum bf_interface bf_storage_bus(const struct bf_board_io *io, enum bf_storage kind)
{
    const double *speeds = io->bytes_per_second;
    enum bf_interface bus = bf_storage_own_bus(bf_storage_on(io, kind));
    if (speeds[bus] > 0)
        return bus;
    for (int other = BF_INTERFACE_SD; other <= BF_INTERFACE_PCIE; other++)
        if (speeds[other] > speeds[bus])
            bus = other;
    return bus;
}

enum bf_interface bf_network_port(const struct bf_board_io *io)
{
    return io->bytes_per_second[BF_INTERFACE_ETHERNET] > 0 ? BF_INTERFACE_ETHERNET : BF_INTERFACE_WIFI;
}
