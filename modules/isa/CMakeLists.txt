warpline_library(isa PRIVATE fmt::fmt)
