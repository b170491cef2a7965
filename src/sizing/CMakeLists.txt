bf_stage(sizing bf_boards bf_profile bf_util)
