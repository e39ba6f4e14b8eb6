warpline_library(test_support PUBLIC warpline::core GTest::gmock PRIVATE fmt::fmt)
