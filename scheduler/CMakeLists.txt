berth_library(scheduler FOLDERS . covers framework guard ledger queue reservations
              PUBLIC berth_api
              TEST_LIBRARIES berth_scheduler_testing)
berth_library(plugins FOLDERS plugins
              PUBLIC berth_scheduler
              TEST_LIBRARIES berth_scheduler_testing)
berth_library(scheduler_config FOLDERS config
              PUBLIC berth_plugins berth_codec
              TEST_LIBRARIES berth_scheduler_testing)
berth_library(insight FOLDERS insight
              PUBLIC berth_scheduler
              TEST_LIBRARIES berth_scheduler_testing)
berth_library(driver FOLDERS driver PUBLIC berth_scheduler berth_kube PRIVATE spdlog::spdlog)

# At -O2, g++ vectorises no loop of unknown length, and none that chooses between doubles if those
# may trap. Neither option changes a result.
foreach(library scheduler plugins)
  target_compile_options(berth_${library} PRIVATE
                         -fno-trapping-math $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
endforeach()

if(BUILD_TESTING)
  berth_library(scheduler_testing FOLDERS testing PUBLIC berth_scheduler_config)
  target_compile_options(berth_scheduler_testing PRIVATE -O0)

  berth_library(simulation FOLDERS simulation PUBLIC berth_scheduler_config)
  add_executable(berth-simulation simulation/main.cc)
  target_link_libraries(berth-simulation PRIVATE berth_simulation)
  if(NOT BERTH_SANITIZERS)
    target_link_libraries(berth-simulation PRIVATE mimalloc)
  endif()

  berth_library(scheduler_bench FOLDERS bench PUBLIC berth_scheduler_config)
  add_executable(berth-bench-core bench/main.cc)
  target_link_libraries(berth-bench-core PRIVATE berth_scheduler_bench benchmark::benchmark)
endif()
