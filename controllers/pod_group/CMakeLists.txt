berth_library(pod_group PUBLIC berth_codec berth_kube)
