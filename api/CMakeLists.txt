berth_library(api PUBLIC berth_base PRIVATE absl::strings absl::time PkgConfig::re2)
berth_library(codec FOLDERS codec
              PUBLIC berth_api nlohmann_json::nlohmann_json
              PRIVATE absl::strings simdjson::simdjson PkgConfig::libyaml PkgConfig::re2)
