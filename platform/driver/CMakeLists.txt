warpline_library(driver PUBLIC warpline::gpu PRIVATE fmt::fmt)
