berth_library(http FOLDERS http
              PUBLIC berth_base Boost::headers Threads::Threads
              PRIVATE absl::strings Boost::url OpenSSL::SSL)
# In a unity build g++ takes each source for a header, and objects to a coroutine with a variable
# of a file-local type.
target_compile_options(berth_http PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

berth_library(kube FOLDERS client runtime
              PUBLIC berth_codec berth_http PkgConfig::prometheus spdlog::spdlog
              PRIVATE absl::strings)
# Where g++ inlines the operator new of Asio's coroutine frames but not their operator delete, it
# takes the two for a mismatched pair.
target_compile_options(berth_kube INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wno-mismatched-new-delete>)

# These need a real API server, but not Berth.
file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/e2e/kube/*_test.cc)
berth_test(kube_e2e LABEL e2e SOURCES ${scenarios} LIBRARIES berth_kube berth_lab berth_webhooks)
