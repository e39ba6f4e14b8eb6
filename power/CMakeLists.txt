warpline_library(power PUBLIC warpline::core PRIVATE fmt::fmt ${CMAKE_DL_LIBS})
