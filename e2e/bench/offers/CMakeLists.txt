berth_library(bench_offers PUBLIC berth_bench berth_playground berth_kube berth_offer)
# It only waits for other programs.
target_compile_options(berth_bench_offers PRIVATE -O0)

add_executable(berth-bench-offers main.cc)
target_link_libraries(berth-bench-offers PRIVATE berth_bench_offers CLI11::CLI11)
target_compile_options(berth-bench-offers PRIVATE -O0)
add_dependencies(berth-bench-offers berth)
