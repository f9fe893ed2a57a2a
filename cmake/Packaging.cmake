# The command and its manifests, for `make install` and the .deb.

include(GNUInstallDirs)

install(TARGETS berth)
# kubectl finds a plugin, and what completes its arguments, by their names.
foreach(name kubectl-berth kubectl_complete-berth)
  file(CREATE_LINK berth ${PROJECT_BINARY_DIR}/${name} SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/${name} TYPE BIN)
endforeach()
install(DIRECTORY charts config crds DESTINATION ${CMAKE_INSTALL_DATADIR}/berth)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/berth RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Berth;Unspecified;/")
set(CPACK_PACKAGE_NAME berth)
set(CPACK_PACKAGE_CONTACT "The Berth authors")
set(CPACK_PACKAGE_DESCRIPTION "A Kubernetes operator and scheduler, and its kubectl plugin.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS tzdata)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ca-certificates)
include(CPack)
