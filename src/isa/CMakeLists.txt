bf_stage(isa bf_util dep::zydis)
