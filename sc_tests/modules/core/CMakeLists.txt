warpline_tests(core warpline::test_support)
