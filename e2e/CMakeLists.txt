if(NOT BUILD_TESTING)
  return()
endif()

add_subdirectory(lab)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/bench/CMakeLists.txt)
  add_subdirectory(bench)
endif()
