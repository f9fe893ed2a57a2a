if(NOT BUILD_TESTING)
  return()
endif()

add_subdirectory(lab)
berth_library(nodes FOLDERS nodes PUBLIC berth_codec PRIVATE berth_kube berth_offer)
berth_library(playground FOLDERS playground PUBLIC berth_lab berth_nodes)
berth_library(fixture FOLDERS fixture PUBLIC berth_lab berth_nodes GTest::gmock PRIVATE berth_kube)

# These only wait for other programs.
foreach(library lab playground fixture)
  target_compile_options(berth_${library} PRIVATE -O0)
endforeach()

add_executable(berth-lab playground/main.cc)
target_link_libraries(berth-lab PRIVATE berth_playground CLI11::CLI11)
target_compile_options(berth-lab PRIVATE -O0)

file(GLOB scenarios CONFIGURE_DEPENDS *_test.cc)
berth_test(e2e LABEL e2e SOURCES ${scenarios} LIBRARIES berth_fixture berth_kube)
if(TARGET berth)
  add_dependencies(e2e_test berth)
  add_dependencies(berth-lab berth)
endif()

# These have two whole clusters of their own.
file(GLOB scenarios CONFIGURE_DEPENDS offload/*.cc)
berth_test(offload LABEL e2e SOURCES ${scenarios} LIBRARIES berth_playground berth_kube)
add_dependencies(offload_test berth)
set_tests_properties(offload PROPERTIES COST 500)

file(GLOB scenarios CONFIGURE_DEPENDS install/*_test.cc)
berth_test(install LABEL e2e SOURCES ${scenarios} LIBRARIES berth_fixture berth_playground
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run.sh ${PROJECT_BINARY_DIR})
add_dependencies(install_test berth-lab e2e_test)
# The longest tests, so CTest starts them first.
set_tests_properties(e2e install PROPERTIES COST 1000 TIMEOUT 1800)

berth_test(chart LABEL e2e SOURCES chart/chart_test.cc LIBRARIES berth_lab berth_codec)
target_compile_definitions(chart_test PRIVATE BERTH_VERSION="${PROJECT_VERSION}")

add_test(NAME alerts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/alerts/test.sh)
set_tests_properties(alerts PROPERTIES LABELS unit TIMEOUT 600 SKIP_RETURN_CODE 77)

set(flags "-Wall -Wextra -Werror -Wno-missing-field-initializers")
if(BERTH_SANITIZERS)
  string(APPEND flags " -fsanitize=${BERTH_SANITIZERS}")
endif()
berth_test(example LABEL e2e SOURCES example/rack_power_test.cc LIBRARIES berth_fixture
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/example/run.sh ${PROJECT_BINARY_DIR} ${flags})
add_dependencies(example_test berth)

add_test(NAME package COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/test.sh deb ${PROJECT_BINARY_DIR})
set_tests_properties(package PROPERTIES LABELS e2e TIMEOUT 600 SKIP_RETURN_CODE 77)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/bench/CMakeLists.txt)
  add_subdirectory(bench)
endif()
add_subdirectory(autoscaler)
add_subdirectory(differential)
add_subdirectory(kueue)
add_subdirectory(owners)
add_subdirectory(bench/offers)
add_subdirectory(chaos)
