warpline_tests(config warpline::config warpline::test_support)
