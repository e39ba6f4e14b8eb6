warpline_library(command PUBLIC warpline::core)
