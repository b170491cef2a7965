bf_stage(import bf_profile bf_util dep::cjson)
