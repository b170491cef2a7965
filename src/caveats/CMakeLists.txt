bf_stage(caveats bf_profile bf_util dep::elf)
