option(BERTH_FUZZ "Build berth-fuzz, which needs clang" OFF)
if(NOT BUILD_TESTING AND NOT BERTH_FUZZ)
  return()
endif()

berth_library(fuzz PUBLIC berth_base PRIVATE berth_cel berth_webhooks)

if(BERTH_FUZZ)
  add_executable(berth-fuzz main.cc)
  target_link_libraries(berth-fuzz PRIVATE berth_fuzz)
  target_link_options(berth-fuzz PRIVATE -fsanitize=fuzzer)
else()
  # It only replays a few inputs.
  target_compile_options(berth_fuzz PRIVATE -O0)
endif()
