warpline_library(gpu PUBLIC warpline::config warpline::report PRIVATE $<TARGET_NAME_IF_EXISTS:warpline::ptx>)
