warpline_library(dram PUBLIC warpline::core PRIVATE fmt::fmt)
