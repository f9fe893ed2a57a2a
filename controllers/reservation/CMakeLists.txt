berth_library(reservation PUBLIC berth_driver berth_reservations PRIVATE spdlog::spdlog)
