# The CMake package, with which others build a Berth that has their plugins. The .deb leaves it out.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Berth)
set(header_folder ${CMAKE_INSTALL_INCLUDEDIR}/berth)

# The libraries that berth::Main needs.
set(libraries "")
set(unseen berth_main)
while(unseen)
  list(POP_FRONT unseen library)
  if(library MATCHES "^berth_" AND NOT library IN_LIST libraries)
    list(APPEND libraries ${library})
    get_target_property(needs ${library} LINK_LIBRARIES)
    list(APPEND unseen ${needs})
  endif()
endwhile()
install(TARGETS ${libraries} EXPORT Berth
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/berth COMPONENT package
        INCLUDES DESTINATION ${header_folder})
install(EXPORT Berth NAMESPACE Berth:: FILE Libraries.cmake DESTINATION ${package_folder}
        COMPONENT package)

# berth.h and what it includes, and no other header.
set(headers "")
set(unseen berth.h)
while(unseen)
  list(POP_FRONT unseen header)
  if(NOT header IN_LIST headers)
    list(APPEND headers ${header})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(STRINGS ${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"(.*)\".*" "\\1")
    list(APPEND unseen ${includes})
    cmake_path(GET header PARENT_PATH folder)
    install(FILES ${header} DESTINATION ${header_folder}/${folder} COMPONENT package)
  endif()
endwhile()

write_basic_package_version_file(BerthConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/BerthConfig.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/BerthConfigVersion.cmake
        DESTINATION ${package_folder} COMPONENT package)
