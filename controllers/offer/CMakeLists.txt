berth_library(offer PUBLIC berth_kube berth_codec PRIVATE spdlog::spdlog)
