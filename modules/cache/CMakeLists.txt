warpline_library(cache PUBLIC warpline::core PRIVATE fmt::fmt)
