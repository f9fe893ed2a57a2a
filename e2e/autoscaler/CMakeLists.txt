# CTest doesn't run this, as it needs a program that no package has. See `make test-autoscaler`.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(autoscaler_test ${sources})
target_link_libraries(autoscaler_test PRIVATE berth_fixture GTest::gmock GTest::gtest_main)
target_compile_options(autoscaler_test PRIVATE -O0)
add_dependencies(autoscaler_test berth)
