warpline_library(power PUBLIC warpline::core)
