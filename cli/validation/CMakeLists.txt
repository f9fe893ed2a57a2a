berth_library(validation PUBLIC berth_codec PRIVATE berth_webhooks)
