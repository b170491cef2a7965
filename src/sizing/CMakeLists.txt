bf_stage(sizing bf_boards bf_model bf_profile bf_util)
