berth_library(cli PUBLIC berth_codec berth_kube
              PRIVATE berth_driver berth_offer berth_profile berth_reservation berth_webhooks
                      spdlog::spdlog)

add_executable(berth main.cc)
target_link_libraries(berth PRIVATE berth_cli CLI11::CLI11)
target_compile_definitions(berth PRIVATE BERTH_VERSION="${PROJECT_VERSION}")
target_compile_options(berth PRIVATE -O0)  # It only parses flags, and CLI11 is slow to optimise.
