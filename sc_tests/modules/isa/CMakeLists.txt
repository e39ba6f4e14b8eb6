warpline_tests(ptx warpline::ptx fmt::fmt GTest::gtest_main)
