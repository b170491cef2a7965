bf_stage(model bf_boards bf_profile bf_isa bf_util)
