bf_stage(report bf_sizing bf_profile bf_util dep::cjson dep::csv)
