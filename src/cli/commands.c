#include "cli/command.h"

const struct bf_command *const bf_commands[] = {
    &bf_command_run,
    &bf_command_record,
    &bf_command_import,
    &bf_command_show,
    &bf_command_estimate,
    &bf_command_compare,
    &bf_command_plan,
    &bf_command_boards,
    &bf_command_calibrate,
    &bf_command_sysroot,
    &bf_command_doctor,
    &bf_command_setup,
    NULL,
};

const char bf_commands_examples[] = "  boardfit run --deadline 8s -- ./encode clip.wav\n"
                                    "  boardfit record -o encode.bfp -- ./encode clip.wav\n"
                                    "  boardfit estimate encode.bfp --board cubieboard2 --board raspberry-pi-5\n";
