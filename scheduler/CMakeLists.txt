berth_library(scheduler FOLDERS . framework ledger queue
              PUBLIC berth_api absl::btree
              TEST_LIBRARIES berth_rig)
berth_library(cel FOLDERS devices/cel
              PUBLIC berth_api
              PRIVATE absl::strings PkgConfig::re2 taocpp::pegtl
              TEST_LIBRARIES berth_codec absl::strings)
berth_library(plugins FOLDERS plugins offers volumes
              PUBLIC berth_scheduler berth_codec
              TEST_LIBRARIES berth_rig)
berth_library(reservations FOLDERS reservations reservations/calendar reservations/groups
                                  reservations/guard reservations/shields
              PUBLIC berth_plugins
              TEST_LIBRARIES berth_rig)
berth_library(gangs FOLDERS gangs
              PUBLIC berth_reservations
              TEST_LIBRARIES berth_rig)
berth_library(devices FOLDERS devices
              PUBLIC berth_cel berth_reservations absl::flat_hash_map absl::function_ref
              TEST_LIBRARIES berth_rig)
berth_library(scheduler_config FOLDERS config
              PUBLIC berth_devices berth_gangs
              PRIVATE berth_http
              TEST_LIBRARIES berth_rig)
berth_library(insight FOLDERS insight
              PUBLIC berth_reservations
              TEST_LIBRARIES berth_rig)
berth_library(driver FOLDERS driver PUBLIC berth_scheduler_config berth_kube PRIVATE spdlog::spdlog)

# At -O2, g++ vectorises no loop of unknown length, and none that chooses between doubles if those
# may trap. Neither option changes a result.
foreach(library scheduler plugins reservations)
  target_compile_options(berth_${library} PRIVATE
                         -fno-trapping-math $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
endforeach()
