bf_stage(record bf_calibrate bf_caveats bf_plugin bf_profile bf_symbols bf_sysroot bf_isa bf_util dep::elf
         dep::pfm)
