# A cluster of its own, so that the other tests go on showing Berth without the kind.
berth_test(requests LABEL e2e SOURCES requests_test.cc LIBRARIES berth_fixture)
add_dependencies(requests_test berth)

# CTest doesn't run this, as it needs a program that no package has. See `make test-kueue`.
add_executable(kueue_test kueue_test.cc real_kueue.cc)
target_link_libraries(kueue_test PRIVATE berth_fixture berth_kube GTest::gmock GTest::gtest_main)
target_compile_options(kueue_test PRIVATE -O0)
add_dependencies(kueue_test berth)
