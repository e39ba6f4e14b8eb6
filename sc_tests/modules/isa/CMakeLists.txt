warpline_tests(ptx warpline::ptx GTest::gtest_main)
