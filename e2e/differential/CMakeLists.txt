file(GLOB sources CONFIGURE_DEPENDS *.cc)
berth_test(differential LABEL e2e SOURCES ${sources}
           LIBRARIES berth_kube berth_lab berth_scheduler_config PkgConfig::re2)
add_dependencies(differential_test berth)
