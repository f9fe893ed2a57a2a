file(GLOB sources CONFIGURE_DEPENDS *.cc)
berth_test(owners LABEL e2e SOURCES ${sources}
           LIBRARIES berth_worlds berth_playground berth_kube PkgConfig::re2)
add_dependencies(owners_test berth)
set_tests_properties(owners PROPERTIES COST 400)
