# Both sides of an offer. They share their idea of a peer, and so one library.
berth_library(offer FOLDERS . ../share ../virtual_kubelet
              PUBLIC berth_kube berth_codec PRIVATE spdlog::spdlog
              TEST_LIBRARIES berth_rig)
