bf_package(icu icu-uc)
target_link_libraries(bf_util PUBLIC dep::icu)
