cmake_minimum_required(VERSION 3.25)
project(Berth VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Holds Kubernetes capacity for pods that don't exist yet")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# In the order in which includes may point: see hack/check-layers.sh.
add_subdirectory(base)
add_subdirectory(api)
add_subdirectory(kube)
add_subdirectory(journal)
add_subdirectory(scheduler)
add_subdirectory(controllers)
add_subdirectory(webhooks)
add_subdirectory(cli)
add_subdirectory(testing)
add_subdirectory(e2e)
add_subdirectory(fuzz)

include(cmake/Packaging.cmake)
include(cmake/PluginPackage.cmake)
