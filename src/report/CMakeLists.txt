bf_stage(report bf_profile bf_util dep::cjson dep::csv)
