berth_library(schedule PUBLIC berth_codec berth_kube)
