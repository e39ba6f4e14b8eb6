warpline_library(sm PUBLIC warpline::core PRIVATE fmt::fmt)
