warpline_library(metrics PUBLIC warpline::config PRIVATE fmt::fmt)
