berth_library(journal PUBLIC berth_kube PRIVATE SQLite::SQLite3 PkgConfig::re2
              TEST_LIBRARIES berth_lab)
