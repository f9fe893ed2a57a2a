# The test of owners draws on these too.
set(generators generator.cc pod_generator.cc world_builder.cc)
add_library(berth_worlds STATIC ${generators})
target_link_libraries(berth_worlds PUBLIC berth_codec)
target_compile_options(berth_worlds PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
list(REMOVE_ITEM sources ${generators})
berth_test(differential LABEL e2e SOURCES ${sources}
           LIBRARIES berth_worlds berth_devices berth_kube berth_lab berth_scheduler_config
                     PkgConfig::re2)
add_dependencies(differential_test berth)
