#include "cli/command.h"
#include "cli/output.h"
#include "record/sysroot/sysroot.h"

static int run(const struct bf_arguments *arguments, GString *out, struct bf_error *err)
{
    const char *release = bf_arguments_value(arguments, BF_OPTION_RELEASE);
    g_autofree char *root =
        bf_sysroot_make(arguments->operands[0], release, arguments->operands + 1, bf_output_progress, err);
    bf_output_progress_clear();
    if (!root)
        return -1;
    g_string_append_printf(out, "%s\n", root);
    return BF_EXIT_DONE;
}

const struct bf_command bf_command_sysroot = {
    .name = "sysroot",
    .summary = "unpack Debian's ARM build of a program, without root",
    .usage = "[--release CODENAME] ARCH PACKAGE...",
    .details = "Downloads the packages and all that they need from this system's Debian sources, unpacks them in\n"
               "the cache, and prints the folder. ARCH is arm64, armhf or amd64. The same request gets the same\n"
               "folder again, with no download; delete the folder to get newer packages.\n",
    .examples = "  root=$(boardfit sysroot arm64 jq)\n"
                "  boardfit run --sysroot \"$root\" -- jq length data.json\n",
    .options = BF_OPTION(RELEASE),
    .min_operands = 2,
    .max_operands = UINT_MAX,
    .run = run,
};
