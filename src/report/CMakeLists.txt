bf_stage(report bf_boards bf_calibrate bf_model bf_sizing bf_profile bf_util dep::cjson dep::csv)
