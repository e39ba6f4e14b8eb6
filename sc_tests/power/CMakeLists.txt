warpline_tests(power warpline::power warpline::test_support)
