warpline_library(texture PUBLIC warpline::isa PRIVATE fmt::fmt)
