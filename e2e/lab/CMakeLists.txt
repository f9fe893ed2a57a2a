berth_library(lab PUBLIC berth_base Threads::Threads)
set_source_files_properties(paths.cc PROPERTIES
                            COMPILE_DEFINITIONS BERTH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_tests_properties(lab PROPERTIES LABELS e2e)

add_test(NAME lab_assets COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/assets_test.sh)
set_tests_properties(lab_assets PROPERTIES LABELS unit TIMEOUT 120)
