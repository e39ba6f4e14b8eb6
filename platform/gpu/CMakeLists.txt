warpline_library(gpu PUBLIC warpline::config warpline::report PRIVATE warpline::ptx)
