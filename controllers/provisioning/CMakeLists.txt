berth_library(provisioning PUBLIC berth_codec berth_kube)
