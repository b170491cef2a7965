#include "diag/warnings.h"
#include "record/caveats/caveats.h"

/* Each lists how the path of a device starts, or the name of a library. */
static const struct {
    const char *hardware;
    const char *const *prefixes;
} accelerators[] = {
    {"a GPU", (const char *const[]){"/dev/dri/", "/dev/nvidia", "/dev/kfd", "/dev/mali", "/dev/dxg", "libcuda",
                                    "libcublas", "libcudnn", "libOpenCL.", "libvulkan.", "libamdhip", "libGL.",
                                    "libGLESv", "libEGL.", "libOpenGL.", "libmali", NULL}},
    {"an NPU", (const char *const[]){"/dev/accel/", "/dev/rknpu", "/dev/apex_", "/dev/hailo", "/dev/galcore", "librknn",
                                     "libedgetpu.", "libhailort.", "libtim-vx.", "libQnnHtp", NULL}},
    {"a hardware codec or a camera",
     (const char *const[]){"/dev/video", "/dev/mpp_service", "/dev/cedar_dev", "libva.", "libva-", "libvdpau.",
                           "libnvcuvid.", "libnvidia-encode.", "libmfx.", "libvpl.", "librockchip_mpp.", "libmmal",
                           "libv4l2.", NULL}},
};

void bf_caveats_of_file(GPtrArray *warnings, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(accelerators); i++)
        for (const char *const *prefix = accelerators[i].prefixes; *prefix; prefix++)
            if (**prefix == '/' ? g_str_has_prefix(path, *prefix)
                                : g_str_has_prefix(name, *prefix) && strstr(name, ".so"))
                bf_warn_sentence(
                    warnings,
                    "the program seems to use %s (%s*), which is not modelled, so the estimates cover only its "
                    "work on the CPU; time the rest on a board, or record a version that runs on the CPU alone",
                    accelerators[i].hardware, *prefix);
}
