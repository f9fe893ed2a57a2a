berth_library(journal PUBLIC berth_kube PRIVATE SQLite::SQLite3 TEST_LIBRARIES berth_lab)
