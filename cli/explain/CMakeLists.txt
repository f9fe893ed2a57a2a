berth_library(explain PUBLIC berth_model berth_insight)
