berth_library(bench PUBLIC berth_lab berth_kube PRIVATE berth_nodes)

add_executable(berth-bench main.cc)
target_link_libraries(berth-bench PRIVATE berth_bench CLI11::CLI11)
target_compile_options(berth-bench PRIVATE -O0)
if(TARGET berth)
  add_dependencies(berth-bench berth)
endif()
