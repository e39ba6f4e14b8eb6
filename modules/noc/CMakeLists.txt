warpline_library(noc PUBLIC warpline::core PRIVATE fmt::fmt)
