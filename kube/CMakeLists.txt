berth_library(http FOLDERS http
              PUBLIC berth_base Boost::headers Threads::Threads
              PRIVATE OpenSSL::SSL)
berth_library(kube FOLDERS client runtime
              PUBLIC berth_codec berth_http PkgConfig::prometheus spdlog::spdlog)
