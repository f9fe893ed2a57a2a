berth_library(output PUBLIC berth_codec PRIVATE PkgConfig::re2 yaml-cpp)
