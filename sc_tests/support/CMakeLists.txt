warpline_library(test_support PUBLIC warpline::core GTest::gmock PRIVATE fmt::fmt)
set_target_properties(warpline_test_support PROPERTIES CXX_VISIBILITY_PRESET default)  # SystemC calls sc_main.
