bf_stage(sysroot bf_isa bf_util)
