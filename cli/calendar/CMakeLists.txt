berth_library(calendar PUBLIC berth_cli)
