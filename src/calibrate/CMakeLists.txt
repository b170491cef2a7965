include(work/work.cmake)

bf_stage(calibrate bf_work bf_profile bf_util)
get_target_property(sources bf_calibrate SOURCES)
list(REMOVE_ITEM sources ${work_sources})
set_target_properties(bf_calibrate PROPERTIES SOURCES "${sources}")
