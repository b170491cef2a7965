bf_stage(profile bf_isa bf_util dep::sqlite dep::zstd)
