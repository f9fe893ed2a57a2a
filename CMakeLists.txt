cmake_minimum_required(VERSION 3.25)
project(Berth VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Holds Kubernetes capacity for pods that don't exist yet")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# In the order in which includes may point: see hack/check-layers.sh.
foreach(folder base api kube scheduler controllers webhooks cli e2e)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
