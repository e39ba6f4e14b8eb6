warpline_library(command PUBLIC warpline::core PRIVATE fmt::fmt)
