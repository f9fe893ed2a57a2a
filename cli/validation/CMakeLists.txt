# The CRDs go into the program as they are, so that it judges by what the API server is given.
file(GLOB crds CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/crds/*.yaml)
list(FILTER crds EXCLUDE REGEX "/kustomization\\.yaml$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${crds})
foreach(crd ${crds})
  file(READ ${crd} text)
  string(APPEND crd_yaml "---\n${text}")
endforeach()
configure_file(crd_yaml.cc.in crd_yaml.cc @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/crd_yaml.cc
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

berth_library(validation PUBLIC berth_codec PRIVATE berth_webhooks PkgConfig::re2)
target_sources(berth_validation PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/crd_yaml.cc)
