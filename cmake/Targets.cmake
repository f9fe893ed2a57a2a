option(BUILD_TESTING "Build the tests, the lab and the benchmark" ON)
if(BUILD_TESTING)
  enable_testing()
  find_package(benchmark CONFIG REQUIRED)
  find_package(GTest CONFIG REQUIRED)
endif()

# berth_library(NAME [FOLDERS dir...] [PUBLIC lib...] [PRIVATE lib...] [TEST_LIBRARIES lib...])
#
# Makes the library berth_NAME from the .cc files in FOLDERS (the current one by default), and the
# test program NAME_test from the *_test.cc files beside them. A new file needs no line in CMake.
function(berth_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;PUBLIC;PRIVATE;TEST_LIBRARIES" ${ARGN})
  if(NOT arg_FOLDERS)
    set(arg_FOLDERS .)
  endif()
  list(TRANSFORM arg_FOLDERS APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")

  add_library(berth_${name} STATIC ${sources})
  target_include_directories(berth_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(berth_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(tests)
    berth_test(${name} LABEL unit SOURCES ${tests} LIBRARIES berth_${name} ${arg_TEST_LIBRARIES})
  endif()
endfunction()

# berth_test(NAME LABEL unit|e2e SOURCES file... LIBRARIES lib... [COMMAND word...])
#
# Makes the GoogleTest program NAME_test, which CTest runs whole, from the top of the source tree.
# A COMMAND runs it instead, and exits with 77 if it can't on this machine.
function(berth_test name)
  if(NOT BUILD_TESTING)
    return()
  endif()
  cmake_parse_arguments(arg "" "LABEL" "SOURCES;LIBRARIES;COMMAND" ${ARGN})
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest_main)
  # Optimising assertions triples their compile time and gains nothing.
  target_compile_options(${name}_test PRIVATE -O0)
  if(NOT arg_COMMAND)
    set(arg_COMMAND ${name}_test)
  endif()
  add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${arg_LABEL} TIMEOUT 1200 SKIP_RETURN_CODE 77)
endfunction()
