berth_library(cli PUBLIC berth_codec berth_kube berth_output
              PRIVATE berth_driver berth_journal berth_offer berth_pod_group berth_profile
                      berth_provisioning berth_reservation berth_schedule berth_validation
                      berth_webhooks spdlog::spdlog)

# berth::Main, which others link as Berth::berth.
berth_library(main FOLDERS flags PUBLIC berth_scheduler berth_codec PRIVATE berth_cli CLI11::CLI11)
set_target_properties(berth_main PROPERTIES EXPORT_NAME berth)
target_compile_features(berth_main PUBLIC cxx_std_20)
target_compile_definitions(berth_main PRIVATE BERTH_VERSION="${PROJECT_VERSION}")
# glibc's allocator takes a seventh of the time per pod. Sanitizers bring their own.
if(NOT BERTH_SANITIZERS)
  target_link_libraries(berth_main PRIVATE mimalloc)
endif()

# A folder here that has a CMakeLists.txt is a library of commands.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${folder})
  target_link_libraries(berth_main PRIVATE berth_${name})
endforeach()

add_executable(berth main.cc)
target_link_libraries(berth PRIVATE berth_main)
