warpline_tests(driver warpline::driver warpline::test_support)
