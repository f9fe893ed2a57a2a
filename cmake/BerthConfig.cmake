# find_package(Berth) gives the target Berth::berth: see docs/writing-plugins.md.

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake)
