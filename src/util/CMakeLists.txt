bf_stage(util dep::glib m)
