if(NOT BUILD_TESTING)
  return()
endif()

berth_library(rig FOLDERS rig PUBLIC berth_scheduler_config)
target_compile_options(berth_rig PRIVATE -O0)

berth_library(simulation FOLDERS simulation PUBLIC berth_scheduler_config)
add_executable(berth-simulation simulation/main.cc)
target_link_libraries(berth-simulation PRIVATE berth_simulation)
if(NOT BERTH_SANITIZERS)
  target_link_libraries(berth-simulation PRIVATE mimalloc)
endif()

berth_library(scheduler_bench FOLDERS bench PUBLIC berth_scheduler_config)
add_executable(berth-bench-core bench/main.cc)
target_link_libraries(berth-bench-core PRIVATE berth_scheduler_bench benchmark::benchmark)

berth_library(calendar_bench FOLDERS bench/calendar PUBLIC berth_scheduler_bench)
add_executable(berth-bench-calendar bench/calendar/main.cc)
target_link_libraries(berth-bench-calendar PRIVATE berth_calendar_bench CLI11::CLI11)
if(NOT BERTH_SANITIZERS)
  target_link_libraries(berth-bench-calendar PRIVATE mimalloc)
endif()
