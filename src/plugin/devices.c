#include "plugin/devices.h"

void bf_devices_serve(G_GNUC_UNUSED struct bf_task *task, G_GNUC_UNUSED const struct bf_device_request *request)
{
}
