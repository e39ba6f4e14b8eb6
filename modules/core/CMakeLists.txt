warpline_library(core PUBLIC warpline::isa warpline_systemc Boost::headers PRIVATE fmt::fmt)
