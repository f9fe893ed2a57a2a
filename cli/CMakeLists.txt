# A folder here that has a CMakeLists.txt is a library, which the program links.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
add_executable(berth main.cc)
foreach(part ${parts})
  cmake_path(GET part PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${folder})
  target_link_libraries(berth PRIVATE berth_${name})
endforeach()

berth_library(cli PUBLIC berth_codec berth_kube berth_output
              PRIVATE berth_driver berth_journal berth_offer berth_profile berth_reservation
                      berth_validation berth_webhooks spdlog::spdlog)

target_link_libraries(berth PRIVATE berth_cli CLI11::CLI11)
target_compile_definitions(berth PRIVATE BERTH_VERSION="${PROJECT_VERSION}")
# glibc's allocator takes a seventh of the time per pod. Sanitizers bring their own.
if(NOT BERTH_SANITIZERS)
  target_link_libraries(berth PRIVATE mimalloc)
endif()
