bf_stage(symbols bf_profile bf_isa bf_util dep::elf dep::dw dep::demangler)
