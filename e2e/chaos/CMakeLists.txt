berth_library(chaos PUBLIC berth_playground berth_kube PRIVATE berth_bench)
target_compile_options(berth_chaos PRIVATE -O0)

add_executable(berth-chaos main.cc)
target_link_libraries(berth-chaos PRIVATE berth_chaos CLI11::CLI11)
target_compile_options(berth-chaos PRIVATE -O0)
add_dependencies(berth-chaos berth)

# One fault of each kind.
add_test(NAME chaos_run COMMAND berth-chaos --minutes=1 --faults=11)
set_tests_properties(chaos_run PROPERTIES LABELS e2e TIMEOUT 900)
