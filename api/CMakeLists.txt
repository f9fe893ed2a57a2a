berth_library(api PUBLIC berth_base absl::time PRIVATE absl::strings PkgConfig::re2)
berth_library(codec FOLDERS codec
              PUBLIC berth_api nlohmann_json::nlohmann_json
              PRIVATE absl::strings simdjson::simdjson PkgConfig::libyaml PkgConfig::re2)
