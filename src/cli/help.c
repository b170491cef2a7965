#include "cli/help.h"

#include "report/text.h"
#include "util/paths.h"

static const char cross_text[] =
    "A trace of your program's ARM build is the best evidence that boardfit takes. It needs no board.\n"
    "The lines below are for 64-bit boards. For 32-bit ones, put arm-linux-gnueabihf for\n"
    "aarch64-linux-gnu and armhf for arm64. Build with the optimisation that you will ship.\n"
    "\n"
    "Install a cross compiler (add g++-aarch64-linux-gnu for C++):\n"
    "  sudo apt-get install gcc-aarch64-linux-gnu libc6-dev-arm64-cross\n"
    "\n"
    "With gcc:\n"
    "  aarch64-linux-gnu-gcc -O2 app.c -o app -lm\n"
    "  boardfit run --sysroot /usr/aarch64-linux-gnu -- ./app\n"
    "\n"
    "With Make:\n"
    "  make -B CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++\n"
    "  boardfit run --sysroot /usr/aarch64-linux-gnu -- ./app\n"
    "\n"
    "With CMake:\n"
    "  toolchains=@TOOLCHAINS@\n"
    "  cmake -B build-arm64 -DCMAKE_BUILD_TYPE=Release -DCMAKE_TOOLCHAIN_FILE=\"$toolchains/arm64.cmake\"\n"
    "  cmake --build build-arm64\n"
    "  boardfit run --sysroot /usr/aarch64-linux-gnu -- build-arm64/app\n"
    "\n"
    "With libraries from Debian (give CMake -DCMAKE_SYSROOT=\"$root\"):\n"
    "  root=$(boardfit sysroot arm64 libc6-dev libpng-dev)\n"
    "  aarch64-linux-gnu-gcc --sysroot=\"$root\" -O2 app.c -o app -lpng -lm\n"
    "  boardfit run --sysroot \"$root\" -- ./app\n"
    "\n"
    "With a Yocto SDK, once you have sourced its environment-setup file:\n"
    "  $CC $CFLAGS $LDFLAGS app.c -o app -lm\n"
    "  boardfit run --sysroot \"$SDKTARGETSYSROOT\" -- ./app\n"
    "\n"
    "With Buildroot, from its top folder:\n"
    "  output/host/bin/aarch64-linux-gcc -O2 app.c -o app -lm\n"
    "  boardfit run --sysroot output/staging -- ./app\n"
    "\n"
    "A program that Debian packages needs no compiler:\n"
    "  root=$(boardfit sysroot arm64 jq)\n"
    "  boardfit run --sysroot \"$root\" -- jq -n '[range(100000)] | add'\n";

static const char verdicts_text[] =
    "Each time comes with a range that is meant to hold the true time in four cases of five. A verdict\n"
    "holds that range against the deadline, less the --margin. --realtime and --rate set a deadline too.\n"
    "\n"
    "  fits           the whole range is inside\n"
    "  marginal       the range straddles it: record better evidence, or try the board\n"
    "  too-slow       the whole range is outside\n"
    "  out-of-memory  peak memory does not fit the board's largest RAM option beside the system,\n"
    "                 or a 32-bit address space\n"
    "  cannot-run     the board lacks the --userland, or instructions that the program executed\n"
    "\n"
    "Headroom is 1 - time / deadline. MIPS is the millions of this program's instructions that the\n"
    "board executes in a second, and required MIPS is what the deadline takes. Neither is DMIPS.\n"
    "\n"
    "Required MHz is the clock at which the board would have no headroom. \"As DMIPS\" is the Dhrystone\n"
    "rating of one of its cores at that clock, to hold against the datasheet of a chip with that core.\n"
    "Instances is how many copies of the program fit at once, as they share cores, caches and memory.\n";

static const char status_text[] =
    "boardfit exits with one of these:\n"
    "\n"
    "  0        done\n"
    "  1        with --check, a named board does not fit\n"
    "  2        bad usage or input, or a failure of boardfit's own\n"
    "  126      the command cannot be executed\n"
    "  127      the command, or its loader or a library, is missing\n"
    "\n"
    "If the command fails, run and record keep the profile, and exit with the command's status: 128 + N\n"
    "for signal N. Ctrl-C and SIGTERM end the command, and the profile then says that it is partial.\n";

static const char files_text[] =
    "Besides the files that you name, boardfit writes only under these:\n"
    "\n"
    "  $XDG_DATA_HOME/boardfit    your boards, and this machine's calibration (~/.local/share)\n"
    "  $XDG_CACHE_HOME/boardfit   downloads, such as sysroots, which may be deleted (~/.cache)\n"
    "  $TMPDIR                    while a command runs (/tmp)\n"
    "\n"
    "A profile holds the command line, the names of the program's files and functions, and pieces of its\n"
    "code. It never holds the environment or the program's data. NO_COLOR turns colour off.\n";

static const struct {
    const char *name, *summary, *text;
} topics[] = {
    {"cross", "build your program for ARM, for the narrowest estimate", cross_text},
    {"verdicts", "what the verdicts, headroom and MIPS mean", verdicts_text},
    {"status", "exit statuses", status_text},
    {"files", "where boardfit keeps things, and what a profile holds", files_text},
};

void bf_help_overview(const struct bf_command *const *commands, GString *out)
{
    g_string_append(out, "Will my program be fast enough on that ARM board?\n\n"
                         "Usage: boardfit COMMAND [ARGUMENT]...\n"
                         "       boardfit help COMMAND|TOPIC\n"
                         "       boardfit --version\n\nCommands:\n");
    for (; *commands; commands++)
        g_string_append_printf(out, "  %-10s %s\n", (*commands)->name, (*commands)->summary);
    g_string_append(out, "\nTopics:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        g_string_append_printf(out, "  %-10s %s\n", topics[i].name, topics[i].summary);
    g_string_append_printf(out, "\nExamples:\n%s", bf_commands_examples);
}

void bf_help_command(const struct bf_command *command, GString *out)
{
    g_string_append_printf(out, "Usage: boardfit %s %s\n\n%s\nOptions:\n", command->name, command->usage,
                           command->details);
    bf_options_describe(command->options, out);
    g_string_append_printf(out, "\nExamples:\n%s", command->examples);
}

static int fill_in_toolchains(GString *text, struct bf_error *err)
{
    static const char mark[] = "@TOOLCHAINS@";
    if (!strstr(text->str, mark))
        return 0;
    g_autofree char *folder = bf_support_path("toolchains", err);
    if (!folder)
        return -1;
    g_autofree char *quoted = bf_text_command((char *[]){folder, NULL});
    g_string_replace(text, mark, quoted, 1);
    return 0;
}

int bf_help_topic(const char *name, GString *out, struct bf_error *err)
{
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (!g_str_equal(topics[i].name, name))
            continue;
        g_autoptr(GString) text = g_string_new(topics[i].text);
        if (fill_in_toolchains(text, err) < 0)
            return -1;
        g_string_append(out, text->str);
        return 0;
    }
    return bf_error_set(err, "there is no help on '%s'; 'boardfit --help' lists the commands and topics", name);
}
