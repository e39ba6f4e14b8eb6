warpline_library(views PUBLIC warpline::report PRIVATE fmt::fmt)
