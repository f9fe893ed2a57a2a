berth_library(base PUBLIC fmt::fmt tl::expected)
