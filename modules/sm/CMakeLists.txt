warpline_library(sm PUBLIC warpline::core)
